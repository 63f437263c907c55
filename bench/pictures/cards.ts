// Remakes the lobby's pictures of the scenes, but for the gazebo's, which main.ts makes. Name some to do only those.
import { situationOf } from "../../app/guide/situation.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import { openSimulation } from "../../lab/simulate.ts";
import type { Vec3 } from "../../peer/math.ts";
import { writeCard } from "./encode.ts";
import { lookingAt, Studio } from "./studio.ts";

/** How long the bots have been at work, and what the camera looks at, from where. */
const SHOTS: Record<string, [seconds: number, target: Vec3, from: Vec3]> = {
  archway: [130, [0, 1.2, 0], [1.6, 1.7, 4.4]],
  bookcase: [200, [0, 0.6, 0], [1.5, 1.5, 2.2]],
  stretcher: [8, [-2.5, 0.8, 2], [-5.5, 2.2, 8]],
  cube: [7, [0, 1.2, 0], [2.6, 1.7, 0.6]],
  yard: [8, [0, 0.6, 0], [2.5, 3, 8.5]],
  plaza: [1.5, [0, 1, 4], [4, 2.4, 13]],
};

for (const [scene, [seconds, target, from]] of Object.entries(SHOTS)) {
  if (process.argv.length > 2 && !process.argv.includes(scene)) continue;
  const room = await openSimulation({ scene, network: "lan" });
  for (const name of ["Ada", "Ben", ...(scene === "plaza" ? ["Cy", "Di"] : [])]) startBot(room.join({ name }));
  const onlooker = room.join({ invisible: true });
  onlooker.setAura({ focus: 50 });
  room.advance(1_000 * seconds);
  const situation = situationOf(onlooker);
  if (!situation) throw new Error(`${scene} has not loaded`);
  const studio = await Studio.open(scene);
  const shot = { situation: { ...situation, body: { head: lookingAt(target, from) } }, elapsedMs: 100 };
  await writeCard(scene, await studio.shoot(shot, [800, 450], 45));
  await studio.close();
}
