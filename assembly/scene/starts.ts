import {
  add,
  addScaled,
  distance,
  flat,
  headingAlong,
  ORIGIN,
  type Pose,
  subtract,
  toWorld,
  UNTURNED,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import type { Scene } from "./scene.ts";

const SPACING = 1.2;
const ABREAST = [0, 1, -1, 2, -2, 3, -3];
/** Someone this near to a start has taken it. */
export const ELBOW_ROOM = 0.7;

/** The middle of what is to be done, on the ground. */
export function middleOfWork({ places, challenge }: Scene): Vec3 {
  const spots = challenge ? [challenge.bodies[0].pose] : [...places.values()].map(({ pose }) => pose);
  return flat(spots.reduce((sum, { position }) => addScaled(sum, position, 1 / spots.length), ORIGIN));
}

/** Those that the scene gives, and then rows about its `start` without end, each facing the work. */
function* startsIn(scene: Scene): Generator<Pose, never> {
  yield* scene.starts;
  const work = middleOfWork(scene);
  const facingWork = (position: Vec3): Pose => ({
    position,
    orientation: distance(flat(position), work) > SPACING ? yaw(headingAlong(subtract(work, position))) : UNTURNED,
  });
  const first = facingWork(scene.start);
  for (let row = 0; ; row++) {
    const behind = toWorld(first, [0, 0, row * SPACING]);
    for (const across of ABREAST)
      yield facingWork(add(behind, toWorld({ ...first, position: ORIGIN }, [across * SPACING, 0, 0])));
  }
}

/** Past this many, a start is taken even if nobody can stand there. */
const MOST_BLOCKED = 50;

/** The first start that none of `others` is standing at. */
export function freeStart(scene: Scene, others: Vec3[], canStand: (feet: Vec3) => boolean): Pose {
  let blocked = 0;
  const starts = startsIn(scene);
  for (;;) {
    const { value: start } = starts.next();
    if (others.some((other) => distance(flat(other), flat(start.position)) < ELBOW_ROOM)) continue;
    if (scene.starts.includes(start) || canStand(start.position) || ++blocked > MOST_BLOCKED) return start;
  }
}
