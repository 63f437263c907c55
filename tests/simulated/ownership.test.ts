import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { openSimulation } from "../../lab/simulate.ts";
import { CausalGate } from "../../peer/log/gate.ts";
import { add, distance } from "../../peer/math.ts";
import {
  build,
  entityOf,
  expectAgreement,
  holdersOf,
  liftBeam,
  noticesOf,
  partition,
  placeOf,
  positionOf,
  put,
  roomOf,
  seat,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";
import { postOffice } from "../support/post-office.ts";

describe("O1: causal order", () => {
  test("a record waits for all that its author had enacted", async () => {
    const office = await postOffice(3);
    const [a, b, c] = office.peers;
    const plank = take(a, "left", "plank-stack");
    office.deliverRecords(a, b);
    take(b, "right", "tool");

    office.deliverRecords(b, c);
    expect(holdersOf(c, "tool")).toEqual([]);
    office.deliverRecords(a, c);
    expect(holdersOf(c, "tool")).toEqual([b.id]);
    expect(holdersOf(c, plank)).toEqual([a.id]);
  });

  test("a release that overtakes its take is not lost", async () => {
    const office = await postOffice(3);
    const [a, b, c] = office.peers;
    take(a, "right", "tool");
    office.deliverRecords(a, b);
    office.advance(3_200);
    expect(holdersOf(b, "tool")).toEqual([]);

    office.deliverRecords(b, c);
    office.deliverRecords(a, c);
    expect(holdersOf(c, "tool")).toEqual([]);
    expect(c.digest()).toBe(b.digest());
  });

  test("a deletion in Yjs never un-enacts a record", async () => {
    const office = await postOffice(2);
    const [a, b] = office.peers;
    take(a, "right", "tool");
    office.deliverRecords(a, b);
    const log = office.docOf(a).getArray(`log-${a.id}`);
    log.delete(0, log.length);
    office.deliverRecords(a, b);
    expect(office.docOf(b).getArray(`log-${a.id}`).length).toBe(0);
    expect(holdersOf(b, "tool")).toEqual([a.id]);
  });

  test("two snapshots that each depend on the other pass together", () => {
    const gate = new CausalGate();
    gate.offer("a", { seq: 20, deps: { b: 15 }, kind: "snapshot", records: [{ seq: 7, id: "a-7" }] });
    expect(gate.admit()).toEqual([]);
    gate.offer("b", { seq: 30, deps: { a: 12 }, kind: "snapshot", records: [{ seq: 9, id: "b-9" }] });
    expect(
      gate
        .admit()
        .flatMap(({ records }) => records)
        .map(({ id }) => id),
    ).toEqual(["a-7", "b-9"]);
  });
});

describe("O2: who holds a grip", () => {
  const races = [1, 2, 3, 4, 5].flatMap((seed) => [
    [seed, "first"],
    [seed, "second"],
  ]);
  test.each(races)(
    "the earlier of two grabs 30 ms apart wins, with clocks 5 s apart (seed %i, %s joiner early)",
    async (seed, who) => {
      const room = await openSimulation({ scene: "gazebo", network: "transatlantic", seed });
      const first = room.join();
      // Both their own clocks and their times in the room differ by 5 s.
      room.advance(5_000);
      const second = room.join({ clockOffsetMs: 5_000 });
      const witness = room.join({ clockOffsetMs: -5_000 });
      room.advance(1_500);
      const [early, late] = who === "first" ? [first, second] : [second, first];

      take(early, "right", "tool");
      room.advance(30);
      take(late, "right", "tool");
      expect(holdersOf(late, "tool")).toEqual([late.id]);
      expectAgreement(room, [first, second, witness]);
      expect(holdersOf(witness, "tool")).toEqual([early.id]);
    },
  );

  test("a take is refused for 250 ms after seeing another, and is then just the next turn", async () => {
    const { room, a, b } = await roomOf(2);
    const notices = noticesOf(a);
    take(a, "right", "tool");
    put(b, "right", entityOf(b, "tool").grips[0]);
    until(room, () => holdersOf(b, "tool").length > 0);
    room.advance(240);
    expect(b.grab("right")).toEqual({ ok: false, reason: "someone else got there first" });
    room.advance(20);
    expect(b.grab("right")).toEqual({ ok: true, entity: "tool" });
    expectAgreement(room, [a, b]);
    expect(holdersOf(a, "tool")).toEqual([b.id]);
    expect(notices).toMatchObject([{ hand: "right", type: "taken" }]);
  });

  test("the release of a take that lost drops nothing", async () => {
    const { room, a, b } = await roomOf(2, { network: { delayMs: 100 } });
    take(a, "right", "tool");
    room.advance(30);
    take(b, "right", "tool");
    room.advance(30);
    expect(b.release("right").ok).toBe(true);
    expectAgreement(room, [a, b]);
    expect(holdersOf(b, "tool")).toEqual([a.id]);
  });
});

describe("O3: a grab shows at once", () => {
  test("with no network at all", async () => {
    const { room, a, b } = await roomOf(2);
    room.setLink(a, b, "down");
    const plank = take(a, "right", "plank-stack");
    const start = positionOf(a, plank);
    put(a, "right", add(a.body.right.position, [0, 0.5, 0]));
    expect(holdersOf(a, plank)).toEqual([a.id]);
    expect(distance(positionOf(a, plank), add(start, [0, 0.5, 0]))).toBeLessThan(0.001);
  });

  test("and the loser of a race sees the tool glide to the winner", async () => {
    const {
      room,
      peers: [winner, loser],
    } = await roomOf(2);
    const start = positionOf(winner, "tool");
    take(winner, "right", "tool");
    put(winner, "right", add(start, [-0.4, 0.2, 0]));
    room.advance(30);
    take(loser, "right", "tool");
    put(loser, "right", add(start, [0.4, 0.2, 0]));
    let shown = positionOf(loser, "tool");
    watch(room, 1_000, () => {
      expect(distance(positionOf(loser, "tool"), shown)).toBeLessThan(0.05);
      shown = positionOf(loser, "tool");
    });
    expect(distance(shown, winner.body.right.position)).toBeLessThan(0.005);
  });
});

describe("O4: records are repeated in datagrams", () => {
  test("so loss costs frames, not a retransmission", async () => {
    const { room, a, b } = await roomOf(2, { network: { delayMs: 45, loss: 0.3 } });
    const delays = Array.from({ length: 200 }, (_, turn) => {
      if (turn % 2 === 0) take(a, "right", "tool");
      else a.release("right");
      const delay = until(room, () => holdersOf(b, "tool").length === holdersOf(a, "tool").length);
      room.advance(700);
      return delay;
    });
    expect(delays.filter((delay) => delay > 50).length).toBeGreaterThan(5);
    expect(Math.max(...delays)).toBeLessThan(45 + 5 * 16);
  });

  test("with the records of others that they depend on, which then outlive their author", async () => {
    const office = await postOffice(3);
    const [a, b, c] = office.peers;
    for (const from of office.peers) for (const to of office.peers) office.deliverRecords(from, to);
    const plank = take(a, "left", "plank-stack");
    for (const bytes of office.datagrams(a, b)) office.deliverDatagram(a, b, bytes);
    take(b, "right", "tool");
    office.advance(32);
    office.deliverDatagram(b, c, office.datagrams(b, c).at(-1));

    expect(holdersOf(c, plank)).toEqual([a.id]);
    expect(holdersOf(c, "tool")).toEqual([b.id]);
    expect(Y.getState(office.docOf(c).store, office.docOf(a).clientID)).toBe(3);
  });

  test("until they are acknowledged", async () => {
    const { room, a } = await roomOf(2);
    take(a, "right", "tool");
    room.advance(500);
    const before = room.traffic(a).datagrams;
    room.advance(1_000);
    const after = room.traffic(a).datagrams;
    expect((after.bytes - before.bytes) / (after.count - before.count)).toBeLessThan(90);
  });
});

describe("O5: lapses", () => {
  test("what a silent peer held falls after 3 s", async () => {
    const { room, a, b, c } = await roomOf(3);
    take(a, "right", "tool");
    sweep(room, [[a, "right", [5, 1.4, 5]]], 3_000);
    room.crash(a);
    const waited = until(room, () => holdersOf(b, "tool").length === 0);
    expect(waited).toBeGreaterThan(2_900);
    expect(waited).toBeLessThan(3_300);
    expectAgreement(room, [b, c]);
    expect(positionOf(c, "tool")[1]).toBeLessThan(0.15);
  });

  test("word relayed by a third peer counts", async () => {
    const { room, a, b } = await roomOf(3);
    take(a, "right", "tool");
    room.advance(500);
    room.setLink(a, b, "down");
    watch(room, 8_000, () => expect(holdersOf(b, "tool")).toEqual([a.id]));
  });

  test("a peer that was cut off cannot make two carriers drop their beam", async () => {
    const { room, a, b, c } = await roomOf(3);
    const beam = liftBeam(room, a, b);
    partition(room, [c], [a, b]);
    room.advance(6_000);
    expect(holdersOf(c, beam)).toEqual([]);
    partition(room, [c], [a, b], "transatlantic");
    watch(room, 2_000, () => {
      expect(holdersOf(a, beam)).toContain(a.id);
      expect(positionOf(a, beam)[1]).toBeGreaterThan(0.8);
    });
    expectAgreement(room, [a, b, c]);
    expect(holdersOf(c, beam).sort()).toEqual([a.id, b.id].sort());
  });

  test("nor make a holder lose a seating", async () => {
    const { room, a, b, c } = await roomOf(3);
    build(room, a, b, ["foot-1"]);
    const post = seat(room, a, b, "post-1");
    partition(room, [c], [a, b]);
    room.advance(6_000);
    partition(room, [c], [a, b], "transatlantic");
    expectAgreement(room, [a, b, c]);
    expect(placeOf(c, "post-1")).toMatchObject({ state: "seated", part: post });
  });
});
