import { recordBots } from "../lab/bench/bot-motion.ts";
import { durationOf, excerpt, type Motion, moved, postureAt } from "../lab/bench/motion.ts";
import { openSimulation } from "../lab/simulate.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { flat, subtract, type Vec3 } from "../peer/math.ts";
import { nth } from "./section.ts";

export const PLAZA_RADIUS = 25;

/** Evenly at random over a disc. A smaller crowd stands where the first of a larger one would. */
function spots(count: number, radius: number): Vec3[] {
  const random = seededRandom("crowd");
  return Array.from({ length: count }, () => {
    const [away, angle] = [radius * Math.sqrt(random()), 2 * Math.PI * random()];
    return [away * Math.sin(angle), 0, away * Math.cos(angle)];
  });
}

/** People who all keep moving for `lengthMs`, each with a different stretch of a motion. */
export function recordedCrowd(motions: Motion[], count: number, radius: number, lengthMs: number): Motion[] {
  const random = seededRandom("stretches");
  return spots(count, radius).map((spot, index) => {
    const motion = nth(motions, index);
    const spareMs = durationOf(motion) - lengthMs;
    if (spareMs < 0) throw new Error(`${motion.name} is too short: this section plays ${lengthMs} ms of it`);
    const skippedMs = random() * spareMs;
    return excerpt(motion, subtract(spot, flat(postureAt(motion, skippedMs).head.position)), skippedMs);
  });
}

/** Bots wandering over the plaza. They heed nobody, so each is recorded alone, and can be played in any company. */
export async function wanderingCrowd(count: number, lengthMs: number): Promise<Motion[]> {
  const crowd: Motion[] = [];
  for (const [seed, spot] of spots(count, PLAZA_RADIUS).entries()) {
    const room = await openSimulation({ scene: "plaza", seed });
    const peer = room.join();
    const { head, left = head, right = head } = peer.body;
    peer.track(moved({ atMs: 0, head, left, right }, subtract(spot, flat(head.position))));
    crowd.push(...recordBots(room, [peer], lengthMs));
  }
  return crowd;
}
