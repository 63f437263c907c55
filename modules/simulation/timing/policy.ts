import type { InputLog } from "../inputs.ts";
import type { Run } from "../run.ts";

/** What a policy works with. All times that it is given, and gives, are steps. */
export interface TimingContext {
  log: InputLog;
  /** The copy that is shown. */
  run: Run;
  /** A second copy, from where the first is now. */
  copy(): Run;
  steps(ms: number): number;
  /** One way, on the slowest link, with a margin for its jitter. */
  latencyMs(): number;
  /** No input of anyone who is present is missing up to this step. */
  everyoneThrough(): number;
}

/** Decides when an input is applied. */
export interface Policy {
  /** The step for this participant's input, made now. It is sent with the input. */
  schedule(now: number): number;
  /** The step here for another's input, which arrives now. Without this, the one that it was sent with. */
  place?(step: number, now: number): number;
  /** Brings the shown copy as near to now as the policy allows. */
  advance(now: number): void;
  /** The copy that the referee vouches for, and corrects on the others. Without one, nothing is ever corrected. */
  trusted?: Run;
  /** Inputs may still replace each other until their step is no longer the one being scheduled, so they wait. */
  batches?: boolean;
  /** Even those who are only watching have to say so promptly. */
  waitsForAll?: boolean;
}

export type Timing = (workshop: TimingContext) => Policy;
