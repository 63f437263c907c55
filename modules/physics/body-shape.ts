import { compose, lowestPoint, type Pose, raise, type Vec3 } from "../../peer/math.ts";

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
