import { expect, test } from "vitest";
import * as Y from "yjs";
import { createPeer } from "../../assembly/peer.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { limits } from "../../peer/limits.ts";
import { readRoomFile, roomFileOf } from "../../peer/log/room-file.ts";
import { splitTime, timeAsUpdate } from "../../peer/log/saved-time.ts";
import { atTheCube, CUBE_HEIGHT, pressTo } from "../support/forces.ts";
import { roomOf, SETTLE_MS, take } from "../support/moves.ts";

const timeOf = (peer) => peer.view().elapsedMs;
const opened = async (saved) => (await openSimulation({ scene: "gazebo", seed: 5 })).join({ saved });
const documentIn = (file) => splitTime(readRoomFile(file)).rest;

/** A peer alone in the archway, with the updates that a browser would store. */
async function storing() {
  const room = await openSimulation({ scene: "archway" });
  const updates = [];
  const peer = room.join({ create: (options) => createPeer({ ...options, onUpdate: (each) => updates.push(each) }) });
  return { room, peer, updates };
}

function startTheTime(room, peer) {
  take(peer, "left", "plank-stack");
  peer.release("left");
  room.advance(SETTLE_MS);
}

test("S5: a saved room goes on from the time at which it was saved, and an older copy does not set that back", async () => {
  const { room, a } = await roomOf(1);
  startTheTime(room, a);
  const older = a.save();
  room.advance(196_000);
  const next = await openSimulation({ scene: "archway", seed: 5 });
  const [first, second] = [next.join({ saved: a.save() }), next.join({ saved: older })];
  expect(timeOf(first)).toBeCloseTo(timeOf(a), -1);
  next.advance(2_000);
  for (const peer of [first, second]) expect(timeOf(peer)).toBeCloseTo(timeOf(a) + 2_000, -2);
});

test("storage has the time to within a few seconds after a crash, and exactly after leaving", async () => {
  const { room, peer, updates } = await storing();
  room.advance(10_000);
  expect(updates).toHaveLength(1);
  startTheTime(room, peer);
  room.advance(60_000);
  expect(timeOf(peer) - timeOf(await opened(roomFileOf(updates)))).toSatisfy((ms) => ms > -1 && ms < 3_100);
  peer.leave();
  expect(timeOf(await opened(roomFileOf(updates.toReversed())))).toBeCloseTo(timeOf(peer), -1);
});

test("a challenge's time is kept while nothing in it moves", async () => {
  const { room, a, peers } = await atTheCube();
  pressTo(room, peers, 0.02, CUBE_HEIGHT, 300);
  pressTo(room, peers, 0.02, CUBE_HEIGHT + 0.1, 500);
  pressTo(room, peers, -0.7, CUBE_HEIGHT, 300);
  room.advance(20_000);
  expect(timeOf(a)).toBeGreaterThan(20_000);
  const next = await openSimulation({ scene: "cube", seed: 5 });
  const opener = next.join({ saved: a.save() });
  next.advance(1_000);
  expect(timeOf(opener)).toBeCloseTo(timeOf(a) + 1_000, -1);
});

test("W6: keeping the time writes no record and sends nothing", async () => {
  const { room, peer } = await storing();
  const other = room.join();
  startTheTime(room, peer);
  const [saved, { reliable }] = [peer.save(), room.traffic(peer)];
  room.advance(30_000);
  expect(documentIn(peer.save())).toEqual(documentIn(saved));
  expect(room.traffic(peer).reliable).toEqual(reliable);
  expect(timeOf(other)).toBeCloseTo(timeOf(peer), -1);
});

test("W6: a room does not grow as it is opened, saved and merged again and again", async () => {
  const { room, a } = await roomOf(1);
  startTheTime(room, a);
  room.advance(20_000);
  const files = [a.save()];
  for (let visit = 0; visit < 20; visit++) {
    const next = await openSimulation({ scene: "archway" });
    const visitor = next.join({ saved: files.at(-1) });
    next.advance(1_000);
    files.push(roomFileOf([...files, visitor.save()].map(readRoomFile)));
  }
  expect(files.map(({ length }) => length)).toEqual(files.map(() => files[0].length));
  expect(timeOf(await opened(files.at(-1)))).toBeCloseTo(timeOf(a) + 20_000, -2);
});

test("a file whose time is past the limit opens at its latest record", async () => {
  const { room, a } = await roomOf(1);
  startTheTime(room, a);
  const late = timeAsUpdate({ roomMs: limits.roomMs, challengeMs: 0 });
  // The run's length is the last number but one, and its lowest seven bits come first.
  const tooLate = late.with(-7, late.at(-7) + 1);
  expect([...Y.parseUpdateMeta(tooLate).to.values()]).toEqual([limits.roomMs + 1]);
  expect(timeOf(await opened(roomFileOf([documentIn(a.save()), tooLate])))).toBeLessThan(SETTLE_MS);
});
