import {
  addScaled,
  clamp,
  compose,
  cross,
  distance,
  flat,
  fromAxes,
  invert,
  length,
  mix,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  raise,
  rotate,
  subtract,
  toWorld,
  UP,
  type Vec3,
} from "../../peer/math.ts";
import { type Bulk, lowestOf } from "./bulk.ts";
import type { Take } from "./records.ts";

// S3: a held thing's pose is never sent. Each peer solves it here, from the hands that it shows and the records.

/** A thing, or several that are joined. */
export interface Load {
  kind: Bulk;
  holds: Take[];
  lastPose: Pose;
}

/** Where one hand alone would put the thing. */
export type PoseBy = (take: Take) => Pose;

/** Near upright, "level" no longer says which way a part rolls, and its last recorded roll takes over. */
const UPRIGHT_ROLL = 0.15;
/** A dragged end trails toward a spot this many lengths behind where it lay. */
const TRAIL_LENGTHS = 2;

export const gripOf = (kind: Bulk, grip: number): Vec3 => kind.grips[grip] ?? ORIGIN;

export const poseInHand = (take: Take, hand: Pose | undefined): Pose => (hand ? compose(hand, take.offset) : take.pose);

/** The two holds that bear the thing, or the one. One person's two hands do not lift what is heavy. */
export function bearers({ kind, holds }: Load): Take[] {
  const [first] = holds;
  if (!first) return [];
  const second = holds.find((take) => take.author !== first.author) ?? (kind.heavy ? undefined : holds[1]);
  return second ? [first, second].sort((a, b) => a.grip - b.grip) : [first];
}

export function solveHeld(thing: Load, poseBy: PoseBy): Pose {
  const [first, second] = bearers(thing);
  if (!first) return thing.lastPose;
  const wanted = (take: Take): Vec3 => toWorld(poseBy(take), gripOf(thing.kind, take.grip));
  if (second) return alongLine(thing, first.grip, wanted(first), second.grip, wanted(second));
  return thing.kind.heavy ? dragged(thing, first.grip, wanted(first)) : poseBy(first);
}

/** Lays two grips along the line from `a` to `b`, with their mean at its middle. */
function alongLine({ kind, lastPose }: Load, gripA: number, a: Vec3, gripB: number, b: Vec3): Pose {
  const [localA, localB] = [gripOf(kind, gripA), gripOf(kind, gripB)];
  const localAxis = normalise(subtract(localB, localA));
  // Joined parts have no top of their own, so they stay the way up that they were.
  const top = kind.boxes ? rotate(UP, invert(lastPose.orientation)) : UP;
  const localFrame = fromAxes(localAxis, cross(localAxis, top));
  const lastFrame = multiply(lastPose.orientation, localFrame);
  const axis = distance(a, b) > 0.01 ? normalise(subtract(b, a)) : rotate([1, 0, 0], lastFrame);
  const lastSide = rotate([0, 0, 1], lastFrame);
  const side = addScaled(cross(axis, UP), lastSide, UPRIGHT_ROLL * axis[1] ** 2);
  const orientation = multiply(fromAxes(axis, side), invert(localFrame));
  return { position: subtract(mix(a, b, 0.5), rotate(mix(localA, localB, 0.5), orientation)), orientation };
}

/** One end follows the hand and the other stays on the ground. It keeps no state, so all peers agree on it. */
function dragged(thing: Load, grip: number, hand: Vec3): Pose {
  const { kind, lastPose } = thing;
  const near = gripOf(kind, grip);
  const spans = kind.grips.map((other) => distance(other, near));
  const span = Math.max(...spans);
  const farGrip = spans.indexOf(span);

  const lay = flat(subtract(toWorld(lastPose, gripOf(kind, farGrip)), toWorld(lastPose, near)));
  const heading = length(lay) > 0.05 ? normalise(lay) : normalise(flat(rotate([0, 0.01, 1], lastPose.orientation)));
  const toTrail = flat(subtract(addScaled(toWorld(lastPose, near), heading, TRAIL_LENGTHS * span), hand));
  const trail = length(toTrail) > 0.01 ? normalise(toTrail) : heading;

  const tilted = (farHeight: number): Pose => {
    const drop = clamp(hand[1] - farHeight, 0, span);
    const far = addScaled(addScaled(hand, trail, Math.sqrt(span ** 2 - drop ** 2)), UP, -drop);
    return grip < farGrip ? alongLine(thing, grip, hand, farGrip, far) : alongLine(thing, farGrip, far, grip, hand);
  };
  // The far grip rides above the ground by as much as the part sticks out below it, which depends on the tilt.
  const pose = tilted(-lowestOf(tilted(0), kind));
  return raise(pose, -lowestOf(pose, kind));
}
