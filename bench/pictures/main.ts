// Remakes the README's pictures: bots build in a simulated room, and the built page draws what an onlooker's peer sees.
import { carriersOf, type Situation } from "../../app/guide/situation.ts";
import type { View } from "../../assembly/api.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { add, fromDegrees, type Pose, type Vec3, yaw } from "../../peer/math.ts";
import { encode, FRAME_MS, writeCard } from "./encode.ts";
import { lookingAt, Studio } from "./studio.ts";

/** One that gives the builders colours that stand out on grass. */
const SEED = 9;
const FRAMES_BEFORE = 6;
const FRAMES_AFTER = 8;
const LONGEST_BUILD_MS = 3_600_000;
/** The beam nearest the camera. */
const FILMED_PLACE = "beam-1";
const CARRY_CAMERA = lookingAt([-0.5, 1.35, 0], [0.6, 1.8, 5.7]);
const FINISH_CAMERA = lookingAt([0, 1.75, 0], [0.3, 1.6, 7.2]);
const PALETTE = "split[a][b];[a]palettegen=stats_mode=full[p];[b][p]paletteuse=dither=none:diff_mode=rectangle";

const room = await openSimulation({ scene: "gazebo", network: "lan", seed: SEED });
const builders = ["Ada", "Ben"].map((name) => room.join({ name }));
const onlooker = room.join({ invisible: true });
onlooker.setAura({ focus: 20 });
const bots = builders.map(startBot);

function advance(): View {
  if (room.now > LONGEST_BUILD_MS) throw new Error("the bots did not finish the gazebo");
  room.advance(FRAME_MS);
  return onlooker.view();
}

/** From just before the second carrier takes hold until just after the beam is seated. */
function filmCarry(): View[] {
  let views: View[] = [];
  for (;;) {
    const view = structuredClone(advance());
    views.push(view);
    if (view.places.some(({ id, part }) => id === FILMED_PLACE && part)) break;
    const isCarrying = view.entities.some((part) => part.kind === "beam" && !part.place && carriersOf(part) === 2);
    if (!isCarrying) views = views.slice(-FRAMES_BEFORE);
  }
  return [...views, ...Array.from({ length: FRAMES_AFTER }, () => structuredClone(advance()))];
}

/** The builders are stood on either side of the finished work, each with a hand up. */
function poseAtFinish(): View {
  for (let view = advance(); view.progress.done < view.progress.total; ) view = advance();
  for (const bot of bots) bot.stop();
  for (const [index, builder] of builders.entries()) {
    const side = index === 0 ? -1 : 1;
    const position: Vec3 = [side * 2.5, 1.6, 2 - index * 0.9];
    const raised = { position: add(position, [side * 0.42, 0.2, 0.1]), orientation: fromDegrees([90, 0, side * 90]) };
    const lowered = { position: add(position, [side * -0.28, -0.85, 0.05]), orientation: fromDegrees([80, 180, 0]) };
    const hands = index === 0 ? { right: raised, left: lowered } : { left: raised, right: lowered };
    builder.track({ head: { position, orientation: yaw(Math.PI - side * 0.4) }, ...hands });
  }
  room.advance(3_000);
  return onlooker.view();
}

const seenFrom = (head: Pose, view: View): Situation => ({
  me: onlooker.id,
  body: { head },
  scene: room.scene,
  view,
  isReversed: false,
  pointing: undefined,
});

const carry = filmCarry();
const finish = poseAtFinish();
const studio = await Studio.open("gazebo");
try {
  const frames: Buffer[] = [];
  for (const view of carry)
    frames.push(await studio.shoot({ situation: seenFrom(CARRY_CAMERA, view), elapsedMs: FRAME_MS }, [720, 405], 43));
  encode("docs/images/carry.gif", frames, ["-filter_complex", PALETTE]);
  const finished = { situation: seenFrom(FINISH_CAMERA, finish), elapsedMs: 1_100 };
  // In the first of these the builders are still stepping into place.
  await studio.shoot(finished, [16, 9]);
  const still = await studio.shoot(finished, [1200, 680], 46);
  encode("docs/images/gazebo.jpg", [still], ["-q:v", "4"]);
  await writeCard("gazebo", still);
} finally {
  await studio.close();
}
