import { distance } from "../../../peer/math.ts";
import type { Timing } from "./policy.ts";

/** Long enough for an input to have come over a poor link, even if it was lost once. */
const TRAIL_MS = 250;
const TOLERANCE = 0.0005;

/** The shown copy takes inputs as they come. A delayed one has them all in time, and replaces it when the two differ. */
export const trailingState: Timing = ({ run, copy, steps }) => {
  const trailing = copy();
  return {
    schedule: (now) => now,
    advance(now) {
      trailing.runTo(now - steps(TRAIL_MS));
      const right = trailing.at(trailing.step);
      const shown = run.at(right.step);
      const isOff = right.state.bodies.some(
        ({ position }, index) => distance(position, shown.state.bodies[index]?.position ?? position) > TOLERANCE,
      );
      const isScoredOtherwise =
        Math.abs(right.state.elapsedMs - shown.state.elapsedMs) > TRAIL_MS ||
        right.state.verdict !== shown.state.verdict;
      if (shown.step === right.step && (isOff || isScoredOtherwise)) {
        run.adopt(right);
        run.rollbacks++;
      }
      run.runTo(now);
    },
    trusted: trailing,
  };
};
