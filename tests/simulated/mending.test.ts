import { describe, expect, test } from "vitest";
import { distance } from "../../peer/math.ts";
import { faultsAtRest } from "../support/at-rest.ts";
import {
  build,
  countOf,
  entityOf,
  expectAgreement,
  fasten,
  holdersOf,
  insert,
  partition,
  placeOf,
  positionOf,
  put,
  ROUGH,
  roomOf,
  seat,
  take,
  UP_TO_THE_BEAM,
  work,
} from "../support/moves.ts";

function takeOut(peer, place, index = 0) {
  peer.isReversed = true;
  return work(peer, "drill", placeOf(peer, place).points[index]);
}

function dropAt(room, peer, source, position) {
  const id = take(peer, "left", source);
  put(peer, "left", position);
  room.advance(700);
  peer.release("left");
  room.advance(2_000);
  return id;
}

describe("taking a fastener out", () => {
  test("drops the screw and then the part, which can be fastened again in its old hole", async () => {
    const { room, peers, a, b } = await roomOf(2, { network: ROUGH });
    const [, post] = build(room, a, b, ["foot-1", "post-1"]);
    expect(takeOut(b, "post-1").ok).toBe(true);
    expect(b.isReversed).toBe(false);
    b.release("right");
    expectAgreement(room, peers);
    expect(placeOf(a, "post-1").state).toBe("open");
    expect(a.view().fasteners).toEqual([]);
    expect(faultsAtRest(a)).toEqual([]);

    seat(room, a, b, "post-1", post);
    expect(a.view().holes).toHaveLength(1);
    fasten(room, b, placeOf(b, "post-1").points[0]);
    expectAgreement(room, peers);
    expect(placeOf(a, "post-1").state).toBe("done");
  });

  test("drops the screw where its part now lies, and not where it was put in", async () => {
    const { room, peers, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    const joiner = seat(room, a, b, "joiner-1");
    const [point] = placeOf(b, "joiner-1").points;
    work(b, "drill", point);
    const screw = insert(room, b, point);
    put(a, "left", [8, 0.3, 8]);
    room.advance(1_500);
    a.release("left");
    room.advance(2_000);

    b.isReversed = true;
    expect(work(b, "drill", entityOf(b, screw))).toEqual({ ok: true, entity: screw });
    expectAgreement(room, peers);
    expect(distance(positionOf(a, screw), positionOf(a, joiner))).toBeLessThan(0.5);
  });

  test("is refused while something stands on the part, and leaves a part that has another", async () => {
    const { room, peers, a, b } = await roomOf(2);
    build(room, a, b, [...UP_TO_THE_BEAM, "beam"]);
    expect(takeOut(b, "post-1")).toEqual({ ok: false, reason: "take off the joiner first" });
    expect(b.isReversed).toBe(true);
    expect(takeOut(b, "beam").ok).toBe(true);
    expectAgreement(room, peers);
    expect(placeOf(a, "beam")).toMatchObject({ state: "fixed", points: [{ next: "insert" }, { next: "done" }] });
  });

  test("W3: brings down what was built on the part meanwhile, and loses nothing", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    build(room, a, b, ["foot-1", "post-1"]);
    partition(room, [a, b], [c]);
    expect(takeOut(c, "post-1").ok).toBe(true);
    const [joiner] = build(room, a, b, ["joiner-1"]);
    for (const peer of [b, c]) peer.release("right");
    partition(room, [a, b], [c], "lan");
    room.advance(3_000);
    expectAgreement(room, peers);
    expect(entityOf(c, joiner).fixed).toBe(false);
    expect(countOf(c, "screw")).toBe(2);
    expect(faultsAtRest(c)).toEqual([]);
  });
});

describe("putting back", () => {
  test("a stray part returns to its stack for everyone, and is the next one taken", async () => {
    const { room, peers, a, b } = await roomOf(2, { network: ROUGH });
    const plank = dropAt(room, a, "plank-stack", [40, 1, 40]);
    expect(b.putBack(plank).ok).toBe(true);
    expectAgreement(room, peers);
    expect(distance(entityOf(a, plank).grips[0], entityOf(a, "plank-stack").grips[0])).toBeLessThan(0.001);
    expect(faultsAtRest(a)).toEqual([]);
    expect(take(a, "left", "plank-stack")).toBe(plank);
  });

  test("loses to someone who takes the part at the same moment, and is refused for what is held or built in", async () => {
    const { room, peers, a, b } = await roomOf(2);
    const [foot] = build(room, a, b, ["foot-1"]);
    const plank = dropAt(room, a, "plank-stack", [6, 1, 6]);
    take(a, "left", plank);
    expect(b.putBack(plank).ok).toBe(true);
    expectAgreement(room, peers);
    expect(holdersOf(b, plank)).toEqual([a.id]);
    expect(b.putBack(plank)).toEqual({ ok: false, reason: "someone is holding that plank" });
    expect(b.putBack(foot)).toEqual({ ok: false, reason: "that foot is built in" });
    expect(b.putBack("nothing")).toEqual({ ok: false, reason: "there is no such part" });
  });
});

test("the tool is recalled from anywhere, but not from someone's hand", async () => {
  const { room, peers, a, b } = await roomOf(2);
  dropAt(room, a, "tool", [60, 1, -60]);
  expect(b.recallTool("right").ok).toBe(true);
  expectAgreement(room, peers);
  expect(distance(positionOf(a, "tool"), b.body.right.position)).toBeLessThan(0.2);
  expect(a.recallTool("right")).toEqual({ ok: false, reason: "someone is holding the tool: take it from their hand" });
  expect(b.recallTool("left")).toEqual({ ok: false, reason: "you have the tool" });
});

test("the team's time runs from the first part to the last fastening, and is the same for all", async () => {
  const { room, a, b } = await roomOf(2);
  room.advance(30_000);
  expect(a.view().elapsedMs).toBe(0);
  const beganMs = room.now;
  build(room, a, b, [...UP_TO_THE_BEAM, "beam", "plank"]);
  // Each fastening in `build` is followed by a wait of 600 ms.
  const tookMs = room.now - 600 - beganMs;
  room.advance(20_000);
  const latecomer = room.join({ saved: a.save() });
  expect(Math.abs(a.view().elapsedMs - tookMs)).toBeLessThan(100);
  for (const peer of [b, latecomer]) expect(peer.view().elapsedMs).toBe(a.view().elapsedMs);
});
