import { clamp } from "../../peer/math.ts";
import { GRIP_REACH } from "../../peer/ownership/arbitration.ts";
import type { Kind } from "../scene/kind.ts";

/** The distances, in metres, at which things happen. Input devices and bots aim by the same figures. */
export const reach = {
  /** From a hand to a grip that it can take. */
  grip: GRIP_REACH,
  /** From a hand to a grip that it is closing in on, for the others to be told. */
  announce: 0.7,
  /** From each held grip to where it would be in an open place, for the part to snap in. */
  seat: 0.28,
  /** From a hand to its grip, beyond which the grip slips or a seated part is pulled out. */
  slip: 0.5,
  /** From a tracked hand to where contact holds it back, beyond which the part passes through. */
  yield: 0.3,
  /** From a held screw or nail to a fastening point, for it to go in. */
  insert: 0.15,
  /** From a tool's tip to the point that it works on. */
  work: 0.22,
  /** Away from the plan: from a tip to the wood, the hole or the fastener that it works on. */
  wood: 0.12,
  /** Away from the plan: from a screw's tip to a hole, for it to go in by itself. */
  hole: 0.05,
} as const;

/** In metres: a part this long, or longer, has the whole of `reach.seat` and `reach.insert`. */
const FULL_SIZE = 0.2;
/** A tracked hand is not steady enough for less. */
const LEAST_SNAP = 0.07;

/** Small things lie close together, so they snap from less far. */
export const snapFor = ({ size }: Kind, full: number): number =>
  clamp((full * Math.max(...size)) / FULL_SIZE, LEAST_SNAP, full);
