import type { Question } from "../../assembly/experiment/protocol.ts";
import { limits } from "../../peer/limits.ts";
import type { Item, Menu, Section } from "../menu/menu.ts";
import type { ExperimenterLink } from "./experimenter-link.ts";
import type { Stage } from "./stage.ts";

const note = (text: string): Item => ({ type: "note", text });

/** What a participant is told at a stage, in a sentence or two. */
export function wordsFor(stage: Stage, { plan, state, outbox }: ExperimenterLink): string {
  const unsent = outbox.pieces.length > 0;
  switch (stage.type) {
    case "connecting":
      return "Waiting for the experimenter. If this goes on, check your link with them.";
    case "consent":
      return "Read about this study in the menu, and say whether you agree.";
    case "waiting":
      return `Waiting for everyone to be ready for run ${stage.run} of ${plan?.runs.length}.`;
    case "run":
      return `This is run ${stage.run} of ${plan?.runs.length}.`;
    case "question":
      return "Please answer the questions in the menu.";
    case "abandoned":
      return "A partner has withdrawn, so the study ends here. Thank you.";
    case "withdrawn":
      return state?.progress.hasWithdrawn
        ? "You have withdrawn, and your data is deleted."
        : "You have withdrawn. Keep this page open until your data is deleted.";
    case "done":
      return unsent
        ? "That is all. Keep this page open while the last of your data is sent."
        : "That is all, and your data has arrived. Thank you.";
  }
}

/** The menu's page for a participant, on every device: the consent text, one question at a time, and the way out. */
export class StudyPage {
  #chosen = { number: 0, value: "" };
  /** Why the last try at that question was not taken. */
  #refusal = { number: 0, text: "" };

  constructor(private readonly link: ExperimenterLink) {}

  sections(stage: Stage, menu: Menu): Section[] {
    const { link } = this;
    const { plan } = link;
    if (!plan || stage.type === "connecting" || stage.type === "withdrawn")
      return [{ items: [note(wordsFor(stage, link))] }];
    if (stage.type === "consent") {
      const agree: Item = { type: "button", label: "I agree", press: () => link.note({ type: "agreed" }) };
      const texts = [...plan.consent.split(/\n+/), "If you do not agree, close this page. Nothing has been kept."];
      return [{ heading: plan.title, items: [...texts.map(note), agree] }];
    }
    const ask = (): void =>
      menu.confirm(
        "Withdraw from this study? All your data is deleted, and you cannot go on.",
        "Yes, withdraw",
        () => link.note({ type: "withdrew" }),
        "Go on with it",
      );
    const wayOut: Section = {
      heading: `You are ${plan.id}`,
      items: [{ type: "button", label: "Withdraw", press: ask }],
    };
    const index = stage.type === "question" ? (stage.number - 1) % plan.questions.length : -1;
    const question = plan.questions[index];
    if (stage.type !== "question" || !question)
      return [{ heading: plan.title, items: [note(wordsFor(stage, link))] }, wayOut];
    const heading = `After run ${stage.run}: question ${index + 1} of ${plan.questions.length}`;
    const refusal = this.#refusal.number === stage.number ? [note(this.#refusal.text)] : [];
    return [{ heading, items: [note(question.text), ...this.#answering(question, stage.number), ...refusal] }, wayOut];
  }

  #answering({ scale, ends, choices }: Question, number: number): Item[] {
    const answer = (given: string | number | null): void => {
      // A second press may come before the next question is drawn.
      if (this.link.progress.answered < number) this.link.note({ type: "answer", number, answer: given });
    };
    const refuse = (text: string): false => {
      this.#refusal = { number, text };
      return false;
    };
    const skip: Item = { type: "button", label: "Skip it", press: () => answer(null) };
    const points = scale && Array.from({ length: scale[1] - scale[0] + 1 }, (_, at) => String(scale[0] + at));
    const values = points ?? choices;
    if (!values) {
      const send = (text: string): boolean => {
        if (text.trim() === "") return refuse("Write an answer first, or skip this question.");
        if (text.length > limits.consentLength)
          return refuse(`That is ${text.length} characters, and the limit is ${limits.consentLength}.`);
        answer(text);
        return true;
      };
      return [{ type: "text", label: "Your answer", send }, skip];
    }
    const value = this.#chosen.number === number ? this.#chosen.value : "";
    const set = (chosen: string): void => {
      this.#chosen = { number, value: chosen };
    };
    const options = [{ value: "", label: "–" }, ...values.map((each) => ({ value: each, label: each }))];
    const press = () =>
      value ? answer(points ? Number(value) : value) : refuse("Choose an answer first, or skip this question.");
    const next: Item = { type: "button", label: "Next", press };
    const meaning = scale && ends ? [note(`${scale[0]} is ${ends[0]}, and ${scale[1]} is ${ends[1]}.`)] : [];
    return [...meaning, { type: "choice", label: "Your answer", options, value, set }, next, skip];
  }
}
