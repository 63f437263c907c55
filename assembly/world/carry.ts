import { lowestOf } from "../../modules/physics/body-shape.ts";
import {
  addScaled,
  clamp,
  distance,
  flat,
  invert,
  length,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  type Quat,
  raise,
  rotate,
  subtract,
  toWorld,
  UP,
  type Vec3,
} from "../../peer/math.ts";
import { poseBetween } from "../../peer/ownership/held-pose.ts";
import type { PartShape } from "../scene/kind.ts";
import type { Take } from "./records.ts";

/** An entity, or several that are joined. */
export interface Load {
  kind: PartShape;
  holds: Take[];
  lastPose: Pose;
}

/** Where one hand alone would put the entity. */
export type PoseBy = (take: Take) => Pose;

/** A dragged end trails toward a spot this many lengths behind where it lay. */
const TRAIL_LENGTHS = 2;

export const gripOf = (kind: PartShape, grip: number): Vec3 => kind.grips[grip] ?? ORIGIN;

/** The two holds that bear the entity, or the one. One person's two hands do not lift what is heavy. */
export function bearers({ kind, holds }: Load): Take[] {
  const [first] = holds;
  if (!first) return [];
  const second = holds.find((take) => take.author !== first.author) ?? (kind.heavy ? undefined : holds[1]);
  return second ? [first, second].sort((a, b) => a.grip - b.grip) : [first];
}

export function solveHeld(entity: Load, poseBy: PoseBy): Pose {
  const [first, second] = bearers(entity);
  if (!first) return entity.lastPose;
  const wanted = (take: Take): Vec3 => toWorld(poseBy(take), gripOf(entity.kind, take.grip));
  if (second) return alongLine(entity, first.grip, wanted(first), second.grip, wanted(second));
  return entity.kind.heavy ? dragged(entity, first.grip, wanted(first)) : poseBy(first);
}

function alongLine({ kind, lastPose }: Load, gripA: number, a: Vec3, gripB: number, b: Vec3): Pose {
  // Joined parts have no top of their own, so they stay the way up that they were.
  const top = kind.boxes ? rotate(UP, invert(lastPose.orientation)) : UP;
  return poseBetween([gripOf(kind, gripA), gripOf(kind, gripB)], [a, b], lastPose.orientation, top);
}

const farthestGrips = new WeakMap<PartShape, number[]>();

/** Remembered, since a body of joined parts has thousands. */
function farthestFrom(kind: PartShape, grip: number): number {
  const known = farthestGrips.get(kind) ?? [];
  farthestGrips.set(kind, known);
  if (known[grip] === undefined) {
    const spans = kind.grips.map((other) => distance(other, gripOf(kind, grip)));
    known[grip] = spans.indexOf(Math.max(...spans));
  }
  return known[grip];
}

/** One end follows the hand and the other stays on the ground. It keeps no state, so all peers agree on it. */
function dragged(entity: Load, grip: number, hand: Vec3): Pose {
  const { kind, lastPose } = entity;
  const near = gripOf(kind, grip);
  const farGrip = farthestFrom(kind, grip);
  const span = distance(gripOf(kind, farGrip), near);

  const lay = flat(subtract(toWorld(lastPose, gripOf(kind, farGrip)), toWorld(lastPose, near)));
  const heading = length(lay) > 0.05 ? normalise(lay) : normalise(flat(rotate([0, 0.01, 1], lastPose.orientation)));
  const toTrail = flat(subtract(addScaled(toWorld(lastPose, near), heading, TRAIL_LENGTHS * span), hand));
  const trail = length(toTrail) > 0.01 ? normalise(toTrail) : heading;

  const tilted = (farHeight: number): Pose => {
    const drop = clamp(hand[1] - farHeight, 0, span);
    const far = addScaled(addScaled(hand, trail, Math.sqrt(span ** 2 - drop ** 2)), UP, -drop);
    return grip < farGrip ? alongLine(entity, grip, hand, farGrip, far) : alongLine(entity, farGrip, far, grip, hand);
  };
  // The far grip rides above the ground by as much as the part sticks out below it, which depends on the tilt.
  const pose = tilted(-lowestOf(tilted(0), kind));
  return raise(pose, -lowestOf(pose, kind));
}

/** How a hand must be turned, for the part in it to be turned as `wanted` is. */
export const handTurning = (hand: Pose, part: Pose, wanted: Pose): Quat =>
  multiply(multiply(wanted.orientation, invert(part.orientation)), hand.orientation);
