import type { Timing } from "./policy.ts";

const BUCKET_MS = 40;
/** From the end of a bucket until it is played. */
const PLAYOUT_MS = 80;
const LONGEST_GUESS_MS = 120;

/** Inputs gather in fixed intervals, each played a fixed time later. A hand whose bucket is missing is extrapolated. */
export const bucket: Timing = ({ log, run, steps }) => {
  const size = steps(BUCKET_MS);
  log.guessSteps = steps(LONGEST_GUESS_MS);
  return {
    schedule: (now) => (Math.floor(now / size) + 1) * size + steps(PLAYOUT_MS),
    advance: (now) => run.runTo(now),
    trusted: run,
    batches: true,
  };
};
