import { type Pose, type Quat, scale, type Vec3 } from "../math.ts";

export const BODY_PARTS = ["head", "left", "right"] as const;
export const TELEPORT_COUNTS = 8;

const STEPS_PER_METRE = 1_000;
/** A centimetre a second, which is half a millimetre over a transatlantic delay. */
const STEPS_PER_METRE_A_MS = 100_000;
/** Of a modified Rodrigues parameter: at most 0.23° a step. Unlike a quaternion's three smallest, they vary smoothly. */
export const TURN_STEPS = 1_000;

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

export function quantise(
  { position, orientation: [x, y, z, w] }: Pose,
  { velocity, steadiness }: Heading,
  teleportCount: number,
  fingers?: Uint8Array,
): PartSample {
  return {
    position: rounded(position, STEPS_PER_METRE),
    velocity: rounded(velocity, STEPS_PER_METRE_A_MS),
    turn: rounded([x, y, z], TURN_STEPS / (w < 0 ? w - 1 : w + 1)),
    steadiness,
    teleportCount,
    fingers,
  };
}

export const positionOf = (part: PartSample): Vec3 => scale(part.position, 1 / STEPS_PER_METRE);
/** In metres a millisecond. */
export const velocityOf = (part: PartSample): Vec3 => scale(part.velocity, 1 / STEPS_PER_METRE_A_MS);

export function orientationOf({ turn: [x, y, z] }: PartSample): Quat {
  const squared = (x * x + y * y + z * z) / TURN_STEPS ** 2;
  const gain = 2 / TURN_STEPS / (1 + squared);
  return [x * gain, y * gain, z * gain, (1 - squared) / (1 + squared)];
}

export const sameVector = (a: Vec3, b: Vec3): boolean => a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

export const sameFingers = (a?: Uint8Array, b?: Uint8Array): boolean =>
  a === b || (a !== undefined && b !== undefined && a.every((byte, at) => byte === b[at]));

export const isAtRest = ({ parts }: Sample): boolean =>
  parts.every((part) => !part || sameVector(part.velocity, [0, 0, 0]));
