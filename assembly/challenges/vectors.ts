import { invert, multiply, type Pose, type Quat, type Vec3 } from "../../peer/math.ts";

// The simulation's own copies of what it uses most from `pose.ts`, with the same results to the last bit. V8 stops
// optimising a function's reads once it has been given a frozen array, as those in `pose.ts` are by whatever reads a
// view. Through them, a step of the stretcher takes half as long again. So nothing from a view may be given to these.

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const addScaled = (a: Vec3, b: Vec3, by: number): Vec3 => [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));

export function capLength(a: Vec3, most: number): Vec3 {
  const size = length(a);
  return size > most ? scale(a, most / size) : a;
}

export function rotate(a: Vec3, by: Quat): Vec3 {
  const x = 2 * (by[1] * a[2] - by[2] * a[1]);
  const y = 2 * (by[2] * a[0] - by[0] * a[2]);
  const z = 2 * (by[0] * a[1] - by[1] * a[0]);
  return [
    a[0] + by[3] * x + by[1] * z - by[2] * y,
    a[1] + by[3] * y + by[2] * x - by[0] * z,
    a[2] + by[3] * z + by[0] * y - by[1] * x,
  ];
}

export const toWorld = (frame: Pose, local: Vec3): Vec3 => add(frame.position, rotate(local, frame.orientation));
export const toLocal = (frame: Pose, world: Vec3): Vec3 =>
  rotate(subtract(world, frame.position), invert(frame.orientation));

export const relativeTo = (frame: Pose, world: Pose): Pose => ({
  position: toLocal(frame, world.position),
  orientation: multiply(invert(frame.orientation), world.orientation),
});
