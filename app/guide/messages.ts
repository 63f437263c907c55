import type { Notice } from "../../assembly/api.ts";
import type { Verdict } from "../../peer/types.ts";

export interface Message {
  text: string;
  tone: "problem" | "news";
}

const LEAST_SHOWN_MS = 4_000;
const MS_PER_LETTER = 90;

/** The latest refusal or notice, until it has been in view for as long as it takes to read. */
export class Messages {
  current: Message | undefined;
  onRefusal: (reason: string) => void = () => {};
  #leftMs = 0;
  #isRefusal = false;
  /** For news of a step: how many more changes of step it may outlive. */
  #stepsLeft = Number.POSITIVE_INFINITY;

  say(phrase: string, tone: Message["tone"] = "problem"): void {
    this.current = { text: phrase.charAt(0).toUpperCase() + phrase.slice(1), tone };
    this.#leftMs = Math.max(LEAST_SHOWN_MS, MS_PER_LETTER * phrase.length);
    this.#isRefusal = false;
    this.#stepsLeft = Number.POSITIVE_INFINITY;
  }

  refuse(reason: string): void {
    this.say(reason);
    this.#isRefusal = true;
    this.onRefusal(reason);
  }

  notice({ type, text }: Notice): void {
    if (type === "refused") this.refuse(text);
    // The step says what a seated part needs.
    else if (type !== "seated") this.say(text, type === "inserted" || type === "fixed" ? "news" : "problem");
    if (type === "inserted" || type === "fixed") this.#stepsLeft = 1;
  }

  report(outcome: Verdict): void {
    if (!outcome.ok) this.refuse(outcome.reason);
    else if (this.#isRefusal) this.current = undefined;
  }

  /** A refusal, or news of an earlier step, would seem to be about the new one. */
  noteNewStep(): void {
    if (this.#isRefusal || this.#stepsLeft-- <= 0) this.current = undefined;
  }

  /** Only time that the person could spend reading counts. */
  age(elapsedMs: number): void {
    this.#leftMs -= elapsedMs;
    if (this.#leftMs <= 0) this.current = undefined;
  }
}
