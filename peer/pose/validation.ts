import { limits } from "../limits.ts";
import { type Pose, type Quat, unit, type Vec3 } from "../math.ts";
import { type Body, HANDS, type Hand } from "../types.ts";
import { JOINTS } from "./finger-coding.ts";

/** A quaternion of any length between these is made a unit one. Outside them, its square is lost to rounding. */
const SHORTEST_QUATERNION = 1e-6;
const LONGEST_QUATERNION = 1e150;

// Numbers are copied one by one. A caller's array may hold them boxed, and V8 then boxes every array that meets the same code.

const listOf = (value: unknown, length: number): ArrayLike<unknown> | undefined =>
  (value as ArrayLike<unknown> | null | undefined)?.length === length ? (value as ArrayLike<unknown>) : undefined;

const isWithin = (value: unknown, most: number): value is number =>
  typeof value === "number" && Math.abs(value) <= most;

/** A copy. Undefined unless it is three numbers within the limit. */
export function checkedPosition(value: unknown): Vec3 | undefined {
  const { 0: x, 1: y, 2: z } = listOf(value, 3) ?? [];
  const most = limits.coordinateMetres;
  return isWithin(x, most) && isWithin(y, most) && isWithin(z, most) ? [x, y, z] : undefined;
}

function checkedOrientation(value: unknown): Quat | undefined {
  const { 0: x, 1: y, 2: z, 3: w } = listOf(value, 4) ?? [];
  const most = LONGEST_QUATERNION;
  if (!isWithin(x, most) || !isWithin(y, most) || !isWithin(z, most) || !isWithin(w, most)) return undefined;
  return x * x + y * y + z * z + w * w > SHORTEST_QUATERNION ** 2 ? unit([x, y, z, w]) : undefined;
}

/** A copy. Throws if it is not a pose, with a message that starts with `what`. */
export function checkedPose(what: string, pose: Pose | undefined): Pose {
  const position = checkedPosition(pose?.position);
  if (!position) {
    throw new RangeError(`${what}.position must be three finite numbers within ${limits.coordinateMetres} m`);
  }
  const orientation = checkedOrientation(pose?.orientation);
  if (!orientation)
    throw new RangeError(`${what}.orientation must be a quaternion: four finite numbers, not all zero, and none huge`);
  return { position, orientation };
}

/** A copy that the caller cannot change later. Throws if a pose is not one. */
export function checkedBody(body: Body): Body {
  const copy: Body = { head: checkedPose("track: head", body?.head) };
  for (const hand of HANDS) if (body[hand]) copy[hand] = checkedPose(`track: ${hand}`, body[hand]);
  for (const hand of HANDS) {
    if (!body.fingers?.[hand] || !copy[hand]) continue;
    const given = listOf(body.fingers[hand], JOINTS);
    const joints = given && Array.from(given, checkedPosition);
    if (!joints?.every((joint) => joint !== undefined)) {
      throw new RangeError(
        `track: fingers.${hand} must be ${JOINTS} positions of three finite numbers within ${limits.coordinateMetres} m`,
      );
    }
    copy.fingers = { ...copy.fingers, [hand]: joints };
  }
  return copy;
}

export function requireHand(hand: Hand): void {
  if (!HANDS.includes(hand)) throw new RangeError(`a hand is "left" or "right", not ${JSON.stringify(hand)}`);
}
