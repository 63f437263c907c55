/** @module-tag long */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { nextStep } from "../../app/guide/next-step.ts";
import { situationOf } from "../../app/guide/situation.ts";
import { statusOf } from "../../app/guide/status.ts";
import { witness } from "../../app/sound/happenings.ts";
import { startBotAs } from "../../assembly/bots/bot.ts";
import { add, addScaled, distance, flat, invert, normalise, rotate, toLocal } from "../../peer/math.ts";
import cube from "../../scenes/cube/scene.json" with { type: "json" };
import { wayAlongPath } from "../support/bearing.ts";
import { atTheCube, pressTo } from "../support/forces.ts";
import { entityOf, positionOf, roomOf, sweep, take } from "../support/moves.ts";
import { sitAtAScreen } from "../support/screen.ts";
import { Wearer } from "../support/wearer.ts";

const endingOf = (peer) => peer.view().challenge.ending;
const stepOf = (peer) => nextStep(situationOf(peer)).text;
const saidTo = (peer) => statusOf(situationOf(peer), { code: "", step: "", hint: undefined, message: undefined });

async function withABot(scene) {
  const { room, peers } = await roomOf(2, { scene });
  const [peer, bot] = peers;
  startBotAs(bot, {});
  room.advance(5_000);
  return { room, peer };
}

function freeHandle(peer) {
  const { grips, holders } = entityOf(peer, "stretcher");
  return grips[1 - holders[0].grip];
}

/** Calls `walk` with the way to go until the first turn is behind, and expects nothing to have fallen. */
function expectCleanCarry(peer, walk) {
  const isPast = () => saidTo(peer).progress.done >= 7;
  for (let turn = 0; turn < 150 && !isPast(); turn++) walk(wayAlongPath(peer.view(), peer.id));
  expect(isPast()).toBe(true);
  expect(peer.view().challenge.dropped).toEqual([]);
}

test("at a desk, a click presses opposite a helper, R lifts the cube, and E lets go", async () => {
  const { room, peer } = await withABot("cube");
  const { click, input, play, stance } = sitAtAScreen(room, peer);
  expect(stepOf(peer)).toContain("Press on the side opposite");
  click(positionOf(peer, "cube"));
  expect(stepOf(peer)).toContain("Raise the cube");
  input.hold("rise", true);
  play(9_000);
  expect(saidTo(peer)).toMatchObject({ verdict: "Cube finished!", count: "5 of 5 s", hands: { right: "cube" } });
  expect(stance.lift).toBe(0);
  input.give("release-right");
  play(1_000);
  expect(saidTo(peer).hands).toEqual({});
});

test("someone at a desk does not move the cube by walking through it, or by pressing alone", async () => {
  const { room, peers } = await roomOf(1, { scene: "cube" });
  const [peer] = peers;
  const { click, input, play, stance } = sitAtAScreen(room, peer);
  const before = positionOf(peer, "cube");
  stance.spot = [-0.1, 0, 2];
  for (const way of ["forward", "back"] as const) {
    input.hold(way, true);
    play(2_000);
    input.hold(way, false);
  }
  expect(peer.view().elapsedMs).toBe(0);
  click(before);
  expect(peer.view().challenge.forces).toHaveLength(1);
  expect(distance(positionOf(peer, "cube"), before)).toBeLessThan(0.005);
});

test("by gaze alone, the cube is pressed and lifted with a helper", async () => {
  const { room, peer } = await withABot("cube");
  const wearer = new Wearer(room, peer, undefined);
  wearer.lookAndPinch(positionOf(peer, "cube"));
  wearer.until(() => peer.view().challenge.forces.length === 2);
  wearer.press("Hand up", { ms: 2_500 });
  wearer.until(() => endingOf(peer)?.succeeded);
  wearer.press("Stop pressing");
  wearer.wait(500);
  expect(saidTo(peer).hands).toEqual({});
});

test("keys that start and stop at once carry the stretcher with a helper, and spill nothing", async () => {
  const { room, peer } = await withABot("stretcher");
  const { click, input, play, stance } = sitAtAScreen(room, peer);
  click(freeHandle(peer));
  expectCleanCarry(peer, (way) => {
    const [x, , z] = normalise(rotate(way, invert(stance.pose.orientation)));
    for (const [key, amount] of [
      ["right", x],
      ["left", -x],
      ["back", z],
      ["forward", -z],
    ] as const)
      input.hold(key, amount > 0.4);
    play(300);
  });
  expect(saidTo(peer).score).toMatch(/^Off the path by \d+ cm on average\. Dropped: nothing\.$/);
});

test("a controller's walk in jumps carries the stretcher with a helper, and spills nothing", {
  tags: ["long"],
}, async () => {
  const { room, peer } = await withABot("stretcher");
  const wearer = new Wearer(room, peer, "controller");
  wearer.reach("right", freeHandle(peer));
  wearer.close("right");
  for (let step = 0; step < 30; step++) wearer.reach("right", add(peer.body.right.position, [0, 0.01, 0]));
  expectCleanCarry(peer, (way) => {
    const [x, , z] = normalise(toLocal({ ...wearer.stance.pose, position: [0, 0, 0] }, way));
    wearer.set("left", { stick: [x, z] }, 300);
  });
});

test("by gaze alone, the stretcher is carried with a helper, and nothing spills", { tags: ["long"] }, async () => {
  const { room, peer } = await withABot("stretcher");
  const wearer = new Wearer(room, peer, undefined);
  wearer.lookAndPinch(freeHandle(peer));
  wearer.until(() => entityOf(peer, "stretcher").holders.length === 2);
  expectCleanCarry(peer, (way) => {
    // Nearer than this, the gaze would fall on the caption's buttons.
    wearer.lookAndPinch(addScaled(flat(peer.body.head.position), normalise(way), 3));
    wearer.wait(600);
  });
});

test("a tilt is warned of, and each thing that falls is heard once and named in the score", async () => {
  const { room, peers } = await roomOf(2, { scene: "stretcher" });
  const [a, b] = peers;
  for (const [end, peer] of peers.entries()) take(peer, "right", "stretcher", end);
  let { memory } = witness(undefined, situationOf(a));
  const heard = [];
  const listen = () => {
    const seen = witness(memory, situationOf(a));
    memory = seen.memory;
    heard.push(...seen.happenings.filter(({ type }) => type === "spill"));
  };
  sweep(room, [[a, "right", [-5.7, 2.3, 4]]], 3_000, listen);
  sweep(room, [[a, "right", [-5.7, 2.3, 4]]], 3_000, listen);
  expect([stepOf(a), stepOf(b)]).toEqual(
    ["Lower", "Raise"].map((verb) => `${verb} your end, or the load will slide off.`),
  );
  expect(heard).toHaveLength(3);
  expect(saidTo(b).score).toContain("Dropped: crate, parcel, tin.");
});

test("when time runs out it is said and heard, and nothing is celebrated", async () => {
  const folder = await mkdtemp(join(tmpdir(), "joinery-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const scene = join(folder, "brief.json");
  await writeFile(scene, JSON.stringify({ ...cube, challenge: { ...cube.challenge, limitSeconds: 3 } }));
  const { room, a, peers } = await atTheCube({ scene });
  expect(saidTo(a).time).toBe("0:03 left");
  const { memory } = witness(undefined, situationOf(a));
  pressTo(room, peers, 0.01, undefined, 6_000);
  expect(saidTo(a)).toMatchObject({ verdict: "Time ran out", isFinished: false });
  expect(witness(memory, situationOf(a)).happenings.map(({ type }) => type)).toEqual(["timeUp"]);
});
