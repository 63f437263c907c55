import { describe, expect, test } from "vitest";
import { DriftMeter } from "../../lab/measures/drift.ts";
import { EventMeter } from "../../lab/measures/events.ts";
import { HandMeter } from "../../lab/measures/hands.ts";
import { Observer } from "../../lab/measures/observer.ts";
import { SharingMeter } from "../../lab/measures/sharing.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { estimateOf, sayEstimate } from "../../lab/study/summary.ts";
import { UNTURNED } from "../../peer/math.ts";
import { put, sweep, take, watch } from "../support/moves.ts";

// Each case is small enough to work out by hand.

const at = (x) => ({ position: [x, 0, 0], orientation: UNTURNED });
const event = (id, more = {}) => ({ id, author: id[0], type: "hole", ...more });

function meterOf(...peers) {
  const meter = new EventMeter();
  for (const peer of peers) meter.admit(peer);
  return meter;
}

describe("events", () => {
  test("delay runs from the author to each other peer, and what never comes is lost", () => {
    const meter = meterOf("a", "b", "c");
    meter.applied("a", [event("a1")], 100);
    meter.applied("b", [event("a1")], 110);
    meter.applied("c", [event("a1")], 130);
    meter.applied("c", [event("a1")], 900);
    meter.applied("a", [event("a2")], 200);
    meter.applied("b", [event("a2")], 220);
    expect(meter.result()).toMatchObject({
      events: 4,
      lostEvents: 1,
      causalityViolations: 0,
      eventDelayMs: { p50: 20 },
    });
    expect(meter.result().eventDelayMs.p99).toBeCloseTo(30, 0);
  });

  test("an effect that is enacted before its cause is one violation, and beside it is none", () => {
    const meter = meterOf("a", "b", "c", "d");
    meter.applied("a", [event("a1")], 0);
    meter.applied("b", [event("a1"), event("b1"), event("b2")], 1);
    meter.applied("c", [event("b1")], 2);
    meter.applied("c", [event("b2")], 3);
    meter.applied("c", [event("a1")], 4);
    meter.applied("d", [event("b1"), event("a1")], 5);
    expect(meter.result().causalityViolations).toBe(1);
  });

  test("events that knew nothing of each other may come in any order", () => {
    const meter = meterOf("a", "b", "c");
    meter.applied("a", [event("a1")], 0);
    meter.applied("b", [event("b1")], 1);
    for (const id of ["b1", "a1"]) meter.applied("c", [event(id)], 2);
    expect(meter.result().causalityViolations).toBe(0);
  });
});

test("drift is the widest gap between views of what is held, and inconsistency its integral above 5 cm", () => {
  const meter = new DriftMeter();
  const thing = (id, x, holders = []) => ({ id, pose: at(x), holders, fixed: false });
  const views = (gap) => [0, gap / 2, gap].map((x) => [thing("beam", x, [{ peer: "a" }]), thing("nail", 0)]);
  meter.look(views(0.04), 5_000);
  meter.look(views(0.1), 2_000);
  meter.look(views(0.5), 1_000);
  const result = meter.result([
    [thing("beam", 0), thing("nail", 0), thing("foot", 1)],
    [thing("beam", 3), thing("foot", 1)],
  ]);
  expect(result.driftMetres.p50).toBeCloseTo(0.1);
  expect(result.inconsistencyMetreSeconds).toBeCloseTo(0.1 * 2 + 0.5 * 1);
  expect(result.divergence).toEqual({ entities: 2, metres: 3 });
});

test("hand error and age count while a hand moves, and roughness is a ratio of accelerations", () => {
  const meter = new HandMeter();
  // Shown at twice the scale, so its error is the real position and its acceleration is double.
  for (const [x, range] of [
    [0, 1],
    [1, 1],
    [3, 9],
    [4, 9],
    [4, 9],
  ])
    meter.see({ key: "hand", real: [x, 0, 0], shown: [2 * x, 0, 0], range, ageMs: 10 * x }, 16);
  expect(meter.result()).toMatchObject({
    poseAgeMs: { p50: 30 },
    handErrorMetres: { p50: 3 },
    nearHandErrorMetres: { p50: 1 },
    roughness: 2,
  });
});

test("a carry lasts while two hold a loose part, a fix from seating until done, and a pass from reaching to having", () => {
  const meter = new SharingMeter();
  const look = (ms, { beam = [], place, state = "open", tool = "a", hand = 5 }) =>
    meter.look(
      {
        entities: [
          { id: "beam", place, holders: beam.map((peer) => ({ peer })) },
          { id: "tool", attachment: "drill", pose: at(0), holders: [{ peer: tool }] },
        ],
        places: [{ id: "top", state }],
        avatars: [{ id: "b", head: at(hand), right: at(hand) }],
      },
      ms,
    );
  look(1_000, { beam: ["a", "a"] });
  look(3_000, { beam: ["a", "b"] });
  look(2_000, { beam: ["a", "b"], place: "top", state: "seated" });
  look(700, { beam: ["a"], place: "top", state: "seated", hand: 0.5 });
  look(4_000, { place: "top", state: "fixed", tool: "b", hand: 0 });
  look(9_000, { place: "top", state: "done", tool: "b" });
  expect(meter.result).toEqual({
    carry: { count: 1, totalMs: 3_000 },
    fix: { count: 1, totalMs: 6_700 },
    pass: { count: 1, totalMs: 700 },
  });
});

test("on a link of 100 ms, real peers' events and poses are that late, a race is a rollback, and all traffic is counted", async () => {
  const room = await openSimulation({ scene: "archway", network: { delayMs: 100 } });
  const observer = new Observer(() => room.now);
  const a = room.join({ create: observer.create });
  room.advance(333);
  const b = room.join({ create: observer.create, clockOffsetMs: 9_000 });
  room.advance(2_000);
  const sent = () => [a, b].map((peer) => room.trafficByKind(peer));
  const before = sent();
  const look = () => observer.look([a.view(), b.view()]);
  observer.start();
  for (const peer of [a, b]) take(peer, "right", "tool");
  watch(room, 500, look);
  sweep(room, [[a, "left", [9, 1, 9]]], 3_500, () => {
    put(b, "left", [Math.sin(room.now / 100), 1, 0]);
    look();
  });
  observer.stop([a.view(), b.view()]);

  const result = observer.result();
  expect(result).toMatchObject({ events: 2, lostEvents: 0, rollbacks: 1, eventDelayMs: { p50: 100, p99: 100 } });
  expect(result.poseAgeMs.p50).toBeGreaterThan(100);
  expect(result.poseAgeMs.p50).toBeLessThan(200);
  const since = (channel, what) =>
    sent().reduce((sum, now, index) => sum + now[channel][what] - before[index][channel][what], 0);
  const { document, events, poses, upkeep } = result.traffic;
  expect(document).toEqual({ messages: 2, bytes: since("reliable", "bytes") + 2 * 94 });
  expect(events.messages + poses.messages + upkeep.messages).toBe(since("datagrams", "count"));
  expect(poses.messages).toBeGreaterThan(4 * upkeep.messages);
  expect(result.timeline.reduce((sum, { traffic }) => sum + traffic.poses.bytes, 0)).toBe(poses.bytes);
});

test("a confidence interval is Student's", () => {
  // The standard deviation is 2, and t is 4.303 for two degrees of freedom.
  expect(estimateOf([8, 10, 12]).margin).toBeCloseTo((4.303 * 2) / Math.sqrt(3), 2);
  expect([[8, 10, 12], [0.123], [1234.5, 1234.5]].map(estimateOf).map(sayEstimate)).toEqual([
    "10 ± 4.97",
    "0.12",
    "1235",
  ]);
});
