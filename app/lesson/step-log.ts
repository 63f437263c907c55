import * as v from "valibot";
import { isMistake } from "../../assembly/mistakes.ts";
import type { Situation } from "../guide/situation.ts";

const entrySchema = v.object({
  place: v.string(),
  ms: v.number(),
  mistakes: v.array(v.string()),
  hints: v.number(),
  others: v.number(),
});
const storedSchema = v.object({ format: v.literal(1), steps: v.array(entrySchema), current: entrySchema });

/** `others` is the most other people, or helpers, who were in the room. */
export type StepEntry = v.InferOutput<typeof entrySchema>;

const blank = (): StepEntry => ({ place: "", ms: 0, mistakes: [], hints: 0, others: 0 });

/** A step is a place of the plan. It is given all that happened since the one before was done. */
export class StepLog {
  steps: StepEntry[] = [];
  #current = blank();

  constructor(stored = "null") {
    const kept: unknown = JSON.parse(stored);
    if (v.is(storedSchema, kept)) [this.steps, this.#current] = [kept.steps, kept.current];
  }

  toString(): string {
    return JSON.stringify({ format: 1, steps: this.steps, current: this.#current });
  }

  noteRefusal(reason: string): void {
    // Hovering at a place repeats its refusal.
    if (isMistake(reason) && this.#current.mistakes.at(-1) !== reason) this.#current.mistakes.push(reason);
  }

  noteHint(): void {
    this.#current.hints++;
  }

  /** Returns whether a step has been done or undone. */
  follow({ view }: Situation): boolean {
    this.#current.others = Math.max(this.#current.others, view.avatars.length);
    if (view.progress.done === this.steps.length) return false;
    const done = new Set(view.places.flatMap(({ id, state }) => (state === "done" ? [id] : [])));
    // What is taken apart is done again, and keeps its mistakes.
    for (const { mistakes, hints } of this.steps.filter(({ place }) => !done.has(place))) {
      this.#current.mistakes.push(...mistakes);
      this.#current.hints += hints;
    }
    this.steps = this.steps.filter(({ place }) => done.delete(place));
    for (const place of done) {
      const ms = Math.max(0, view.elapsedMs - this.steps.reduce((sum, step) => sum + step.ms, 0));
      this.steps.push({ ...this.#current, place, ms });
      this.#current = blank();
    }
    return true;
  }
}
