import type { Obstacles } from "../../../assembly/api.ts";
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
import type { Arc } from "../../input/device.ts";

export const TELEPORT_RANGE = 6;
const THROW_SPEED = 7;
const GRAVITY = 9.8;
const STEP_SECONDS = 0.03;
/** The sine of the angle above which an aim means "never mind". */
const SKYWARD = 0.85;
/** A landing that is in a solid or past the fence is brought back by these, at most. */
const SHORT_OF = [0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1];

/** The path of a ball thrown from the hand, no further than `range` from the feet, and where that leaves room to stand. */
export function teleportArc(ray: Pose, feet: Vec3, range: number, obstacles: Obstacles): Arc {
  const flight = shortened(flightFrom(ray), flat(feet), range);
  const points = untilSolid(flight, obstacles);
  const end = flat(points.at(-1) ?? feet);
  const isCancelled = rotate(FORWARD, ray.orientation)[1] > SKYWARD;
  const spots = isCancelled ? [] : SHORT_OF.map((metres) => stepToward(end, flat(feet), metres));
  return { points, landing: spots.find((spot) => obstacles.canStand(spot)) };
}

function flightFrom({ position, orientation }: Pose): Vec3[] {
  const velocity = scale(rotate(FORWARD, orientation), THROW_SPEED);
  const points: Vec3[] = [];
  let last = position;
  for (let seconds = STEP_SECONDS; last[1] > 0; seconds += STEP_SECONDS) {
    const next = addScaled(addScaled(position, velocity, seconds), UP, (-GRAVITY * seconds ** 2) / 2);
    if (next[1] <= 0) return [...points, flat(mix(last, next, last[1] / (last[1] - next[1])))];
    points.push(next);
    last = next;
  }
  return [flat(position)];
}

function shortened(points: Vec3[], feet: Vec3, most: number): Vec3[] {
  const share = Math.min(1, most / distance(points.at(-1) ?? feet, feet));
  return points.map((point) =>
    addScaled(stepToward(feet, flat(point), share * distance(feet, flat(point))), UP, point[1]),
  );
}

function untilSolid(points: Vec3[], obstacles: Obstacles): Vec3[] {
  for (const [index, point] of points.slice(1).entries()) {
    const hit = obstacles.castRay(points[index] ?? point, point);
    if (hit) return [...points.slice(0, index + 1), hit];
  }
  return points;
}
