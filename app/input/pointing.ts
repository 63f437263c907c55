import { compose, FORWARD, normalise, type Pose, subtract, turnBetween } from "../../peer/math.ts";
import type { Body, Hand } from "../../peer/types.ts";

const INDEX_KNUCKLE = 6;
export const INDEX_TIP = 9;

/** What a hand points along, as -Z: its first finger if that is tracked, and otherwise itself. */
export function pointerOf(body: Body, hand: Hand): Pose | undefined {
  const pose = body[hand];
  const [knuckle, tip] = [INDEX_KNUCKLE, INDEX_TIP].map((joint) => body.fingers?.[hand]?.[joint]);
  if (!pose || !knuckle || !tip) return pose;
  return compose(pose, { position: knuckle, orientation: turnBetween(FORWARD, normalise(subtract(tip, knuckle))) });
}
