import { describe, expect, test } from "vitest";
import { distance } from "../../peer/math.ts";
import {
  build,
  entityOf,
  expectAgreement,
  holdersOf,
  insert,
  liftBeam,
  placeOf,
  positionOf,
  put,
  ROUGH,
  roomOf,
  seat,
  sweep,
  take,
  UP_TO_THE_BEAM,
  watch,
  work,
} from "../support/moves.ts";

describe.each([1, 2, 3])("under delay, loss and reordering (seed %i)", (seed) => {
  test("carrying: opposed pulls give the mean, and letting go at once leaves the beam on the ground", async () => {
    const { room, peers, a, b } = await roomOf(3, { network: ROUGH, seed });
    const beam = liftBeam(room, a, b);
    sweep(
      room,
      [
        [a, "left", [4.6, 1, 5]],
        [b, "left", [6.7, 1, 5]],
      ],
      500,
    );
    room.advance(1_000);
    for (const peer of peers) {
      expect(holdersOf(peer, beam)).toHaveLength(2);
      expect(distance(positionOf(peer, beam), [5.65, 1, 5])).toBeLessThan(0.005);
    }

    a.release("left");
    b.release("left");
    expectAgreement(room, peers);
    for (const peer of peers) {
      expect(entityOf(peer, beam)).toEqual(entityOf(a, beam));
      expect(holdersOf(peer, beam)).toEqual([]);
      for (const [, height] of entityOf(peer, beam).grips) expect(height).toBeLessThan(0.07);
    }
  });

  test("fixing: one holds the beam, one drills, and a third puts in the screw", async () => {
    const { room, peers } = await roomOf(3, { network: ROUGH, seed });
    const [holder, driller, third] = peers;
    const parts = build(room, holder, driller, UP_TO_THE_BEAM);
    const beam = seat(room, holder, third, "beam");
    const [point] = placeOf(driller, "beam").points;

    expect(work(driller, "drill", point)).toEqual({ ok: true, entity: beam });
    room.advance(600);
    const screw = insert(room, third, point);
    for (const peer of peers) expect(entityOf(peer, screw)).toMatchObject({ stuckIn: beam, holders: [], fixed: false });
    expect(work(driller, "screwdriver", point)).toEqual({ ok: true, entity: screw });
    expectAgreement(room, peers);
    for (const peer of peers) {
      expect(entityOf(peer, beam)).toMatchObject({ fixed: true, holders: [] });
      expect(peer.view().fasteners).toContainEqual({ id: screw, part: beam, driven: true, onto: parts[4] });
      const holes = peer.view().holes.filter(({ part }) => part === beam);
      expect(holes.map(({ pose }) => distance(pose.position, point.pose.position) < 0.001)).toEqual([true]);
    }
  });

  test("passing: the tool never touches the ground, jumps, or is in two hands", async () => {
    const { room, peers } = await roomOf(3, { network: ROUGH, seed });
    take(peers[0], "right", "tool");
    put(peers[0], "right", [5, 1.2, 5]);
    room.advance(1_500);
    const shown = peers.map((peer) => positionOf(peer, "tool"));
    const check = () => {
      for (const [index, peer] of peers.entries()) {
        const { pose, holders } = entityOf(peer, "tool");
        expect(holders).toHaveLength(1);
        expect(pose.position[1]).toBeGreaterThan(1);
        expect(distance(pose.position, shown[index])).toBeLessThan(0.06);
        shown[index] = pose.position;
      }
    };
    for (let pass = 1; pass <= 9; pass++) {
      const [giver, taker] = [peers[(pass - 1) % 3], peers[pass % 3]];
      const [x, y, z] = positionOf(taker, "tool");
      put(taker, "right", [x + 0.1, y, z]);
      watch(room, 200, check);
      expect(taker.grab("right").ok).toBe(true);
      // The giver opens their hand on seeing the other's close, as people do.
      watch(room, 300, check);
      giver.release("right");
      sweep(room, [[taker, "right", [x + 0.5, y, z]]], 800, check);
      watch(room, 400, check);
      for (const peer of peers) expect(holdersOf(peer, "tool")).toEqual([taker.id]);
    }
  });
});
