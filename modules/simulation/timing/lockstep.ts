import type { Timing } from "./policy.ts";

/** No step is run until everyone's input for it is in. */
export const lockstep: Timing = ({ run, everyoneThrough }) => ({
  schedule: (now) => now,
  advance: (now) => run.runTo(Math.min(now, everyoneThrough() + 1)),
  trusted: run,
  waitsForAll: true,
});
