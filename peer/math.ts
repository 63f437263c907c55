import { quat, vec3 } from "gl-matrix";

// Geometry over gl-matrix. No function here changes its arguments, but for one that is called `out`.

export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];
export interface Pose {
  position: Vec3;
  orientation: Quat;
}

export const ORIGIN: Vec3 = [0, 0, 0];
export const UP: Vec3 = [0, 1, 0];
export const FORWARD: Vec3 = [0, 0, -1];
export const UNTURNED: Quat = [0, 0, 0, 1];
export const IDENTITY: Pose = { position: ORIGIN, orientation: UNTURNED };

/** Of someone standing, where no headset says otherwise. */
export const EYE_HEIGHT = 1.6;
export const HAND_HEIGHT = 1.05;

export const newVec = (): Vec3 => [0.5, 0.5, 0.5];
export const newQuat = (): Quat => [0.5, 0.5, 0.5, 0.5];

export const newPose = (): Pose => ({ position: newVec(), orientation: newQuat() });

export function copyPose({ position, orientation }: Pose, out = newPose()): Pose {
  vec3.copy(out.position, position);
  quat.copy(out.orientation, orientation);
  return out;
}

// These run thousands of times a frame. Written out, they are inlined; through gl-matrix, they are not.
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
export const length = (a: Vec3): number => Math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
export const distance = (a: Vec3, b: Vec3): number =>
  Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

export const mix = (a: Vec3, b: Vec3, share: number): Vec3 => vec3.lerp(newVec(), a, b, share) as Vec3;

export const normalise = (a: Vec3): Vec3 => vec3.normalize(newVec(), a) as Vec3;

export const flat = (a: Vec3): Vec3 => [a[0], 0, a[2]];
export const withAxis = (a: Vec3, axis: number, value: number): Vec3 =>
  a.map((each, index) => (index === axis ? value : each)) as Vec3;
export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

export function capLength(a: Vec3, most: number): Vec3 {
  const size = length(a);
  return size > most ? scale(a, most / size) : a;
}

export const stepToward = (from: Vec3, to: Vec3, most: number): Vec3 => add(from, capLength(subtract(to, from), most));

export const rotate = (a: Vec3, by: Quat): Vec3 => vec3.transformQuat(newVec(), a, by) as Vec3;
export const multiply = (a: Quat, b: Quat): Quat => quat.multiply(newQuat(), a, b) as Quat;
export const invert = (a: Quat): Quat => quat.conjugate(newQuat(), a) as Quat;
export const unit = (a: Quat): Quat => quat.normalize(newQuat(), a) as Quat;
export const slerp = (a: Quat, b: Quat, share: number): Quat => quat.slerp(newQuat(), a, b, share) as Quat;
export const aboutAxis = (axis: Vec3, radians: number): Quat => quat.setAxisAngle(newQuat(), axis, radians) as Quat;
export const yaw = (radians: number): Quat => aboutAxis(UP, radians);
export const headingAlong = ([x, , z]: Vec3): number => Math.atan2(-x, -z);
/** The same turn, of half a circle at most. */
export const shortWay = (radians: number): number => Math.atan2(Math.sin(radians), Math.cos(radians));
export const angleBetween = (a: Quat, b: Quat): number => 2 * Math.acos(Math.min(1, Math.abs(quat.dot(a, b))));

/** The shortest turn between two unit vectors. */
export const turnBetween = (from: Vec3, to: Vec3): Quat => quat.rotationTo(newQuat(), from, to) as Quat;

/** The orientation whose X axis is `x` and whose Z axis is as near to `zHint` as it can be. */
export function fromAxes(x: Vec3, zHint: Vec3): Quat {
  const y = normalise(cross(zHint, x));
  if (length(y) < 0.5) return turnBetween([1, 0, 0], x);
  return unit(quat.fromMat3(newQuat(), [...x, ...y, ...cross(x, y)]) as Quat);
}

/** Degrees about X, then the turned Y, then the twice-turned Z, as three.js reads them. */
export function fromDegrees([x, y, z]: Vec3): Quat {
  const radians = Math.PI / 180;
  return multiply(multiply(aboutAxis([1, 0, 0], x * radians), yaw(y * radians)), aboutAxis([0, 0, 1], z * radians));
}

export const toWorld = (frame: Pose, local: Vec3): Vec3 => add(frame.position, rotate(local, frame.orientation));
export const toLocal = (frame: Pose, world: Vec3): Vec3 =>
  rotate(subtract(world, frame.position), invert(frame.orientation));

/** `out` may be `local`. */
export function compose(frame: Pose, local: Pose, out = newPose()): Pose {
  vec3.add(out.position, frame.position, vec3.transformQuat(out.position, local.position, frame.orientation));
  quat.multiply(out.orientation, frame.orientation, local.orientation);
  return out;
}

/** `world` as seen from `frame`: the inverse of `compose`. */
export const relativeTo = (frame: Pose, world: Pose): Pose => ({
  position: toLocal(frame, world.position),
  orientation: multiply(invert(frame.orientation), world.orientation),
});

export const mixPoses = (a: Pose, b: Pose, share: number): Pose => ({
  position: mix(a.position, b.position, share),
  orientation: slerp(a.orientation, b.orientation, share),
});

/** The height of the lowest corner of a box of `size` centred on `pose`. */
export function lowestPoint({ position, orientation: [x, y, z, w] }: Pose, size: Vec3): number {
  const height =
    Math.abs(2 * (x * y + w * z)) * size[0] +
    Math.abs(1 - 2 * (x * x + z * z)) * size[1] +
    Math.abs(2 * (y * z - w * x)) * size[2];
  return position[1] - height / 2;
}

export const raise = (pose: Pose, by: number): Pose => ({
  position: addScaled(pose.position, UP, by),
  orientation: pose.orientation,
});
