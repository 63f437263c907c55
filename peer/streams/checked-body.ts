import { type Body, HANDS, type Hand } from "../api.ts";
import { limits } from "../limits.ts";
import { type Pose, unit } from "../pose.ts";
import { JOINTS } from "./finger-coding.ts";

function checkedPose(part: string, pose: Pose | undefined): Pose {
  const { position, orientation } = pose ?? {};
  if (
    position?.length !== 3 ||
    !position.every((each) => Number.isFinite(each) && Math.abs(each) <= limits.coordinateMetres)
  ) {
    throw new RangeError(`track: ${part}.position must be three finite numbers within ${limits.coordinateMetres} m`);
  }
  if (orientation?.length !== 4 || !orientation.every(Number.isFinite) || !(Math.hypot(...orientation) > 1e-6)) {
    throw new RangeError(`track: ${part}.orientation must be a quaternion: four finite numbers, not all zero`);
  }
  return { position: [...position], orientation: unit(orientation) };
}

/** A copy that the caller cannot change later. Throws if a pose is not one. */
export function checkedBody(body: Body): Body {
  const copy: Body = { head: checkedPose("head", body?.head) };
  for (const hand of HANDS) if (body[hand]) copy[hand] = checkedPose(hand, body[hand]);
  for (const hand of HANDS) {
    const joints = body.fingers?.[hand];
    if (!joints || !copy[hand]) continue;
    if (joints.length !== JOINTS || !joints.every((joint) => joint?.length === 3 && joint.every(Number.isFinite))) {
      throw new RangeError(`track: fingers.${hand} must be ${JOINTS} positions of three finite numbers`);
    }
    copy.fingers = { ...copy.fingers, [hand]: joints.map((joint) => [...joint]) };
  }
  return copy;
}

export function requireHand(hand: Hand): void {
  if (!HANDS.includes(hand)) throw new RangeError(`a hand is "left" or "right", not ${JSON.stringify(hand)}`);
}
