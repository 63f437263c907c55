import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { builtInScene } from "../../lab/scene-file.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { add, distance, lowestPoint } from "../../peer/math.ts";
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
  roomOf,
  SETTLE_MS,
  seat,
  sweep,
  take,
  watch,
  work,
} from "../support/moves.ts";
import { postOffice } from "../support/post-office.ts";

const heightOf = (peer, id) => lowestPoint(entityOf(peer, id).pose, peer.scene.kinds.get(entityOf(peer, id).kind).size);

function drop(peer, source, from) {
  const part = take(peer, "left", source);
  put(peer, "left", from);
  peer.release("left");
  return part;
}

describe("W1: records merge without loss", () => {
  test("what peers make while apart is all there afterwards", async () => {
    const { room, a, b } = await roomOf(2);
    room.setLink(a, b, "down");
    const planks = [a, b, a, b].map((peer, index) => drop(peer, "plank-stack", [6, 1, index]));
    room.setLink(a, b, "poor");
    expectAgreement(room, [a, b]);
    expect(planks[0]).toBe(`${a.id}-1`);
    expect(new Set(planks).size).toBe(4);
    expect(countOf(a, "plank")).toBe(4);
  });

  test("a reloaded tab replaces its old avatar", async () => {
    const {
      room,
      peers: [witness],
    } = await roomOf(1);
    const old = room.join({ name: "Reloader", person: "tab" });
    room.advance(1_000);
    room.crash(old);
    const reloaded = room.join({ name: "Reloader", person: "tab" });
    watch(room, 1_000, () => expect(witness.view().avatars).toHaveLength(1));
    expect(reloaded.id).not.toBe(old.id);
    expect(witness.view().avatars[0].id).toBe(reloaded.id);
  });
});

test("W2: the world does not depend on the order in which records came", async () => {
  const move = fc.record({
    who: fc.nat(2),
    hand: fc.constantFrom("left", "right"),
    what: fc.constantFrom(
      "tool",
      "tool",
      "plank-stack",
      "plank",
      "beam-stack",
      "beam",
      "release",
      "attach",
      "hear",
      "wait",
    ),
    other: fc.nat(2),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(move, { minLength: 30, maxLength: 60 }), fc.gen(), async (moves, generate) => {
      const office = await postOffice(5);
      const writers = office.peers.slice(0, 3);
      for (const { who, hand, what, other } of moves) {
        const peer = writers[who];
        const target = entityOf(peer, what);
        if (what === "release") peer.release(hand);
        else if (what === "attach") peer.changeAttachment(hand);
        else if (what === "hear") office.deliverRecords(writers[other], peer);
        else if (what === "wait") office.advance(400);
        else if (target) {
          put(peer, hand, target.grips[other % target.grips.length]);
          peer.grab(hand);
        }
      }
      const updates = writers.flatMap(office.updatesOf);
      const [inOrder, shuffled] = office.peers.slice(3);
      for (const update of updates) Y.applyUpdate(office.docOf(inOrder), update);
      for (const update of generate(fc.shuffledSubarray, updates, { minLength: updates.length })) {
        Y.applyUpdate(office.docOf(shuffled), update);
      }
      expect(inOrder.view().entities.length).toBeGreaterThan(8);
      expect(shuffled.digest()).toBe(inOrder.digest());
    }),
    { seed: 1, numRuns: 25 },
  );
});

describe("W3: conflicts", () => {
  test("two parts in one place: one wins, the other is put down nearby, and what was built on it stays", async () => {
    const { room, peers } = await roomOf(4);
    const [a, b, c, d] = peers;
    build(room, a, b, ["foot-1"]);
    partition(room, [a, b], [c, d]);
    const [winner] = build(room, a, b, ["post-1"]);
    const [loser, joiner] = build(room, c, d, ["post-1", "joiner-1"]);
    partition(room, [a, b], [c, d], "poor");
    room.advance(4_000);
    expectAgreement(room, peers);

    expect(placeOf(d, "post-1")).toMatchObject({ state: "done", part: winner });
    expect(placeOf(a, "joiner-1")).toMatchObject({ state: "done", part: joiner });
    expect(entityOf(a, loser)).toMatchObject({ fixed: false, holders: [] });
    expect(heightOf(a, loser)).toBeLessThan(0.01);
    expect(distance(positionOf(a, loser), positionOf(a, winner))).toBeLessThan(3);
    expect(a.view().fasteners.filter(({ part }) => part === loser)).toMatchObject([{ driven: false }]);
    expect([countOf(a, "post"), countOf(a, "screw")]).toEqual([2, 3]);
  });

  test("one part in two places: the earlier stands, and nothing is left hanging over the other", async () => {
    const { room, peers } = await roomOf(4);
    const [a, b, c, d] = peers;
    const foot = drop(a, "foot-stack", [5, 0.3, 5]);
    room.advance(SETTLE_MS);
    partition(room, [a, b], [c, d]);
    seat(room, a, b, "foot-1", foot);
    seat(room, c, d, "foot-2", foot);
    const [post] = build(room, c, d, ["post-2"]);
    partition(room, [a, b], [c, d], "transatlantic");
    room.advance(2_000);
    expectAgreement(room, peers);
    expect(placeOf(d, "foot-1").part).toBe(foot);
    expect(heightOf(a, post)).toBeLessThan(0.01);

    build(room, a, b, ["foot-2"]);
    expect(placeOf(c, "post-2").state).toBe("open");
  });

  test("two screws in one hole: one stays, and the other falls", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    build(room, a, b, ["foot-1"]);
    seat(room, a, b, "post-1");
    const [point] = placeOf(b, "post-1").points;
    work(b, "drill", point);
    room.advance(500);
    const screws = [b, c].map((peer) => take(peer, "left", "screw-stack"));
    for (const peer of [b, c]) put(peer, "left", point.pose.position);
    room.advance(2_000);
    expectAgreement(room, peers);
    const stuck = screws.filter((screw) => entityOf(a, screw).stuckIn);
    expect(stuck).toHaveLength(1);
    expect(
      heightOf(
        a,
        screws.find((screw) => screw !== stuck[0]),
      ),
    ).toBeLessThan(0.03);
  });

  test("a fastening beats a concurrent release, and stands though its author loses the tool", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    build(room, a, b, ["foot-1"]);
    const post = seat(room, a, b, "post-1");
    partition(room, [b], [a, c]);
    take(c, "right", "tool");
    a.release("left");
    room.advance(100);
    fasten(room, b, placeOf(b, "post-1").points[0]);
    partition(room, [b], [a, c], "transatlantic");
    expectAgreement(room, peers);
    expect(holdersOf(b, "tool")).toEqual([c.id]);
    expect(entityOf(a, post)).toMatchObject({ fixed: true, place: "post-1" });
    expect(positionOf(a, post)).toEqual(placeOf(a, "post-1").pose.position);
  });

  test("of two parts seated at once, the other stays in its holder's hand", async () => {
    const { room, peers, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    const joiners = peers.map((peer) => take(peer, "left", "joiner-stack"));
    for (const peer of peers) put(peer, "left", placeOf(a, "joiner-1").pose.position);
    expectAgreement(room, peers);
    expect(joiners.filter((joiner) => entityOf(a, joiner).place)).toHaveLength(1);
    expect(joiners.map((joiner) => holdersOf(b, joiner))).toEqual([[a.id], [b.id]]);
  });
});

describe("W4: a room holds its own scene", () => {
  test("an invitation starts nothing, and is all that a joiner needs", async () => {
    const room = await openSimulation({ scene: "archway" });
    const invited = room.join({ scene: null });
    room.advance(5_000);
    expect(invited.scene).toBeUndefined();
    expect(invited.grab("left")).toEqual({ ok: false, reason: "the room's scene has not arrived yet" });
    const starter = room.join();
    expectAgreement(room, [invited, starter]);
    expect(invited.scene.name).toBe("archway");
  });

  test.each([
    ["archway", "gazebo"],
    ["gazebo", "archway"],
  ])("%s, with more built in it, wins over %s", async (built, bare) => {
    const { room, a } = await roomOf(1, { scene: built });
    const b = room.join({ scene: builtInScene(bare) });
    room.setLink(a, b, "down");
    build(room, a, a, ["foot-1"]);
    take(b, "right", "plank-stack");
    room.setLink(a, b, "lan");
    expectAgreement(room, [a, b]);
    expect(b.scene.name).toBe(built);
    expect(b.view().progress.done).toBe(1);
    take(b, "right", "tool");
  });
});

describe("W5: falls", () => {
  test("are played on every peer without being streamed, and end on one pose", async () => {
    const { room, a, b } = await roomOf(2);
    take(a, "right", "tool");
    put(a, "right", [5, 2, 5]);
    room.advance(1_000);
    a.release("right");
    const sent = room.traffic(a).reliable;
    room.advance(400);
    for (const peer of [a, b]) expect(positionOf(peer, "tool")[1]).toBeCloseTo(2 - (9.81 * 0.4 ** 2) / 2, 1);
    room.advance(SETTLE_MS);
    expect(room.traffic(a).reliable).toEqual(sent);
    expect(entityOf(b, "tool").pose).toEqual(entityOf(a, "tool").pose);
    expect(heightOf(b, "tool")).toBeLessThan(0.005);
  });

  test("a throw carries, and a teleport throws nothing", async () => {
    const { room, a } = await roomOf(1);
    const thrown = take(a, "right", "foot-stack");
    put(a, "right", [5, 1.5, 5]);
    sweep(room, [[a, "right", [6, 1.5, 5]]], 320);
    a.release("right");
    const dropped = drop(a, "foot-stack", [5, 1.5, 8]);
    room.advance(SETTLE_MS);
    expect(positionOf(a, thrown)[0]).toBeGreaterThan(7.3);
    expect(positionOf(a, dropped)[0]).toBeCloseTo(5, 1);
  });

  test("what lay on a part falls when that part is taken", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    const pile = [0.4, 0.8, 1.2].map((height) => {
      const foot = drop(a, "foot-stack", [5, height, 5]);
      room.advance(SETTLE_MS);
      return foot;
    });
    expect(heightOf(b, pile[2])).toBeCloseTo(0.72, 1);
    take(b, "left", pile[0]);
    put(b, "left", [8, 1, 8]);
    expectAgreement(room, peers);
    expect(heightOf(c, pile[1])).toBeCloseTo(0, 1);
    expect(heightOf(c, pile[2])).toBeCloseTo(0.36, 1);
  });

  test("a thing caught as it falls stays in the hand", async () => {
    const { room, a, b } = await roomOf(2);
    drop(a, "tool", [5, 4, 5]);
    room.advance(650);
    take(b, "right", "tool");
    expectAgreement(room, [a, b]);
    expect(distance(positionOf(a, "tool"), b.body.right.position)).toBeLessThan(0.005);
  });
});

describe("W6: the document grows with things, not with time", () => {
  test("passing the tool a thousand times leaves it small, and whole for a late joiner", {
    tags: ["long"],
  }, async () => {
    const { room, peers, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    insert(room, a, { fastener: "nail", pose: { position: [5, 1, 5] } });
    b.release("right");
    const sizes = Array.from({ length: 10 }, () => {
      for (let pass = 0; pass < 100; pass++) {
        take(peers[pass % 2], "right", "tool");
        room.advance(500);
      }
      return a.save().length;
    });
    expect(Math.max(...sizes)).toBeLessThan(1.5 * sizes[0]);
    const late = room.join({ scene: null });
    expectAgreement(room, [a, b, late]);
    expect(late.view().progress.done).toBe(2);

    // The highest turn survived the trims, or this take would lose to it.
    take(late, "right", "tool");
    expectAgreement(room, [a, b, late]);
    expect(holdersOf(a, "tool")).toEqual([late.id]);
  });

  test("motion never enters it", async () => {
    const { room, a } = await roomOf(2);
    const before = a.save();
    sweep(room, [[a, "right", add(a.body.right.position, [9, 0, 0])]], 10_000);
    expect(a.save()).toEqual(before);
  });
});
