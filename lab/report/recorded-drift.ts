import { median, range } from "d3-array";
import type { Recording } from "../../assembly/recording/recording.ts";
import { DriftMeter } from "../measures/drift.ts";
import type { PersonalView } from "./views.ts";

const LOOK_MS = 50;
/** Out of step with the frames, so that the time since each averages out. */
const CLOCK_LOOK_MS = 97;

/** The team's time at a recording's start. That clock is shared, and runs only while the work does. */
function teamTimeAtStart(recording: Recording): number | undefined {
  return median(range(0, recording.durationMs, CLOCK_LOOK_MS), (atMs) => {
    const { elapsedMs, progress, challenge } = recording.viewAt(atMs);
    const isRunning = elapsedMs > 0 && !challenge?.ending && (progress.total === 0 || progress.done < progress.total);
    return isRunning ? elapsedMs - atMs : undefined;
  });
}

/** How far apart two people were shown the same things, over the time that both recorded. */
export function driftBetween(a: PersonalView, b: PersonalView) {
  const [ours = [], theirs = []] = [a, b].map(({ parts }) =>
    parts.flatMap(({ recording }) => {
      const fromMs = teamTimeAtStart(recording);
      return fromMs === undefined ? [] : [{ recording, fromMs, untilMs: fromMs + recording.durationMs }];
    }),
  );
  const meter = new DriftMeter();
  let sharedMs = 0;
  for (const pair of ours.flatMap((one) => theirs.map((other) => [one, other]))) {
    const [fromMs, untilMs] = [
      Math.max(...pair.map((each) => each.fromMs)),
      Math.min(...pair.map((each) => each.untilMs)),
    ];
    for (let atMs = fromMs; atMs < untilMs; atMs += LOOK_MS) {
      meter.look(
        pair.map((each) => each.recording.viewAt(atMs - each.fromMs).entities),
        LOOK_MS,
      );
      sharedMs += LOOK_MS;
    }
  }
  return sharedMs > 0 ? { sharedMs, ...meter.result([]) } : undefined;
}
