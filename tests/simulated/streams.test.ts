import { describe, expect, test } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { add, distance, mix } from "../../peer/math.ts";
import { decodeFrame } from "../../peer/pose/frame-coding.ts";
import { RoomClock } from "../../peer/session/room-clock.ts";
import { decodeDatagram, PROTOCOL_VERSION } from "../../peer/wire/datagram.ts";
import {
  entityOf,
  expectAgreement,
  holdersOf,
  liftBeam,
  noticesOf,
  positionOf,
  put,
  roomOf,
  sweep,
  take,
  watch,
} from "../support/moves.ts";
import { postOffice } from "../support/post-office.ts";

const shownHand = (peer) => peer.view().avatars[0].right.position;
const timesIn = (office, peer) =>
  office
    .docOf(peer)
    .getArray(`log-${peer.id}`)
    .map(({ at }) => at);

async function acquainted() {
  const office = await postOffice(2);
  const [a, b] = office.peers;
  const exchange = () => {
    office.deliverPoses(a, b);
    office.deliverPoses(b, a);
  };
  office.advance(500, exchange);
  return { office, a, b, exchange };
}

describe("S1: datagrams", () => {
  test("carry a version, a number, a sample time and the latest ownership event", async () => {
    const office = await postOffice(2);
    const [a, b] = office.peers;
    const nextDatagram = () => {
      office.datagrams(a, b);
      office.advance(48);
      return office.datagrams(a, b)[0];
    };
    const frameIn = (bytes) => decodeFrame(decodeDatagram(bytes).frame, () => undefined);
    take(a, "right", "tool");
    const first = nextDatagram();
    take(a, "left", "plank-stack");
    const second = nextDatagram();
    expect(first[0]).toBe(PROTOCOL_VERSION);
    expect(frameIn(first)).toMatchObject({ seq: 1, event: 1, sentMs: 48, sample: { atMs: 48 } });
    expect(frameIn(second)).toMatchObject({ seq: 2, event: 3, sentMs: 96, sample: { atMs: 48 } });
  });

  test("a sample older than the newest is dropped", async () => {
    const { office, a, b } = await acquainted();
    put(a, "right", [1, 1, 1]);
    office.advance(100);
    const older = office.datagrams(a, b);
    put(a, "right", [2, 1, 2]);
    office.advance(100, () => office.deliverPoses(a, b));
    for (const bytes of older) office.deliverDatagram(a, b, bytes);
    office.advance(100);
    expect(distance(shownHand(b), [2, 1, 2])).toBeLessThan(0.002);
  });
});

describe("S2: an object follows only samples between its take and its release", () => {
  test("not those after a release that has yet to arrive", async () => {
    const { office, a, b, exchange } = await acquainted();
    take(a, "right", "tool");
    office.deliverRecords(a, b);
    put(a, "right", [5, 1, 5]);
    office.advance(1_000, exchange);
    a.release("right");
    put(a, "right", [8, 2, 8]);
    office.advance(1_000, exchange);

    expect(distance(shownHand(b), [8, 2, 8])).toBeLessThan(0.002);
    expect(holdersOf(b, "tool")).toEqual([a.id]);
    expect(distance(positionOf(b, "tool"), [5, 1, 5])).toBeLessThan(0.002);
  });

  test("not those from before its take", async () => {
    const { office, a, b, exchange } = await acquainted();
    const start = positionOf(b, "tool");
    put(a, "right", [8, 2, 8]);
    office.advance(500, exchange);
    take(a, "right", "tool");
    office.deliverRecords(a, b);
    office.advance(1_000);

    expect(holdersOf(b, "tool")).toEqual([a.id]);
    expect(distance(positionOf(b, "tool"), start)).toBeLessThan(0.002);
  });
});

describe("S3: a held object's pose is solved, not sent", () => {
  test("carrying adds nothing to the document", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = liftBeam(room, a, b);
    const before = room.traffic(a).reliable;
    sweep(
      room,
      [
        [a, "left", [5, 1.3, 8]],
        [b, "left", [6.5, 1.3, 8]],
      ],
      3_000,
    );
    room.advance(600);
    expect(room.traffic(a).reliable).toEqual(before);
    for (const peer of [a, b]) expect(distance(positionOf(peer, beam), [5.75, 1.3, 8])).toBeLessThan(0.005);
  });

  test("a part keeps its offset from the hand", async () => {
    const { room, a, b } = await roomOf(2);
    put(a, "right", add(entityOf(a, "plank-stack").grips[0], [0, 0.2, 0]));
    const { entity } = a.grab("right");
    put(a, "right", [5, 1.2, 5]);
    room.advance(1_000);
    expect(distance(positionOf(b, entity), [5, 1, 5])).toBeLessThan(0.005);
  });

  test("pulled too far apart, a grip slips", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = liftBeam(room, a, b);
    const notices = [noticesOf(a), noticesOf(b)];
    sweep(room, [[b, "left", [9, 1, 5]]], 2_000);
    expectAgreement(room, [a, b]);
    expect(holdersOf(a, beam).length).toBeLessThan(2);
    expect(notices.flat()).toContainEqual(expect.objectContaining({ type: "slipped" }));
  });
});

describe("S4: prediction", () => {
  test("shows a moving hand where it is now, not where it was", async () => {
    const { room, a, b } = await roomOf(2, { network: { delayMs: 80, jitterMs: 5 } });
    put(a, "right", [0, 1, 0]);
    sweep(room, [[a, "right", [1, 1, 0]]], 1_000);
    // At 1 m/s the newest sample is at least 8 cm behind.
    sweep(room, [[a, "right", [3, 1, 0]]], 2_000, () =>
      expect(distance(shownHand(b), a.body.right.position)).toBeLessThan(0.03),
    );
  });

  test("blends its corrections in", async () => {
    const { room, a, b } = await roomOf(2);
    put(a, "right", [0, 1, 0]);
    sweep(room, [[a, "right", [1, 1, 0]]], 1_000);
    let shown = shownHand(b);
    watch(room, 600, () => {
      expect(distance(shownHand(b), shown)).toBeLessThan(0.035);
      shown = shownHand(b);
    });
    expect(distance(shown, [1, 1, 0])).toBeLessThan(0.002);
  });

  test("stops soon after the data does", async () => {
    const { room, a, b } = await roomOf(2);
    put(a, "right", [0, 1, 0]);
    sweep(room, [[a, "right", [1, 1, 0]]], 1_000);
    room.crash(a);
    room.advance(600);
    const stopped = shownHand(b);
    room.advance(1_000);
    expect(distance(shownHand(b), stopped)).toBeLessThan(0.001);
    expect(distance(stopped, [1, 1, 0])).toBeLessThan(0.3);
  });

  test.each([0.1, 0.5, 20])("shows a jump of %d m as a cut", async (metres) => {
    const { room, a, b } = await roomOf(2);
    const from = a.body.right.position;
    const to = add(from, [metres, 0, 0]);
    put(a, "right", to);
    watch(room, 500, () => expect(distance(shownHand(b), mix(from, to, 0.5))).toBeCloseTo(metres / 2, 2));
    expect(distance(shownHand(b), to)).toBeLessThan(0.002);
  });
});

describe("S5: the room clock", () => {
  test("jumps forward when far behind, slews when near, and never goes back", () => {
    let localMs = 0;
    const clock = new RoomClock(() => localMs);
    const after = (ms) => {
      localMs += ms;
      return clock.now();
    };
    clock.catchUp(3_900, 0);
    // Just after a jump, a quicker datagram makes up what the first fell short by.
    clock.catchUp(4_000, 0);
    expect([after(0), after(2_000)]).toEqual([4_000, 6_000]);
    clock.catchUp(4_100, 0);
    clock.follow(4_100);
    expect([after(0), after(100), after(1_000)]).toEqual([6_000, 6_150, 7_200]);
    clock.follow(4_000);
    expect([after(0), after(100), after(1_000)]).toEqual([7_200, 7_250, 8_200]);
    clock.follow(-1_000);
    clock.raiseTo(10);
    clock.observe(9_300);
    expect([after(1_000), clock.stamp()]).toEqual([9_200, 9_300]);
  });

  test("is agreed from round trips", async () => {
    const { office, a, b, exchange } = await acquainted();
    office.advance(1_000, exchange);
    take(a, "right", "tool");
    take(b, "right", "foot-stack");
    expect(Math.abs(timesIn(office, a)[0] - timesIn(office, b)[0])).toBeLessThan(3);
  });

  test("a jump does not disturb the motion that others see", async () => {
    const {
      room,
      peers: [old],
    } = await roomOf(1);
    room.advance(60_000);
    const [a, b] = [room.join(), room.join()];
    for (const peer of [a, b]) room.setLink(peer, old, "down");
    put(a, "right", [0, 1, 0]);
    sweep(room, [[a, "right", [2, 1, 0]]], 2_000);
    room.setLink(a, old, "transatlantic");
    sweep(room, [[a, "right", [4, 1, 0]]], 2_000, () => {
      const { right } = b.view().avatars.find(({ id }) => id === a.id);
      expect(distance(right.position, a.body.right.position)).toBeLessThan(0.03);
    });
  });

  test("an opened room starts after its latest stamp, so old falls do not replay", async () => {
    const { room, a } = await roomOf(1);
    room.advance(600_000);
    const plank = take(a, "right", "plank-stack");
    put(a, "right", [5, 2, 5]);
    a.release("right");
    room.advance(3_000);
    const opener = (await openSimulation({ scene: "archway" })).join({ saved: a.save() });
    expect(positionOf(opener, plank)).toEqual(positionOf(a, plank));
  });
});
