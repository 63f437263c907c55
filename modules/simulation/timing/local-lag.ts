import type { Timing } from "./policy.ts";

const LONGEST_LAG_MS = 400;

/** One's own input waits for as long as it takes to reach the others. One that is late all the same applies at once. */
export const localLag: Timing = ({ run, steps, latencyMs }) => ({
  schedule: (now) => now + steps(Math.min(LONGEST_LAG_MS, latencyMs())),
  place: Math.max,
  advance: (now) => run.runTo(now),
  trusted: run,
});
