import { limits } from "../limits.ts";
import { type Pose, type Quat, unit, type Vec3 } from "../math.ts";
import { type Body, HANDS, type Hand } from "../types.ts";
import { JOINTS } from "./finger-coding.ts";

/** A quaternion of any length between these is made a unit one. Outside them, its square is lost to rounding. */
const SHORTEST_QUATERNION = 1e-6;
const LONGEST_QUATERNION = 1e150;

/** A copy with no gaps in it, which `every` would pass over. Undefined unless it is a list of that length. */
function listOf(value: unknown, length: number): unknown[] | undefined {
  const list = value as ArrayLike<unknown> | null | undefined;
  return list?.length === length ? Array.from(list) : undefined;
}

const isWithin = (value: unknown, most: number): boolean => typeof value === "number" && Math.abs(value) <= most;

/** A copy. Undefined unless it is three numbers within the limit. */
export function checkedPosition(value: unknown): Vec3 | undefined {
  const position = listOf(value, 3);
  return position?.every((each) => isWithin(each, limits.coordinateMetres)) ? (position as Vec3) : undefined;
}

/** A copy. Throws if it is not a pose, with a message that starts with `what`. */
export function checkedPose(what: string, pose: Pose | undefined): Pose {
  const position = checkedPosition(pose?.position);
  if (!position) {
    throw new RangeError(`${what}.position must be three finite numbers within ${limits.coordinateMetres} m`);
  }
  const orientation = listOf(pose?.orientation, 4) as Quat | undefined;
  if (
    !orientation?.every((each) => isWithin(each, LONGEST_QUATERNION)) ||
    Math.hypot(...orientation) <= SHORTEST_QUATERNION
  ) {
    throw new RangeError(`${what}.orientation must be a quaternion: four finite numbers, not all zero, and none huge`);
  }
  return { position, orientation: unit(orientation) };
}

/** A copy that the caller cannot change later. Throws if a pose is not one. */
export function checkedBody(body: Body): Body {
  const copy: Body = { head: checkedPose("track: head", body?.head) };
  for (const hand of HANDS) if (body[hand]) copy[hand] = checkedPose(`track: ${hand}`, body[hand]);
  for (const hand of HANDS) {
    if (!body.fingers?.[hand] || !copy[hand]) continue;
    const joints = listOf(body.fingers[hand], JOINTS)?.map(checkedPosition);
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
