import { distance, type Pose, type Vec3 } from "../../peer/math.ts";

/** Within about this of someone's head, an entity is wholly in their time. */
const ARMS_LENGTH = 0.7;

export interface Viewpoint {
  position: Vec3;
  /** How old the news of them is. This participant's own is 0. */
  latencyMs: number;
}

function delayAt(position: Vec3, viewpoints: Viewpoint[]): number {
  let [weighted, total] = [0, 0];
  for (const viewpoint of viewpoints) {
    const weight = 1 / Math.max(ARMS_LENGTH, distance(position, viewpoint.position)) ** 3;
    weighted += weight * viewpoint.latencyMs;
    total += weight;
  }
  return total > 0 ? weighted / total : 0;
}

/**
 * A local perception filter: an entity is shown in the present near this participant, and as late as another is heard
 * near them. So what they do to it is known by the time that it shows, and needs no correction.
 */
export function perceived(poseAgo: (ms: number) => Pose, viewpoints: Viewpoint[]): Pose {
  let pose = poseAgo(0);
  // The delay depends on where the entity is shown, which depends on the delay.
  for (let round = 0; round < 2 && viewpoints.length > 1; round++) pose = poseAgo(delayAt(pose.position, viewpoints));
  return pose;
}
