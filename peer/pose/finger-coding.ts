import { addScaled, clamp, distance, normalise, ORIGIN, scale, subtract, type Vec3 } from "../math.ts";
import type { Hand } from "../types.ts";
import { BitReader, BitWriter } from "./bits.ts";

// A hand's bones keep their proportions, so all that travels is its size and the way that each finger bone points.

export const FINGER_BYTES = 24;
/** In WebXR's order, from the wrist. */
export const JOINTS = 25;

/** An adult's right hand, in millimetres from the wrist: each digit's joints in the palm, then its three bones. */
const DIGITS: { palm: Vec3[]; bones: number[] }[] = [
  { palm: [[-25, -20, -36]], bones: [33, 34, 25] },
  {
    palm: [
      [-18, -12, -37],
      [-24, -7, -96],
    ],
    bones: [38, 24, 22],
  },
  {
    palm: [
      [-2, -9, -35],
      [-2, -3, -96],
    ],
    bones: [43, 28, 25],
  },
  {
    palm: [
      [15, -6, -35],
      [17, -7, -89],
    ],
    bones: [39, 27, 24],
  },
  {
    palm: [
      [23, -9, -34],
      [35, -14, -78],
    ],
    bones: [31, 20, 22],
  },
];
const MIDDLE_KNUCKLE = 11;
const MIDDLE_KNUCKLE_MM = 96;

type Range = [low: number, high: number, bits: number];
const SIZE: Range = [0.6, 1.4, 6];
/** The thumb's root slides over the palm, and its first bone stretches to make up for that. */
const STRETCH: Range = [0.4, 1.6, 6];
const BEND: Range = [-Math.PI, Math.PI, 7];
const SPLAY: Range = [-Math.PI / 2, Math.PI / 2, 5];

/** Gives the value of one field: by rounding `wanted` and writing it, or by reading it. */
type Field = (range: Range, wanted: () => number) => number;

const valueAt = ([low, high, bits]: Range, step: number): number => low + ((high - low) * step) / (2 ** bits - 1);

/** Both ends build the hand this way. Each bone aims from where the last one really ended, so errors do not add up. */
function buildHand(hand: Hand, field: Field, tracked: Vec3[]): Vec3[] {
  const metresPerMm =
    field(SIZE, () => distance(tracked[MIDDLE_KNUCKLE] ?? ORIGIN, ORIGIN) / (MIDDLE_KNUCKLE_MM / 1000)) / 1000;
  const joints: Vec3[] = [[0, 0, 0]];
  for (const { palm, bones } of DIGITS) {
    for (const [x, y, z] of palm) joints.push(scale([hand === "left" ? -x : x, y, z], metresPerMm));
    for (const mm of bones) {
      const from = joints.at(-1) ?? ORIGIN;
      const to = tracked[joints.length] ?? ORIGIN;
      const [x, y, z] = normalise(subtract(to, from));
      const metres = mm * metresPerMm;
      const stretch = joints.length === 2 ? field(STRETCH, () => distance(from, to) / metres) : 1;
      const bend = field(BEND, () => Math.atan2(-y, -z));
      const splay = field(SPLAY, () => Math.asin(clamp(x, -1, 1)));
      const way: Vec3 = [Math.sin(splay), -Math.sin(bend) * Math.cos(splay), -Math.cos(bend) * Math.cos(splay)];
      joints.push(addScaled(from, way, metres * stretch));
    }
  }
  return joints;
}

/** `joints` are in the frame of the wrist. */
export function encodeFingers(joints: Vec3[], hand: Hand): Uint8Array {
  const out = new BitWriter();
  const write: Field = (range, wanted) => {
    const [low, high, bits] = range;
    const step = Math.round(((clamp(wanted(), low, high) - low) / (high - low)) * (2 ** bits - 1));
    out.bits(step, bits);
    return valueAt(range, step);
  };
  buildHand(hand, write, joints);
  return out.finish();
}

export function decodeFingers(bytes: Uint8Array, hand: Hand): Vec3[] {
  const input = new BitReader(bytes);
  return buildHand(hand, (range) => valueAt(range, input.bits(range[2])), []);
}
