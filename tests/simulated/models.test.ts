import { expect, test } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { createPeer } from "../../peer/peer.ts";
import { readRecording } from "../../peer/recording/recording.ts";
import { roomFileOf } from "../../peer/room-file.ts";
import { asGlb, pyramid, savedScene, withModel } from "../support/own-scene.ts";

const modelIn = (scene) => scene?.models.get("leg.glb");
const has = (peer) => modelIn(peer.scene)?.bytes !== undefined;

async function roomWith(ballast, network = "lan") {
  const scene = savedScene(withModel("leg.glb"), { "leg.glb": await asGlb(pyramid(ballast)) });
  const room = await openSimulation({ scene, network });
  const until = (isSo, mostMs) => {
    for (const endMs = room.now + mostMs; !isSo() && room.now < endMs; ) room.advance(16);
    expect(isSo()).toBe(true);
  };
  return {
    room,
    until,
    host: room.join(),
    isTheModel: (scene) => Buffer.from(modelIn(room.scene).bytes).equals(modelIn(scene).bytes),
  };
}

test("a joiner has the scene at once, and its model follows over a poor link, with progress", async () => {
  const { room, until, isTheModel } = await roomWith(200_000, "poor");
  const joiner = room.join({ scene: null });
  until(() => modelIn(joiner.scene)?.receivedBytes > 0, 3_000);
  expect(has(joiner)).toBe(false);
  until(() => has(joiner), 30_000);
  expect(isTheModel(joiner.scene)).toBe(true);
  expect(joiner.status().dropped).toEqual({});
});

test("records and poses do not wait behind a model on a narrow link", async () => {
  const { room, until, host } = await roomWith(1_000_000, { delayMs: 20, kbps: 1_000 });
  const joiner = room.join({ scene: null });
  until(() => joiner.view().avatars.length === 1 && joiner.scene !== undefined, 2_000);
  const [grip] = host.view().entities.find(({ kind }) => kind === "driver").grips;
  host.track({ ...host.body, right: { ...host.body.head, position: grip } });
  const waitsMs = [];
  for (let round = 0; !has(joiner) && round < 60; round++) {
    const sinceMs = room.now;
    expect(host[round % 2 ? "release" : "grab"]("right").ok).toBe(true);
    const isHeld = () => joiner.view().entities.some(({ holders }) => holders.length > 0);
    until(() => isHeld() === (round % 2 === 0), 10_000);
    waitsMs.push(room.now - sinceMs);
    room.advance(round % 2 ? 0 : 600);
  }
  // The model alone takes 8 s at this rate.
  expect([has(joiner), waitsMs.length > 20]).toEqual([true, true]);
  expect(Math.max(...waitsMs)).toBeLessThan(100);
  expect(joiner.status().links[0].roundTripMs).toBeLessThan(120);
});

test("a model comes from whoever has it, when its first source goes or cannot be reached", async () => {
  const { room, until, host, isTheModel } = await roomWith(300_000);
  const early = room.join({ scene: null });
  const apart = room.join({ scene: null });
  room.setLink(host, apart, "down");
  until(() => has(apart), 10_000);
  const late = room.join({ scene: null });
  until(() => modelIn(late.scene)?.receivedBytes > 50_000, 2_000);
  room.crash(host);
  until(() => has(late), 10_000);
  expect([early, apart, late].map(({ scene }) => isTheModel(scene))).toEqual([true, true, true]);
});

test("W4: a model is kept in a room file, in stored updates and in a recording, and stays out of the document", async () => {
  const { room, until, host, isTheModel } = await roomWith(100_000);
  const [updates, pieces] = [[], []];
  const create = (options) => createPeer({ ...options, onUpdate: (update) => updates.push(update) });
  const keeper = room.join({ scene: null, invisible: true, create });
  const recorder = keeper.record((bytes) => pieces.push(bytes));
  until(() => has(keeper), 5_000);
  recorder.stop();
  expect(isTheModel(readRecording(Buffer.concat(pieces)).sceneAt(0))).toBe(true);
  const files = [keeper.save(), roomFileOf(updates)];
  for (const peer of [host, keeper]) peer.leave();

  for (const saved of files) {
    const opener = room.join({ saved });
    expect(isTheModel(opener.scene)).toBe(true);
    const joiner = room.join({ scene: null });
    until(() => has(joiner), 5_000);
    expect(room.traffic(opener).reliable.bytes).toBeLessThan(10_000);
    for (const peer of [opener, joiner]) peer.leave();
  }
});
