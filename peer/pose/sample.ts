import { limits } from "../limits.ts";
import { newQuat, newVec, ORIGIN, type Pose, type Quat, type Vec3 } from "../math.ts";

export const BODY_PARTS = ["head", "left", "right"] as const;
export const TELEPORT_COUNTS = 8;

const STEPS_PER_METRE = 1_000;
/** A centimetre a second, which is half a millimetre over a transatlantic delay. */
const STEPS_PER_METRE_A_MS = 100_000;
/** Of a modified Rodrigues parameter: at most 0.23° a step. Unlike a quaternion's three smallest, they vary smoothly. */
const TURN_STEPS = 1_000;
/** In metres a millisecond: far past any arm. */
const FASTEST = 1;

/** A head or a hand, in the whole numbers that travel. */
export interface PartSample {
  position: Vec3;
  /** From the sender's own history of positions, which has every frame that the receiver is not sent. */
  velocity: Vec3;
  /** From 0 to 3: how well that velocity has held lately, and so how far ahead it may be trusted. */
  steadiness: number;
  turn: Vec3;
  /** Goes up at each teleport, so that a lost datagram cannot turn a cut into a slide. */
  teleportCount: number;
  fingers?: Uint8Array;
}

/** As in `PartSample`, with the velocity in metres a millisecond. */
export interface Heading {
  velocity: Vec3;
  steadiness: number;
}

export const STILL: Heading = { velocity: [0, 0, 0], steadiness: 0 };

export interface Sample {
  /** On the sender's local clock. */
  atMs: number;
  /** In the order of `BODY_PARTS`. */
  parts: (PartSample | undefined)[];
}

const rounded = (vector: Vec3, steps: number): Vec3 => [
  Math.round(vector[0] * steps) | 0,
  Math.round(vector[1] * steps) | 0,
  Math.round(vector[2] * steps) | 0,
];

function unrounded(vector: Vec3, steps: number, out: Vec3): Vec3 {
  out[0] = vector[0] * (1 / steps);
  out[1] = vector[1] * (1 / steps);
  out[2] = vector[2] * (1 / steps);
  return out;
}

export function quantise(
  { position, orientation: [x, y, z, w] }: Pose,
  { velocity, steadiness }: Heading,
  teleportCount: number,
  fingers?: Uint8Array,
): PartSample {
  return {
    position: rounded(position, STEPS_PER_METRE),
    velocity: rounded(velocity, STEPS_PER_METRE_A_MS),
    steadiness,
    turn: rounded([x, y, z], TURN_STEPS / (w < 0 ? w - 1 : w + 1)),
    teleportCount,
    fingers,
  };
}

export const positionOf = (part: PartSample, out = newVec()): Vec3 => unrounded(part.position, STEPS_PER_METRE, out);
/** In metres a millisecond. */
export const velocityOf = (part: PartSample, out = newVec()): Vec3 =>
  unrounded(part.velocity, STEPS_PER_METRE_A_MS, out);

export function orientationOf({ turn }: PartSample, out = newQuat()): Quat {
  const squared = (turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]) / TURN_STEPS ** 2;
  const gain = 2 / TURN_STEPS / (1 + squared);
  out[0] = turn[0] * gain;
  out[1] = turn[1] * gain;
  out[2] = turn[2] * gain;
  out[3] = (1 - squared) / (1 + squared);
  return out;
}

/** Whether its numbers are those of a real head or hand. */
export function isInRange({ position, velocity, turn }: PartSample): boolean {
  return (
    isWithin(position, 2 * limits.coordinateMetres * STEPS_PER_METRE) &&
    isWithin(velocity, FASTEST * STEPS_PER_METRE_A_MS) &&
    isWithin(turn, TURN_STEPS + 1)
  );
}

const isWithin = (steps: Vec3, most: number): boolean => steps[0] ** 2 + steps[1] ** 2 + steps[2] ** 2 <= most ** 2;

export const sameVector = (a: Vec3, b: Vec3): boolean => a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

export const sameFingers = (a?: Uint8Array, b?: Uint8Array): boolean =>
  a === b || (a !== undefined && b !== undefined && a.every((byte, at) => byte === b[at]));

export const isAtRest = ({ parts }: Sample): boolean =>
  parts.every((part) => !part || sameVector(part.velocity, ORIGIN));
