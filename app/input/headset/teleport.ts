import { addScaled, FORWARD, flat, mix, type Pose, rotate, scale, UP, type Vec3 } from "../../../peer/pose.ts";

const THROW_SPEED = 7;
const GRAVITY = 9.8;
const STEP_SECONDS = 0.03;

/** The path of a ball thrown from the controller. Its last point is on the ground. */
export function teleportArc({ position, orientation }: Pose): Vec3[] {
  const velocity = scale(rotate(FORWARD, orientation), THROW_SPEED);
  const arc: Vec3[] = [];
  let last = position;
  for (let seconds = STEP_SECONDS; last[1] > 0; seconds += STEP_SECONDS) {
    const next = addScaled(addScaled(position, velocity, seconds), UP, (-GRAVITY * seconds ** 2) / 2);
    if (next[1] <= 0) return [...arc, flat(mix(last, next, last[1] / (last[1] - next[1])))];
    arc.push(next);
    last = next;
  }
  return [flat(position)];
}
