import { describe, expect, test } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { distance } from "../../peer/math.ts";
import { atTheCube, lift } from "../support/forces.ts";
import { avatarOf, expectAgreement, holdersOf, positionOf, put, roomOf, sweep, take, watch } from "../support/moves.ts";

const errorOf = (viewer, peer) =>
  distance(avatarOf(viewer, peer)?.right.position ?? [99, 0, 0], peer.body.right.position);
const timeOf = (peer) => peer.view().elapsedMs;

function chatOf(peer) {
  const lines = [];
  peer.on("chat", ({ text }) => lines.push(text));
  return lines;
}

/** Everyone's right hand goes along at 1 m/s, so that a clock which is out shows as a hand which is. */
function walk(room, peers, ms, eachFrame = () => {}) {
  watch(room, ms, () => {
    for (const peer of peers) put(peer, "right", [(room.now / 1000) % 5_000, 1, 0]);
    eachFrame();
  });
}

describe("R4: either end may sleep or forget", () => {
  const cases = [300, 2_000, 5_000, 70_000, 3_600_000].flatMap((ms) =>
    ["direct", "forwarded"].map((route) => [ms, route]),
  );

  test.each(cases)("after a sleep of %i ms on a %s link, all is as it was within 5 s", async (sleepMs, route) => {
    // The timekeeper sleeps in one of the two turns.
    for (const turn of sleepMs > 100_000 ? [0] : [0, 1]) {
      const room = await openSimulation({ scene: "archway", network: { delayMs: 45, jitterMs: 5 } });
      const peers = [room.join(), room.join()];
      const [sleeper, awake] = turn ? peers.toReversed() : peers;
      room.setDirect(sleeper, awake, route === "direct");
      room.advance(3_000);
      const plank = take(sleeper, "left", "plank-stack");
      const heard = peers.map(chatOf);
      room.advance(1_000);
      sleeper.say("before");
      const began = { nowMs: room.now, timeMs: timeOf(awake) };
      room.suspend(sleeper, sleepMs);
      room.advance(sleepMs - 100);
      take(awake, "left", "tool");
      awake.point("left");
      awake.say("meanwhile");
      room.advance(100);
      sleeper.point("right");
      sleeper.say("awake");

      walk(room, peers, 4_500);
      walk(room, peers, 500, () =>
        expect(Math.max(errorOf(sleeper, awake), errorOf(awake, sleeper))).toBeLessThan(0.03),
      );
      expect([avatarOf(sleeper, awake).pointing, avatarOf(awake, sleeper).pointing]).toEqual(["left", "right"]);
      expect(heard.map((lines) => lines.toSorted())).toEqual(peers.map(() => ["awake", "before", "meanwhile"]));
      expect([holdersOf(awake, plank), holdersOf(sleeper, "tool")]).toEqual([[sleeper.id], [awake.id]]);
      expect(Math.abs(timeOf(sleeper) - timeOf(awake))).toBeLessThan(15);
      expect(Math.abs(timeOf(awake) - began.timeMs - (room.now - began.nowMs))).toBeLessThan(400);
      expect(sleeper.status().links).toMatchObject([{ route }]);
      expect(peers.map((peer) => peer.status().dropped)).toEqual([{}, {}]);
    }
  });

  test("the clocks' offset is right again within a second of a short sleep", async () => {
    const { room, peers, a, b } = await roomOf(2);
    room.suspend(a, 2_500);
    room.advance(2_500);
    walk(room, peers, 1_000);
    walk(room, peers, 2_000, () => expect(Math.max(errorOf(a, b), errorOf(b, a))).toBeLessThan(0.03));
  });

  test("one who hears nobody for minutes forgets them, is not forgotten, and finds them again", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    for (const other of [b, c]) room.setOneWay(other, a, "down");
    walk(room, peers, 1_000);
    room.advance(150_000);
    for (const other of [b, c]) room.setOneWay(other, a, "transatlantic");
    walk(room, peers, 4_000);
    expect(Math.max(errorOf(a, b), errorOf(a, c), errorOf(b, a), errorOf(c, a))).toBeLessThan(0.05);
  });

  test("one who slept alone meets someone who came meanwhile, within 5 s", async () => {
    const { room, a } = await roomOf(1);
    room.suspend(a, 70_000);
    room.advance(60_000);
    const b = room.join();
    room.advance(10_000);
    walk(room, [a, b], 5_000);
    expect(Math.max(errorOf(a, b), errorOf(b, a))).toBeLessThan(0.05);
  });

  test("two lift the cube after one has slept", async () => {
    const { room, peers, a } = await atTheCube();
    room.suspend(a, 70_000);
    room.advance(75_000);
    const before = positionOf(a, "cube")[1];
    lift(room, peers);
    room.advance(500);
    for (const peer of peers) expect(positionOf(peer, "cube")[1]).toBeGreaterThan(before + 0.1);
  });
});

describe("S5: the team's time", () => {
  const random = seededRandom("delays");
  test.each([
    ["one direction is 100 ms slower", 3, (from, to) => (from === 0 && to === 1 ? 145 : 45)],
    ["one direction is far slower than the way round", 3, (from, to) => (from === 1 && to === 2 ? 400 : 2)],
    ["every direction differs", 6, () => 10 + 150 * random()],
  ])("keeps real time while records are written, though %s", async (_what, count, delayOf) => {
    const { room, peers } = await roomOf(count);
    for (const [from, a] of peers.entries()) {
      for (const [to, b] of peers.entries())
        if (a !== b) room.setOneWay(a, b, { delayMs: delayOf(from, to), jitterMs: 2 });
    }
    take(peers[0], "left", "plank-stack");
    room.advance(20_000);
    const before = peers.map(timeOf);
    for (let turn = 0; turn < 30; turn++) {
      take(peers[turn % count], "right", "tool");
      room.advance(1_000);
    }
    for (const [index, peer] of peers.entries())
      expect(Math.abs(timeOf(peer) - before[index] - 30_000)).toBeLessThan(30);
  });

  test("never goes back, and hardly slips, as people come, sleep and go", async () => {
    const { room, a } = await roomOf(1);
    take(a, "left", "plank-stack");
    sweep(room, [[a, "left", [3, 1, 3]]], 10_000);
    const began = room.now - timeOf(a);
    let last = 0;
    const check = () => {
      expect(timeOf(a)).toBeGreaterThanOrEqual(last);
      last = timeOf(a);
    };
    for (let visit = 0; visit < 6; visit++) {
      const guest = room.join({ scene: null, clockOffsetMs: 1e6 * visit });
      watch(room, 2_000, check);
      room.suspend(guest, 6_000);
      watch(room, 9_000, check);
      expectAgreement(room, [a, guest]);
      guest.leave();
    }
    expect(Math.abs(room.now - timeOf(a) - began)).toBeLessThan(150);
  });
});
