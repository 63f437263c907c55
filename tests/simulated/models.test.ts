/** @module-tag long */
import { mean } from "simple-statistics";
import { expect, test } from "vitest";
import { createPeer } from "../../assembly/peer.ts";
import { readRecording } from "../../assembly/recording/recording.ts";
import { accuracyOf } from "../../lab/bench/fidelity.ts";
import { postureOf } from "../../lab/bench/motion.ts";
import { drawTimes, play, shownIn } from "../../lab/bench/playback.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { PIECE_BYTES, readModelMessage, writeModelMessage } from "../../modules/assets/messages.ts";
import { RateController } from "../../modules/assets/rate-controller.ts";
import { networks } from "../../modules/emulation/networks.ts";
import { Timeline } from "../../modules/emulation/timeline.ts";
import { roomFileOf } from "../../peer/log/room-file.ts";
import { decodeBare, encodeBare } from "../../peer/wire/datagram.ts";
import { asGlb, pyramid, savedScene, withModel } from "../support/own-scene.ts";

const modelIn = (scene) => scene?.models.get("leg.glb");
const has = (peer) => modelIn(peer.scene)?.bytes !== undefined;

async function roomWith(ballast, network = "lan", hostOptions = {}) {
  const scene = savedScene(withModel("leg.glb"), { "leg.glb": await asGlb(pyramid(ballast)) });
  const room = await openSimulation({ scene, network });
  const until = (isSo, mostMs) => {
    for (const endMs = room.now + mostMs; !isSo() && room.now < endMs; ) room.advance(16);
    expect(isSo()).toBe(true);
  };
  return {
    room,
    until,
    host: room.join(hostOptions),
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
  for (let round = 0; !has(joiner) && round < 100; round++) {
    const sinceMs = room.now;
    expect(host[round % 2 ? "release" : "grab"]("right").ok).toBe(true);
    const isHeld = () => joiner.view().entities.some(({ holders }) => holders.length > 0);
    until(() => isHeld() === (round % 2 === 0), 10_000);
    waitsMs.push(room.now - sinceMs);
    room.advance(round % 2 ? 0 : 600);
  }
  // The model would fill the link for 8 s, and is given about a third of it.
  expect([has(joiner), waitsMs.length > 20]).toEqual([true, true]);
  expect(Math.max(...waitsMs)).toBeLessThan(100);
  expect(joiner.status().links[0].roundTripMs).toBeLessThan(120);
});

const { transatlantic, poor } = networks;
const withDelay = (delayMs) => ({ ...transatlantic, delayMs });

/** A quarter of the largest model. `change` is the link from the third second on. */
async function secondsToDownload(network, change) {
  const { room, until, host, isTheModel } = await roomWith(4 * 2 ** 20, network);
  const joiner = room.join({ scene: null });
  room.advance(3_000);
  if (change) room.setLink(host, joiner, change);
  until(() => has(joiner), 150_000);
  expect([isTheModel(joiner.scene), joiner.status().dropped]).toEqual([true, {}]);
  return room.now / 1000;
}

test("a model takes hardly longer when the delay rises or falls on the way", async () => {
  const steady = await secondsToDownload(transatlantic);
  expect(steady).toBeLessThan(15);
  for (const delayMs of [5, 70, 1_000]) {
    // A pause to measure the new route, and the wait for the last pieces that were lost.
    const allowed = 1.5 + (5 * 2 * delayMs) / 1000;
    expect(await secondsToDownload(transatlantic, withDelay(delayMs))).toBeLessThan(steady + allowed);
  }
});

test.for([
  ["on poor", poor, 40],
  ["when packets are lost in bursts", { ...poor, burst: 8 }, 40],
  ["with a round trip of 2 s", withDelay(1_000), 40],
])("a model keeps coming %s", async ([, network, mostSeconds]) => {
  expect(await secondsToDownload(network)).toBeLessThan(mostSeconds);
});

test("a model comes through the server, and speeds up when a direct link opens", async () => {
  const { room, until, host } = await roomWith(4 * 2 ** 20, transatlantic);
  const joiner = room.join({ scene: null });
  room.setDirect(host, joiner, false);
  until(() => modelIn(joiner.scene)?.receivedBytes > 200_000, 30_000);
  room.setDirect(host, joiner, true);
  until(() => has(joiner), 30_000);
});

test("a packet lost on the way through the server is not taken for a queue", async () => {
  const { room, until, host } = await roomWith(4 * 2 ** 20, "regional");
  const joiner = room.join({ scene: null });
  room.setDirect(host, joiner, false);
  until(() => has(joiner), 25_000);
});

/** Hands that never rest, tracked at 72 Hz. */
const WAVING = {
  name: "waving",
  postures: drawTimes(10_000, 0).map((atMs) =>
    postureOf(atMs, () => ({
      position: [0.2 * Math.sin(atMs / 170), 1.4 + 0.1 * Math.sin(atMs / 110), 0],
      orientation: [0, 0, 0, 1],
    })),
  ),
};

test.for([
  ["a wide link", { kbps: 0 }, 1],
  ["a link of 2 Mbit/s", { kbps: 2_000 }, 1],
  ["a link of 512 kbit/s", { kbps: 512 }, 1],
  ["a link that narrows to 1 Mbit/s", { laterKbps: 1_000 }, 1],
  ["an uplink of 2 Mbit/s that three joiners share", { uplinkKbps: 2_000 }, 3],
])("hands are shown as truly during a download over %s", async ([, { kbps, laterKbps, uplinkKbps }, count]) => {
  const errorCm = async (options) => {
    const { room, host } = await roomWith(10_000_000, { ...transatlantic, kbps }, { uplinkKbps });
    const [joiner] = Array.from({ length: count }, () => room.join(options));
    joiner.setAura({ focus: 100 });
    host.track(WAVING.postures[0]);
    room.advance(2_000);
    if (laterKbps) room.setLink(host, joiner, { ...transatlantic, kbps: laterKbps });
    room.advance(laterKbps ? 4_000 : 0);
    const before = modelIn(joiner.scene).receivedBytes;
    const shown = [];
    play(room, [{ peer: host, motion: WAVING }], drawTimes(9_900, 0.5), (atMs) =>
      shown.push(shownIn(joiner.view(), host.id, atMs)),
    );
    if (options) expect([has(joiner), modelIn(joiner.scene).receivedBytes > before + 50_000]).toEqual([false, true]);
    return accuracyOf([{ motion: WAVING, shown }], ["left", "right"]).positionCm.mean;
  };
  expect(await errorCm({ scene: null })).toBeLessThan(1.1 * (await errorCm()));
});

test("a deep queue that builds at the source is not taken for a slower route", () => {
  // As WebRTC's own window does after a loss: bursts pass at once, but only so much gets through in the long run.
  const [DELAY_MS, PIECE_MS, BURST_MS] = [90, 10, 100];
  const controller = new RateController(0);
  const timeline = new Timeline();
  const waitsMs = [];
  let [number, freeAtMs] = [0, 0];
  for (; timeline.now < 60_000; timeline.advance(16)) {
    const count = controller.due(timeline.now);
    const waitMs = Math.max(0, freeAtMs - BURST_MS - timeline.now);
    waitsMs.push(waitMs);
    if (count === undefined) continue;
    const receipt = { number: number++, clients: 1, heldMs: 0, load: 0 };
    controller.sent(receipt.number, Array(count).fill(receipt.number), timeline.now);
    freeAtMs = Math.max(freeAtMs, timeline.now) + count * PIECE_MS;
    timeline.at(timeline.now + DELAY_MS + waitMs, () => {
      controller.receiptArrived(receipt, timeline.now, false);
      controller.pieceArrived(receipt.number, timeline.now);
    });
  }
  expect(number).toBeGreaterThan(2_000);
  expect(mean(waitsMs.slice(500))).toBeLessThan(5);
});

/** Joins a peer whose datagrams about models pass through `filter`, which returns those to send. */
const joinThrough = (room, filter) =>
  room.join({
    create({ transport, ...options }) {
      const send = transport.send.bind(transport);
      transport.send = (to, bytes, ...rest) => {
        const bare = decodeBare(bytes);
        const rewrite = (message) => encodeBare({ ...bare, bytes: writeModelMessage(message) });
        for (const each of bare ? filter(readModelMessage(bare.bytes)).map(rewrite) : [bytes]) send(to, each, ...rest);
      };
      return createPeer({ ...options, transport });
    },
  });

test("a source that stays linked but falls silent is passed over", async () => {
  const { room, until, host, isTheModel } = await roomWith(1_000_000);
  host.leave();
  let given = 0;
  joinThrough(room, (message) => (given++ < 100 ? [message] : []));
  room.join();
  const joiner = room.join({ scene: null });
  until(() => has(joiner), 10_000);
  expect([given > 100, isTheModel(joiner.scene)]).toEqual([true, true]);
});

test("a route that drops the end of each burst, with no queue, is asked for less", async () => {
  const { room, until, host } = await roomWith(2_000_000, transatlantic);
  host.leave();
  let [inBurst, dropped] = [0, 0];
  joinThrough(room, (message) => {
    inBurst = message.type === "piece" ? inBurst + 1 : 0;
    if (inBurst <= 2) return [message];
    dropped++;
    return [];
  });
  const joiner = room.join({ scene: null });
  until(() => has(joiner), 60_000);
  expect(dropped).toBeLessThan((0.25 * 2_000_000) / PIECE_BYTES);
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
