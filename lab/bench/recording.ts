import { add, mixPoses, type Pose, type Vec3 } from "../../peer/pose.ts";

export const PARTS = ["head", "left", "right"] as const;
export type Part = (typeof PARTS)[number];

/** A head and two hands at one instant. */
export type Moment = Record<Part, Pose> & { atMs: number };

export interface Recording {
  name: string;
  /** At least two, in order of time, from 0. */
  moments: Moment[];
}

export const momentOf = (atMs: number, poseOf: (part: Part) => Pose): Moment => ({
  atMs,
  head: poseOf("head"),
  left: poseOf("left"),
  right: poseOf("right"),
});

export const durationOf = ({ moments }: Recording): number => moments.at(-1)?.atMs ?? 0;

/** The true pose at any instant: between the two nearest moments, or at the nearer end. */
export function momentAt({ name, moments }: Recording, atMs: number): Moment {
  let [low, high] = [0, moments.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((moments[middle]?.atMs ?? 0) <= atMs) low = middle;
    else high = middle;
  }
  const [before, after] = [moments[low], moments[high]];
  if (!before || !after || before === after) throw new RangeError(`${name} has fewer than two moments`);
  const share = Math.min(1, Math.max(0, (atMs - before.atMs) / (after.atMs - before.atMs)));
  return momentOf(atMs, (part) => mixPoses(before[part], after[part], share));
}

export const moved = (moment: Moment, by: Vec3): Moment =>
  momentOf(moment.atMs, (part) => ({ ...moment[part], position: add(moment[part].position, by) }));

/** The same motion somewhere else, and with its first `skippedMs` left out. */
export function excerpt({ name, moments }: Recording, by: Vec3, skippedMs: number): Recording {
  const kept = moments.filter(({ atMs }) => atMs >= skippedMs);
  return { name, moments: kept.map((moment) => ({ ...moved(moment, by), atMs: moment.atMs - skippedMs })) };
}
