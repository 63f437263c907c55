import { describe, expect, test } from "vitest";
import { startBot } from "../../assembly/bots/bot.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { distance } from "../../peer/math.ts";
import {
  avatarOf,
  expectAgreement,
  holdersOf,
  liftBeam,
  linkTo,
  noticesOf,
  partition,
  positionOf,
  put,
  roomOf,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";

const routeTo = (from, to) => linkTo(from, to)?.route;

describe("coming and going", () => {
  test("someone who joins in the middle of a carry sees it, and does not disturb it", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = liftBeam(room, a, b);
    const late = room.join({ scene: null, clockOffsetMs: 1e6 });
    sweep(
      room,
      [
        [a, "left", [5, 1, 10]],
        [b, "left", [6.5, 1, 10]],
      ],
      5_000,
      () => expect(holdersOf(a, beam)).toHaveLength(2),
    );
    expect(holdersOf(late, beam)).toEqual([a.id, b.id]);
    expect(distance(positionOf(late, beam), positionOf(a, beam))).toBeLessThan(0.03);
  });

  test("sixteen who join at the same instant all see each other, once", async () => {
    const room = await openSimulation({ scene: "archway", network: "poor" });
    const peers = Array.from({ length: 16 }, (_, index) => room.join(index === 0 ? {} : { scene: null }));
    room.until(() => peers.every(({ scene }) => scene), 5_000);
    expectAgreement(room, peers);
    for (const peer of peers) {
      const seen = [peer.id, ...peer.view().avatars.map(({ id }) => id)];
      expect(seen.sort()).toEqual(peers.map(({ id }) => id).sort());
    }
  });

  test.each(["transatlantic", "poor"])(
    "a holder who dies on %s drops it within 4 s, and the avatar goes",
    async (network) => {
      const {
        room,
        peers: [a, ...others],
      } = await roomOf(3, { network });
      take(a, "right", "tool");
      sweep(room, [[a, "right", [5, 1.4, 5]]], 3_000);
      room.crash(a);
      room.advance(4_000);
      for (const peer of others) {
        expect(holdersOf(peer, "tool")).toEqual([]);
        expect(positionOf(peer, "tool")[1]).toBeLessThan(0.2);
        expect(avatarOf(peer, a)).toBeUndefined();
      }
    },
  );

  test("someone away shows so, lets go after ten seconds, stays, and resumes", async () => {
    const { room, a, b } = await roomOf(2);
    const notices = noticesOf(a);
    take(a, "right", "tool");
    a.setAway(true);
    room.advance(9_900);
    expect(avatarOf(b, a).away).toBe(true);
    expect(holdersOf(b, "tool")).toEqual([a.id]);
    room.advance(300);
    expect(holdersOf(b, "tool")).toEqual([]);
    expect(notices).toMatchObject([{ hand: "right", type: "away" }]);
    room.advance(120_000);
    a.setAway(false);
    take(a, "right", "tool");
    room.advance(500);
    expect(avatarOf(b, a).away).toBe(false);
    expect(holdersOf(b, "tool")).toEqual([a.id]);
  });

  test("a duplicated tab is a second person, and a keeper is nobody", async () => {
    const {
      room,
      peers: [witness],
    } = await roomOf(1);
    room.join({ person: "tab" });
    room.advance(1_000);
    room.join({ person: "tab" });
    const keeper = room.join({ invisible: true });
    room.advance(1_000);
    expect(witness.view().avatars).toHaveLength(2);
    expect(witness.status().links).toContainEqual(expect.objectContaining({ peer: keeper.id, invisible: true }));
  });
});

describe("broken networks", () => {
  test.each([5_000, 40_000, 600_000])(
    "after an outage of %i ms everyone is back, with all the work",
    async (outageMs) => {
      const { room, a, b } = await roomOf(2);
      room.setLink(a, b, "down");
      const plank = take(a, "left", "plank-stack");
      room.advance(outageMs);
      expect(b.view().avatars).toEqual([]);
      room.setLink(a, b, "transatlantic");
      expectAgreement(room, [a, b]);
      expect(holdersOf(b, plank)).toEqual([a.id]);
      expect([a, b].map((peer) => peer.view().avatars.length)).toEqual([1, 1]);
    },
  );

  test("both sides of a partition keep building, and their work merges (W3)", { tags: ["long"] }, async () => {
    const { room, peers } = await roomOf(4);
    const sides = [peers.slice(0, 2), peers.slice(2)];
    partition(room, ...sides);
    const bots = peers.map(startBot);
    until(room, () => peers.every((peer) => peer.view().progress.done >= 5), 100_000);
    partition(room, ...sides, "transatlantic");
    until(room, () => peers.every((peer) => peer.view().progress.done === 8), 100_000);
    for (const bot of bots) bot.stop();
    expectAgreement(room, peers);
    expect(peers[0].view().entities.filter(({ kind }) => kind === "post")).toHaveLength(4);
  });

  test.each(["from the start", "in mid-carry"])(
    "two whose link is cut %s carry together through a third",
    async (when) => {
      const room = await openSimulation({ scene: "archway", network: "transatlantic" });
      const [a, b, third] = [room.join(), room.join(), room.join()];
      if (when === "from the start") room.setLink(a, b, "down");
      room.advance(3_000);
      const beam = liftBeam(room, a, b);
      room.setLink(a, b, "down");
      watch(room, 12_000, () => expect(holdersOf(a, beam)).toHaveLength(2));
      sweep(
        room,
        [
          [a, "left", [5, 1, 9]],
          [b, "left", [6.5, 1, 9]],
        ],
        4_000,
      );

      expect(holdersOf(b, beam)).toHaveLength(2);
      expect(distance(avatarOf(a, b).left.position, b.body.left.position)).toBeLessThan(0.03);
      expect(distance(positionOf(a, beam), positionOf(b, beam))).toBeLessThan(0.03);
      expect([routeTo(a, b), routeTo(a, third)]).toEqual(["relayed", "direct"]);
      room.setLink(a, b, "transatlantic");
      until(room, () => routeTo(a, b) === "direct" && routeTo(b, a) === "direct", 2_000);
    },
  );

  test("a link that works only one way is relayed the other", async () => {
    const { room, a, b } = await roomOf(3);
    room.setOneWay(a, b, "down");
    room.advance(2_500);
    put(a, "right", [3, 1, 3]);
    room.advance(300);
    expect(distance(avatarOf(b, a).right.position, [3, 1, 3])).toBeLessThan(0.005);
  });
});
