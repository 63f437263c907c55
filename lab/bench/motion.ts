import { add, mixPoses, type Pose, type Vec3 } from "../../peer/math.ts";

export const BODY_PARTS = ["head", "left", "right"] as const;
export type BodyPart = (typeof BODY_PARTS)[number];

/** A head and two hands at one instant. */
export type Posture = Record<BodyPart, Pose> & { atMs: number };

/** One person's movement, from a CSV file or a bot. */
export interface Motion {
  name: string;
  /** At least two, in order of time, from 0. */
  postures: Posture[];
}

export const postureOf = (atMs: number, poseOf: (part: BodyPart) => Pose): Posture => ({
  atMs,
  head: poseOf("head"),
  left: poseOf("left"),
  right: poseOf("right"),
});

export const durationOf = ({ postures }: Motion): number => postures.at(-1)?.atMs ?? 0;

/** The true pose at any instant: between the two nearest postures, or at the nearer end. */
export function postureAt({ name, postures }: Motion, atMs: number): Posture {
  let [low, high] = [0, postures.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((postures[middle]?.atMs ?? 0) <= atMs) low = middle;
    else high = middle;
  }
  const [before, after] = [postures[low], postures[high]];
  if (!before || !after || before === after) throw new RangeError(`${name} has fewer than two postures`);
  const share = Math.min(1, Math.max(0, (atMs - before.atMs) / (after.atMs - before.atMs)));
  return postureOf(atMs, (part) => mixPoses(before[part], after[part], share));
}

export const moved = (posture: Posture, by: Vec3): Posture =>
  postureOf(posture.atMs, (part) => ({ ...posture[part], position: add(posture[part].position, by) }));

/** The same motion somewhere else, and with its first `skippedMs` left out. */
export function excerpt({ name, postures }: Motion, by: Vec3, skippedMs: number): Motion {
  const kept = postures.filter(({ atMs }) => atMs >= skippedMs);
  return { name, postures: kept.map((posture) => ({ ...moved(posture, by), atMs: posture.atMs - skippedMs })) };
}
