import type { Timing } from "./policy.ts";

/** As much as leaves a push showing within 30 ms, at sixty frames a second. */
const SHORT_LAG_MS = 12;
const LONGEST_GUESS_MS = 100;

/** Each input applies at once. For a late one, the run goes back to its step and is replayed. */
export const timeWarp: Timing = ({ log, run }) => ({
  schedule: (now) => now,
  advance(now) {
    run.rollBack(log.takeEarliestChange());
    run.runTo(now);
  },
  trusted: run,
});

/** Time warp with less to repair: one's own input waits a little, and the others' hands are extrapolated. */
export const lagAndWarp: Timing = (workshop) => {
  const { log, steps } = workshop;
  log.guessSteps = steps(LONGEST_GUESS_MS);
  return { ...timeWarp(workshop), schedule: (now) => now + steps(SHORT_LAG_MS) };
};
