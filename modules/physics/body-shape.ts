import { add, compose, distance, length, lowestPoint, type Pose, raise, type Vec3 } from "../../peer/math.ts";

/** A box. */
export interface Solid {
  pose: Pose;
  size: Vec3;
}

export interface BodyShape {
  size: Vec3;
  /** Of a compound body: each of its boxes. `size` then only bounds them. */
  boxes?: Solid[];
}

export function lowestOf(pose: Pose, { size, boxes }: BodyShape): number {
  if (!boxes) return lowestPoint(pose, size);
  return boxes.reduce((lowest, box) => Math.min(lowest, lowestPoint(compose(pose, box.pose), box.size)), Infinity);
}

export function clearOfGround(pose: Pose, shape: BodyShape): Pose {
  const lowest = lowestOf(pose, shape);
  return lowest < 0 ? raise(pose, -lowest) : pose;
}

/** The boxes of a body that is at `pose`, in the world. */
export const boxesAt = (pose: Pose, { size, boxes }: BodyShape): Solid[] =>
  boxes?.map((box) => ({ pose: compose(pose, box.pose), size: box.size })) ?? [{ pose, size }];

export const shifted = ({ pose, size }: Solid, by: Vec3): Solid => ({
  pose: { position: add(pose.position, by), orientation: pose.orientation },
  size,
});

/** A quick test by their bounding spheres. */
export const mayTouch = (a: Solid, b: Solid, within = 0): boolean =>
  distance(a.pose.position, b.pose.position) < (length(a.size) + length(b.size)) / 2 + within;
