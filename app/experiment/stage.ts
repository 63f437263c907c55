import type { Plan, Progress, State } from "../../assembly/experiment/protocol.ts";

export type Stage =
  | { type: "connecting" | "consent" | "done" | "withdrawn" | "abandoned" }
  | { type: "waiting" | "run"; run: number }
  /** `number` counts over all runs, from 1. */
  | { type: "question"; run: number; number: number };

/** Where a participant is to be now. */
export function stageOf(plan: Plan | undefined, state: State | undefined, progress: Progress): Stage {
  const { hasAgreed, ended, answered, hasWithdrawn } = progress;
  if (!plan || !state) return { type: "connecting" };
  if (hasWithdrawn) return { type: "withdrawn" };
  const hasQuestions = answered < ended * plan.questions.length;
  if (ended === plan.runs.length && !hasQuestions) return { type: "done" };
  if (state.isAbandoned) return { type: "abandoned" };
  if (!hasAgreed) return { type: "consent" };
  if (hasQuestions) return { type: "question", run: ended, number: answered + 1 };
  return { type: state.released > ended ? "run" : "waiting", run: ended + 1 };
}
