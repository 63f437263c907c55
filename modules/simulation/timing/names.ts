// The lobby loads this file, so it imports nothing.

/** The first is the default: the best that was measured. */
export const TIMING_NAMES = [
  "lag-and-warp",
  "immediate",
  "lockstep",
  "bucket",
  "local-lag",
  "time-warp",
  "trailing-state",
] as const;
export type TimingName = (typeof TIMING_NAMES)[number];
