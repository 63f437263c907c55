import { minutesAndSeconds } from "../../assembly/duration.ts";
import { counted } from "../../assembly/wording.ts";
import type { Messages } from "../guide/messages.ts";
import type { Step } from "../guide/next-step.ts";
import { isFinished, type Situation } from "../guide/situation.ts";
import { keep, type Mode, recall, type Visit } from "../lobby/visit.ts";
import type { Item, Section } from "../menu/menu.ts";
import { adviseReload } from "../retry.ts";
import { download } from "../storage/files.ts";
import { type StepEntry, StepLog } from "./step-log.ts";

/** A ghost does a step in this long, so many times over. */
const SHOWING = { ms: 2_500, times: 2 };

const tally = (steps: StepEntry[]): string =>
  `${counted(steps.flatMap(({ mistakes }) => mistakes).length, "mistake")}, ${counted(
    steps.reduce((sum, { hints }) => sum + hints, 0),
    "hint",
  )}`;

/** One trainee's practice or test. It is this page's own, and the room knows nothing of it. */
export class Lesson {
  readonly log: StepLog;
  /** A helper has been asked, and the step is not yet done. */
  isHelpWanted = false;
  onHint: () => void = () => {};
  #shown = { step: "", forMs: 0 };
  #situation: Situation | undefined;
  readonly #key: string;

  constructor(
    readonly mode: Mode,
    private readonly visit: Pick<Visit, "code" | "name">,
    private readonly messages: Messages,
  ) {
    this.#key = `lesson.${visit.code}`;
    this.log = new StepLog(recall(this.#key));
    messages.onRefusal = (reason) => {
      this.log.noteRefusal(reason);
      this.#keep();
    };
  }

  /** Returns how far through the step the ghost is, from 0 to 1, while it shows. */
  follow(situation: Situation, { toward, action }: Step, elapsedMs: number): number | undefined {
    this.#situation = situation;
    if (this.log.follow(situation)) {
      this.isHelpWanted = false;
      this.#keep();
    }
    const step = [toward?.place, toward?.point, action].join();
    this.#shown = { step, forMs: step === this.#shown.step ? this.#shown.forMs + elapsedMs : 0 };
    const times = this.#shown.forMs / SHOWING.ms;
    return this.mode === "practice" && toward && times < SHOWING.times ? times % 1 : undefined;
  }

  get score(): string {
    return `${this.mode === "test" ? "Test" : "Practice"}: ${tally(this.log.steps)}. Each step is under Menu, Room.`;
  }

  showAgain(): void {
    this.#shown.forMs = 0;
    this.log.noteHint();
    this.onHint();
    this.#keep();
  }

  askForHelp(): void {
    if (!this.isHelpWanted) this.log.noteHint();
    this.isHelpWanted = true;
    this.#keep();
  }

  /** `bringHelper` sees that there is one. Without it, none is offered. */
  sections(bringHelper?: () => void): Section[] {
    const situation = this.#situation;
    if (!situation || situation.view.places.length === 0) return [];
    const { steps } = this.log;
    const ask = (): void => {
      bringHelper?.();
      this.askForHelp();
    };
    const hints: Item[] = [
      { type: "button", label: "Show me again", press: () => this.showAgain(), closes: true },
      ...(bringHelper
        ? [{ type: "button", label: "Ask a helper to do this step", press: ask, closes: true } as const]
        : []),
    ];
    const save: Item = { type: "button", label: "Save the results", press: () => void this.#save(situation) };
    const rows = steps.map((step, index): Item => {
      const wrong = step.mistakes.length > 0 ? ` (${step.mistakes.join("; ")})` : "";
      return {
        type: "note",
        text: `${index + 1}. ${step.place}: ${minutesAndSeconds(step.ms)}, ${tally([step])}${wrong}`,
      };
    });
    if (isFinished(situation)) return [{ heading: `Your ${this.mode}`, items: [save, ...rows] }];
    return this.mode === "practice" ? [{ heading: "Your practice", items: hints }] : [];
  }

  async #save({ scene }: Situation): Promise<void> {
    try {
      const { resultsFile } = await import("./results-file.ts").catch(adviseReload);
      const about = { name: this.visit.name, scene: scene.title, mode: this.mode };
      download(resultsFile(about, this.log.steps), `${scene.name}-${this.mode}.csv`);
    } catch (error) {
      this.messages.say(error instanceof Error ? error.message : String(error));
    }
  }

  #keep(): void {
    keep(this.#key, String(this.log));
  }
}
