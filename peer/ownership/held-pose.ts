import {
  addScaled,
  compose,
  cross,
  distance,
  fromAxes,
  invert,
  mix,
  multiply,
  normalise,
  type Pose,
  type Quat,
  rotate,
  subtract,
  UP,
  type Vec3,
} from "../math.ts";

// S3: a held object's pose is never sent. Each peer solves it from the hands that it shows, and the records.

/** Near upright, "level" no longer says which way an object rolls, and its last recorded roll takes over. */
const UPRIGHT_ROLL = 0.15;

/** Where one hand alone would put the object. Until the hand is seen, that is where it was grabbed. */
export const poseInHand = (grab: { offset: Pose; pose: Pose }, hand: Pose | undefined): Pose =>
  hand ? compose(hand, grab.offset) : grab.pose;

/**
 * Lays two grips along the line between where their hands want them, with their mean at its middle. `top` is the
 * direction in the object's frame that is kept upward.
 */
export function poseBetween(grips: [Vec3, Vec3], [a, b]: [Vec3, Vec3], lastOrientation: Quat, top: Vec3): Pose {
  const localAxis = normalise(subtract(grips[1], grips[0]));
  const localFrame = fromAxes(localAxis, cross(localAxis, top));
  const lastFrame = multiply(lastOrientation, localFrame);
  const axis = distance(a, b) > 0.01 ? normalise(subtract(b, a)) : rotate([1, 0, 0], lastFrame);
  const lastSide = rotate([0, 0, 1], lastFrame);
  const side = addScaled(cross(axis, UP), lastSide, UPRIGHT_ROLL * axis[1] ** 2);
  const orientation = multiply(fromAxes(axis, side), invert(localFrame));
  return { position: subtract(mix(a, b, 0.5), rotate(mix(...grips, 0.5), orientation)), orientation };
}
