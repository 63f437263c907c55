import {
  add,
  compose,
  distance,
  invert,
  length,
  lowestPoint,
  ORIGIN,
  type Pose,
  raise,
  rotate,
  UP,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";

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
  const [up, numbers] = [rotate(UP, invert(pose.orientation)), centresAndEdgesOf(boxes)];
  const riseAt = (at: number): number =>
    up[0] * (numbers[at] ?? 0) + up[1] * (numbers[at + 1] ?? 0) + up[2] * (numbers[at + 2] ?? 0);
  let lowest = Number.POSITIVE_INFINITY;
  for (let at = 0; at < numbers.length; at += 12)
    lowest = Math.min(
      lowest,
      riseAt(at) - Math.abs(riseAt(at + 3)) - Math.abs(riseAt(at + 6)) - Math.abs(riseAt(at + 9)),
    );
  return pose.position[1] + lowest;
}

const centresAndEdges = new WeakMap<Solid[], Float64Array>();

/** For each box, its centre and its three half edges. A body of hundreds is asked about several times a frame. */
function centresAndEdgesOf(boxes: Solid[]): Float64Array {
  const halfEdges = ({ pose, size }: Solid): number[] =>
    size.flatMap((extent, axis) => rotate(withAxis(ORIGIN, axis, extent / 2), pose.orientation));
  const numbers =
    centresAndEdges.get(boxes) ?? Float64Array.from(boxes.flatMap((box) => [...box.pose.position, ...halfEdges(box)]));
  centresAndEdges.set(boxes, numbers);
  return numbers;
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
