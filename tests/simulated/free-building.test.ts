import { describe, expect, test } from "vitest";
import { startBot } from "../../assembly/bots/bot.ts";
import { readRecording } from "../../assembly/recording/recording.ts";
import { add, distance, lowestPoint, relativeTo, UNTURNED } from "../../peer/math.ts";
import { faultsAtRest } from "../support/at-rest.ts";
import {
  build,
  entityOf,
  expectAgreement,
  holdersOf,
  noticesOf,
  partition,
  placeOf,
  positionOf,
  put,
  refusal,
  roomOf,
  sweep,
  take,
  until,
} from "../support/moves.ts";
import { cross, hold, joinsOf, lay, nail, offer, toolAt } from "../support/yard.ts";

/** The top of two planks that cross at the origin, and of two battens. */
const ON_PLANKS = [0.05, 0.08, 0.05];
const ON_BATTENS = [0, 0.1, 0];

const yard = (count = 2) => roomOf(count, { scene: "yard" });

const offsetOf = (peer, [a, b]) => relativeTo(entityOf(peer, a).pose, entityOf(peer, b).pose).position;
const heightOf = (peer, ids) =>
  Math.min(
    ...ids.map((id) => entityOf(peer, id)).map(({ pose, kind }) => lowestPoint(pose, peer.scene.kinds.get(kind).size)),
  );

function expectSound(room, peers) {
  for (const peer of peers) for (const hand of ["left", "right"]) peer.release(hand);
  room.advance(2_000);
  expectAgreement(room, peers);
  expect(peers.flatMap(faultsAtRest)).toEqual([]);
}

function takeOutAt(peer, fastener) {
  peer.isReversed = true;
  return toolAt(peer, "hammer", positionOf(peer, fastener));
}

describe("free building", () => {
  test("one person screws a part to the one that it lies on, and each step out of order is refused", async () => {
    const { room, peers, a, b } = await yard();
    const [lower, upper] = cross(room, a);
    expect(toolAt(a, "drill", [0, 1, 0])).toEqual(refusal("bring the tip to a wooden part"));
    expect(toolAt(a, "screwdriver", ON_PLANKS)).toEqual(
      refusal("put a screw or nail in first, or change to the drill"),
    );
    const screw = offer(a, "screw", ON_PLANKS);
    expect(a.use("left")).toEqual(refusal("drill a hole first"));
    expect(toolAt(a, "drill", ON_PLANKS)).toEqual({ ok: true, entity: upper });
    expect(toolAt(a, "drill", ON_PLANKS)).toEqual(refusal("there is a hole here already"));
    until(room, () => entityOf(b, screw)?.stuckIn === upper);
    expect(toolAt(a, "hammer", ON_PLANKS)).toEqual(refusal("change to the screwdriver"));
    expect(toolAt(a, "screwdriver", ON_PLANKS).ok).toBe(true);
    expect(toolAt(a, "screwdriver", ON_PLANKS)).toEqual(refusal("this screw is already driven"));

    offer(a, "nail", [0, 0.08, 0.6]);
    expect(a.use("left").ok).toBe(true);
    expect(toolAt(a, "hammer", [0, 0.08, 0.6]).reason).toContain("there is no wood behind this nail");
    expectSound(room, peers);
    expect(joinsOf(b)).toEqual([{ id: screw, part: upper, onto: lower, driven: true, isFree: true, bears: true }]);
    expect(a.putBack(upper)).toEqual(refusal("that plank is fastened to another part"));
  });

  test("joined parts are carried by either, fall as one, and part where they are", async () => {
    const { room, peers, a, b } = await yard();
    const pair = cross(room, a, "batten");
    const fastener = nail(room, a, ON_BATTENS);
    const offset = offsetOf(a, pair);
    for (const [index, part] of pair.entries()) {
      expect(take(b, "left", part, 1)).toBe(part);
      const expectRigid = () => expect(distance(offsetOf(a, pair), offset)).toBeLessThan(0.002);
      sweep(room, [[b, "left", [index, 1.2, 1 - 2 * index]]], 1_000, expectRigid);
      room.advance(500);
      expect(heightOf(a, pair)).toBeGreaterThan(1);
      b.release("left");
      sweep(room, [], 2_500, expectRigid);
      expect(heightOf(a, pair)).toBeLessThan(0.01);
    }
    const before = pair.map((id) => positionOf(a, id));
    expect(takeOutAt(a, fastener).ok).toBe(true);
    expectSound(room, peers);
    for (const [index, id] of pair.entries()) {
      expect(entityOf(b, id).whole).toBeUndefined();
      expect(distance(positionOf(b, id), before[index])).toBeLessThan(0.1);
    }
    expect(distance(positionOf(b, fastener), before[1])).toBeLessThan(0.5);
  });

  test("two light parts become too heavy for one, and a helper takes the other end", async () => {
    const { room, a, b } = await yard();
    const pair = cross(room, a);
    nail(room, a, ON_PLANKS);
    expect(entityOf(b, pair[0]).whole.massKg).toBe(16);
    take(a, "left", pair[0], 1);
    sweep(room, [[a, "left", [-0.7, 0.9, 0]]], 1_000);
    expect(heightOf(a, pair)).toBeLessThan(0.01);
    startBot(b);
    until(room, () => heightOf(a, pair) > 0.5, 20_000);
    sweep(room, [[a, "left", [-2.2, 0.9, 0]]], 4_000);
    expect(entityOf(a, pair[1]).whole.carriers).toHaveLength(2);
    expect(positionOf(b, pair[1])[0]).toBeLessThan(-1);
    a.release("left");
    until(room, () => entityOf(a, pair[1]).whole.carriers.length === 0);
  });

  test("a part held against a post takes a second person, and is then fixed, with what is joined to it", async () => {
    const { room, peers, a, b } = await yard();
    const notices = noticesOf(b);
    const block = hold(room, b, "block", [0.6, 2.08, -2.6]);
    const top = [0.6, 2.16, -2.6];
    expect(toolAt(b, "drill", top)).toEqual(refusal("needs a second person"));
    room.advance(600);
    const fastener = nail(room, a, top);
    expect(notices.at(-1)).toMatchObject({ type: "fixed", text: "the block is fixed" });
    const batten = lay(room, a, "batten", [0.6, 2.19, -2.51]);
    nail(room, a, [0.6, 2.21, -2.51]);
    expect(joinsOf(b).map(({ onto }) => onto)).toEqual(["prop-4", block]);
    put(b, "left", entityOf(b, batten).grips[1]);
    expect(b.grab("left")).toEqual(refusal("that batten is fixed in place"));
    expect(takeOutAt(a, fastener)).toEqual({ ok: true, entity: fastener });
    expectSound(room, peers);
    expect(entityOf(b, batten)).toMatchObject({ fixed: false, whole: { massKg: 7 } });
  });

  test("a part can be nailed to one that the plan has fixed, and comes down with it", async () => {
    const { room, peers, a, b } = await roomOf(2);
    const [, post] = build(room, a, b, ["foot-1", "post-1"]);
    const top = add(placeOf(a, "post-1").pose.position, [0, 1.05, 0]);
    const plank = hold(room, a, "plank", add(top, [0, 0.016, 0]));
    nail(room, b, add(top, [0, 0.031, 0]));
    expect(entityOf(a, plank).fixed).toBe(true);
    expect(a.view().progress.done).toBe(2);
    b.isReversed = true;
    expect(toolAt(b, "hammer", placeOf(b, "post-1").points[0].pose.position, UNTURNED).ok).toBe(true);
    room.advance(3_000);
    expectSound(room, peers);
    expect(entityOf(a, plank).whole.id).toBe(entityOf(a, post).whole.id);
  });

  test("a saved room and a recording both have it", async () => {
    const { room, a, b } = await yard();
    const pieces = [];
    const recorder = b.record((bytes) => pieces.push(bytes));
    const pair = cross(room, a, "batten");
    nail(room, a, ON_BATTENS);
    take(a, "left", pair[1], 1);
    sweep(room, [[a, "left", [1, 1, 1]]], 1_000);
    expectSound(room, [a, b]);
    recorder.stop();
    const recording = readRecording(Buffer.concat(pieces));
    const replayed = recording.viewAt(recording.durationMs);
    expect(replayed.fasteners).toEqual(b.view().fasteners);
    for (const id of pair)
      expect(distance(replayed.entities.find((each) => each.id === id).pose.position, positionOf(b, id))).toBeLessThan(
        0.005,
      );
    expect(room.join({ saved: a.save() }).digest()).toBe(a.digest());
  });

  test("W6: carrying joined parts about does not grow the document", async () => {
    const { room, a } = await yard(1);
    const pair = cross(room, a, "batten");
    nail(room, a, ON_BATTENS);
    const sizes = Array.from({ length: 240 }, (_, round) => {
      take(a, "left", pair[round % 2], 1);
      a.release("left");
      room.advance(200);
      return a.save().length;
    });
    expect(Math.max(...sizes.slice(120))).toBeLessThan(1.2 * Math.max(...sizes.slice(0, 120)));
  });
});

describe("W7: across a partition", () => {
  test("two who fasten the same parts in different ways converge, with no cycle and nothing lost", async () => {
    const { room, peers, a, b } = await yard();
    const [first, second] = cross(room, a, "batten");
    const third = lay(room, a, "batten", [1.5, 0.03, 1]);
    const move = (peer, part, to) => {
      expect(take(peer, "left", part)).toBe(part);
      put(peer, "left", to);
      room.advance(600);
      peer.release("left");
      room.advance(1_200);
    };
    partition(room, [a], [b]);
    const fasteners = [nail(room, a, ON_BATTENS)];
    move(a, third, [0, 0.13, 0.12]);
    fasteners.push(nail(room, a, add(positionOf(a, third), [0, 0.025, 0])));
    move(b, second, [1.5, 0.08, 1]);
    fasteners.push(nail(room, b, [1.5, 0.1, 1]));
    move(b, first, [1.5, 0.13, 1.1]);
    fasteners.push(nail(room, b, add(positionOf(b, first), [0, 0.025, 0])));
    const offset = offsetOf(a, [first, third]);
    expect(distance(offsetOf(b, [first, third]), offset)).toBeGreaterThan(0.1);

    partition(room, [a], [b], "transatlantic");
    room.advance(3_000);
    expectSound(room, peers);
    for (const peer of peers) {
      const bears = fasteners.map((id) => joinsOf(peer).find((join) => join.id === id).bears);
      expect(bears).toEqual([true, true, false, false]);
      expect(entityOf(peer, second).whole.massKg).toBe(6);
      expect(distance(offsetOf(peer, [first, third]), offset)).toBeLessThan(0.002);
    }
  });

  test("a fastening beats a take, even a later one", async () => {
    const { room, peers, a, b } = await yard();
    const pair = cross(room, a, "batten");
    partition(room, [a], [b]);
    nail(room, a, ON_BATTENS);
    take(b, "left", pair[1], 1);
    sweep(room, [[b, "left", [2, 1, 2]]], 500);
    partition(room, [a], [b], "transatlantic");
    expectAgreement(room, peers);
    expect(holdersOf(b, pair[1])).toEqual([]);
    expect(distance(positionOf(b, pair[1]), [0, 0.075, 0])).toBeLessThan(0.05);
  });

  test("two nails in one spot both stay in, and the second holds when the first is out", async () => {
    const { room, peers, a, b } = await yard();
    const pair = cross(room, a);
    partition(room, [a], [b]);
    const fasteners = [nail(room, a, ON_PLANKS), nail(room, b, ON_PLANKS)];
    partition(room, [a], [b], "transatlantic");
    expectSound(room, peers);
    expect(joinsOf(b).map(({ id }) => id)).toEqual(fasteners);
    expect(takeOutAt(a, fasteners[0]).ok).toBe(true);
    expectSound(room, peers);
    expect(joinsOf(b)).toMatchObject([{ bears: true }]);
    expect(entityOf(b, pair[0]).whole.massKg).toBe(16);
  });
});
