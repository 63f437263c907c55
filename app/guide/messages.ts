import type { Notice } from "../../assembly/api.ts";
import type { Verdict } from "../../peer/types.ts";

export interface Message {
  text: string;
  tone: "problem" | "news";
}

const SHOWN_MS = 4_000;
const PROBLEMS: readonly Notice["type"][] = ["slipped", "taken", "refused", "away"];

/** The latest refusal or notice, for as long as it takes to read. */
export class Messages {
  #latest: Message | undefined;
  #untilMs = 0;

  get current(): Message | undefined {
    return performance.now() < this.#untilMs ? this.#latest : undefined;
  }

  say(phrase: string, tone: Message["tone"] = "problem"): void {
    this.#latest = { text: phrase.charAt(0).toUpperCase() + phrase.slice(1), tone };
    this.#untilMs = performance.now() + SHOWN_MS;
  }

  notice({ type, text }: Notice): void {
    this.say(text, PROBLEMS.includes(type) ? "problem" : "news");
  }

  /** A success clears an earlier refusal, which would otherwise seem to be about it. */
  report(outcome: Verdict): void {
    if (!outcome.ok) this.say(outcome.reason);
    else if (this.#latest?.tone === "problem") this.#latest = undefined;
  }
}
