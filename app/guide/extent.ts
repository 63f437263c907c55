import type { Scene } from "../../assembly/scene/scene.ts";
import { middleOfWork } from "../../assembly/scene/starts.ts";
import { distance, flat, lowestPoint, type Vec3 } from "../../peer/math.ts";

/** A cylinder round what is built. */
export interface Extent {
  /** On the ground. */
  centre: Vec3;
  radius: number;
  top: number;
}

export function extentOf(scene: Scene): Extent {
  const { challenge } = scene;
  // Low enough to fit under a ceiling.
  if (challenge?.type === "carry") return { centre: challenge.goal.position, radius: challenge.goal.size, top: 1.3 };
  if (challenge) return { centre: flat(challenge.bodies[0].pose.position), radius: 2.2, top: challenge.line + 1.3 };
  const places = [...scene.places.values()];
  const centre = middleOfWork(scene);
  return {
    centre,
    radius: Math.max(0, ...places.map(({ pose }) => distance(flat(pose.position), centre))) + 0.9,
    top: Math.max(0, ...places.map(({ pose, kind }) => 2 * pose.position[1] - lowestPoint(pose, kind.size))),
  };
}
