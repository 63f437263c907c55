import { describe, expect, test } from "vitest";
import { simulate } from "../../lab/simulate.ts";
import { INPUT_INTERVALS } from "../../modules/simulation/input-exchange.ts";
import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { apart, atTheCube, CUBE_HEIGHT, lift, onFace, pressTo, timesToMove } from "../support/forces.ts";
import { positionOf, put, sweep, watch } from "../support/moves.ts";

const STEADY = { delayMs: 80 };
const push = (peer) => put(peer, "right", onFace(-1, 0.03));

/** An input that is made just after a datagram has gone waits for the next frame, which is no policy's doing. */
function awaitPause(room, peer) {
  for (let sent = -1; sent !== room.traffic(peer).datagrams.count; room.advance(INPUT_INTERVALS.newMs))
    sent = room.traffic(peer).datagrams.count;
}

/** A sudden shove from each side in turn, which ends somewhere that depends on when each was applied. */
function tussle(room, a, b) {
  put(a, "right", onFace(-1, 0.05));
  room.advance(40);
  put(b, "right", onFace(1, 0.02));
  room.advance(60);
  put(a, "right", onFace(-1, -0.3));
  put(b, "right", onFace(1, -0.3));
}

async function afterTussle(timing, network = STEADY) {
  const { room, a, b } = await atTheCube({ timing, network });
  tussle(room, a, b);
  return { room, a, b };
}

test("immediate: inputs apply as they arrive, and the difference that this makes is never repaired", async () => {
  const pushed = await atTheCube({ timing: "immediate", network: STEADY });
  awaitPause(pushed.room, pushed.a);
  push(pushed.a);
  const [own, theirs] = timesToMove(pushed.room, pushed.peers);
  expect(theirs - own).toBeCloseTo(80, -1);

  const { room, a, b } = await afterTussle("immediate");
  room.advance(20_000);
  expect(apart(a, b)).toBeGreaterThan(0.01);
  for (const peer of [a, b]) expect(peer.status().run).toMatchObject({ rollbacks: 0, corrections: 0 });
});

test("lockstep: nothing moves while someone's input is missing, and nothing ever needs repair", async () => {
  const { room, a, b, peers } = await atTheCube({ timing: "lockstep", network: STEADY });
  room.setOneWay(b, a, "down");
  room.advance(200);
  push(a);
  expect(timesToMove(room, [a], 600)).toEqual([Number.POSITIVE_INFINITY]);
  room.setOneWay(b, a, STEADY);
  expect(timesToMove(room, [a])[0]).toBeLessThan(200);
  tussle(room, a, b);
  room.advance(3_000);
  expect(apart(a, b)).toBe(0);
  for (const peer of peers) expect(peer.status().run).toMatchObject({ rollbacks: 0, corrections: 0 });
});

describe("bucket", () => {
  test("pushes made at different times in one interval take effect together, after the playout delay", async () => {
    const showsAtMs = new Set();
    for (let waitMs = 0; waitMs < 80; waitMs += 10) {
      const { room, a } = await atTheCube({ timing: "bucket", network: "lan" });
      room.advance(waitMs);
      push(a);
      const [ms] = timesToMove(room, [a]);
      expect(ms).toBeGreaterThan(80);
      showsAtMs.add(waitMs + ms);
    }
    const [first, ...later] = [...showsAtMs];
    expect(later).toEqual(later.length === 1 ? [first + 40] : [first + 40, first + 80]);
  });

  test("a hand whose buckets are missing goes on as it was going", async () => {
    const { room, a, b } = await atTheCube({ timing: "bucket", network: "lan" });
    put(b, "right", onFace(1, -1));
    sweep(room, [[a, "right", onFace(-1, 0.15)]], 608);
    room.setOneWay(a, b, "down");
    room.advance(400);
    // The hand in fact stopped where it was.
    expect(positionOf(b, "cube")[0] - positionOf(a, "cube")[0]).toBeGreaterThan(0.01);
  });
});

test.each([30, 120])("local-lag: a push waits for a latency of %i ms, and shows on both at once", async (delayMs) => {
  const { room, a, peers } = await atTheCube({ timing: "local-lag", network: { delayMs } });
  awaitPause(room, a);
  push(a);
  const [own, theirs] = timesToMove(room, peers);
  expect(Math.abs(own - theirs)).toBeLessThanOrEqual(5);
  expect(Math.abs(a.status().run.responseMs - delayMs)).toBeLessThan(20);
  expect(own).toBeGreaterThan(delayMs);
});

test("time-warp: a push applies at once, and a late one is replayed at its own step", async () => {
  const { room, a, b } = await afterTussle("time-warp");
  expect(a.status().run.responseMs).toBeLessThan(2);
  expect(apart(a, b)).toBeGreaterThan(0.005);
  room.advance(120);
  expect(apart(a, b)).toBeLessThan(0.002);
  room.advance(2_000);
  const inStep = await afterTussle("lockstep");
  inStep.room.advance(2_000);
  expect(positionOf(a, "cube")).toEqual(positionOf(inStep.a, "cube"));
  for (const peer of [a, b]) {
    expect(peer.status().run.rollbacks).toBeGreaterThan(0);
    expect(peer.status().run.corrections).toBe(0);
  }
});

test("trailing-state: a late input is not replayed until the delayed copy finds the difference", async () => {
  const { room, a, b } = await afterTussle("trailing-state");
  room.advance(120);
  expect(apart(a, b)).toBeGreaterThan(0.005);
  expect(b.status().run.rollbacks).toBe(0);
  room.advance(1_000);
  expect(apart(a, b)).toBeLessThan(0.001);
  expect(b.status().run.rollbacks).toBeGreaterThan(0);
  expect(b.status().run.corrections).toBe(0);
});

describe("the default, a short lag with time warp", () => {
  test("shows one's own push within 30 ms, and later than time warp alone", async () => {
    const times = [];
    for (const timing of [undefined, "time-warp"]) {
      const { room, a } = await atTheCube({ timing });
      push(a);
      times.push(...timesToMove(room, [a]));
    }
    expect(times[0]).toBeLessThanOrEqual(30);
    expect(times[0]).toBeGreaterThan(times[1]);
  });

  test.each([0.008, 0.05])("keeps two cubes within 1 cm at p95 and 1 mm at rest, with a loss of %f", async (loss) => {
    const { room, a, b, peers } = await atTheCube({ network: { delayMs: 45, jitterMs: 5, loss } });
    const gaps = [];
    const look = () => gaps.push(apart(a, b));
    lift(room, peers, 1.4, look);
    watch(room, 3_000, (ms) => {
      put(a, "right", onFace(-1, 0.03 + 0.02 * Math.sin(ms / 130), 1.4 + 0.1 * Math.sin(ms / 200)));
      put(b, "right", onFace(1, 0.03 + 0.01 * Math.sin(ms / 90), 1.4 + 0.07 * Math.sin(ms / 200)));
      look();
    });
    expect(positionOf(a, "cube")[1]).toBeGreaterThan(1.1);
    pressTo(room, peers, -0.2, 1.4, 200, look);
    watch(room, 1_000, look);
    expect(gaps.sort((x, y) => x - y)[Math.floor(0.95 * gaps.length)]).toBeLessThan(0.01);
    expect(positionOf(a, "cube")[1]).toBeCloseTo(CUBE_HEIGHT);
    expect(apart(a, b)).toBeLessThan(0.001);
  });
});

test.each(TIMING_NAMES.filter((name) => name !== "immediate"))(
  "%s: lost datagrams leave no lasting difference",
  async (timing) => {
    const { room, a, b } = await afterTussle(timing, { delayMs: 100, jitterMs: 40, loss: 0.3, duplication: 0.1 });
    room.advance(8_000);
    expect(Math.abs(positionOf(a, "cube")[0])).toBeGreaterThan(0.001);
    expect(apart(a, b)).toBeLessThan(0.001);
    expect(a.digest()).toBe(b.digest());
  },
);

test("a room keeps its policy for whoever joins, and an unknown one is refused by name", async () => {
  const { room } = await atTheCube({ timing: "bucket" });
  const invited = room.join({ scene: null });
  room.advance(1_000);
  expect(invited.scene.challenge.timing).toBe("bucket");
  await expect(simulate({ scene: "cube", timing: "soon" })).rejects.toThrow(/unknown timing "soon": choose .*lockstep/);
});
