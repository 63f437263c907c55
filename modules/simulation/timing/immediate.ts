import type { Timing } from "./policy.ts";

/** Each input applies as it arrives, and nothing is repaired, so every peer has a world of its own. */
export const immediate: Timing = ({ run }) => ({
  schedule: (now) => now,
  place: (_step, now) => now,
  advance: (now) => run.runTo(now),
});
