import { compose, lowestPoint, type Pose, raise } from "../../peer/math.ts";
import type { Kind, Solid } from "./scene.ts";

/** What carrying and falling need to know of a kind of part, or of several parts that are joined. */
export interface Bulk extends Pick<Kind, "size" | "grips" | "heavy"> {
  /** Of joined parts: the box of each. `size` then only bounds them. */
  boxes?: Solid[];
}

export function lowestOf(pose: Pose, { size, boxes }: Pick<Bulk, "size" | "boxes">): number {
  if (!boxes) return lowestPoint(pose, size);
  return boxes.reduce((lowest, box) => Math.min(lowest, lowestPoint(compose(pose, box.pose), box.size)), Infinity);
}

export function clearOfGround(pose: Pose, bulk: Pick<Bulk, "size" | "boxes">): Pose {
  const lowest = lowestOf(pose, bulk);
  return lowest < 0 ? raise(pose, -lowest) : pose;
}
