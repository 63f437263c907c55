import { distance, length, ORIGIN, type Vec3 } from "../../../peer/math.ts";
import { INDEX_TIP } from "../../input/pointing.ts";

const THUMB_TIP = 4;
const KNUCKLES = [6, 11, 16, 21];
const KNUCKLE_TO_TIP = 3;

// Each shape is harder to make than to keep, so that a hand on the edge of one does not flicker in and out.
const PINCH_METRES = { make: 0.02, keep: 0.04 };
/** A tip's distance from the wrist, over its knuckle's: about 1.9 when straight and 0.9 in a fist, at any size. */
const CURLED = { make: 1.2, keep: 1.45 };
const STRAIGHT = { make: 1.7, keep: 1.55 };

export interface HandShape {
  pinch: boolean;
  fist: boolean;
  /** The first finger is curled, as round a trigger. */
  hook: boolean;
  point: boolean;
}

export const OPEN_HAND: HandShape = { pinch: false, fist: false, hook: false, point: false };

/** `joints` are in the frame of the wrist. */
export function shapeOf(joints: Vec3[], before: HandShape): HandShape {
  const at = (joint: number): Vec3 => joints[joint] ?? ORIGIN;
  const edge = (shape: keyof HandShape) => (before[shape] ? "keep" : "make");
  const fingers = KNUCKLES.map((knuckle) => length(at(knuckle + KNUCKLE_TO_TIP)) / length(at(knuckle)));
  const [index = 0, ...others] = fingers;
  const mean = fingers.reduce((sum, finger) => sum + finger) / fingers.length;
  return {
    pinch: distance(at(THUMB_TIP), at(INDEX_TIP)) < PINCH_METRES[edge("pinch")],
    fist: before.fist ? mean < CURLED.keep : Math.max(...fingers) < CURLED.make,
    hook: index < CURLED[edge("hook")],
    point: index > STRAIGHT[edge("point")] && Math.max(...others) < CURLED[edge("point")],
  };
}
