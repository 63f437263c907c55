import {
  addScaled,
  distance,
  FORWARD,
  flat,
  mix,
  type Pose,
  rotate,
  scale,
  stepToward,
  UP,
  type Vec3,
} from "../../../peer/math.ts";

const THROW_SPEED = 7;
const GRAVITY = 9.8;
const STEP_SECONDS = 0.03;

/** The path of a ball thrown from the hand. Its last point is on the ground. */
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

/** The same arc, drawn in so that it lands no further than `most` from `feet`. */
export function shortened(arc: Vec3[], feet: Vec3, most: number): Vec3[] {
  const share = Math.min(1, most / distance(arc.at(-1) ?? feet, feet));
  return arc.map((point) =>
    addScaled(stepToward(feet, flat(point), share * distance(feet, flat(point))), UP, point[1]),
  );
}
