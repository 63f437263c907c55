import { describe, expect, test } from "vitest";
import { startBot, startBotAs } from "../../assembly/bots/bot.ts";
import { add, distance, flat, length, lowestPoint, toWorld } from "../../peer/math.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { faultsAtRest } from "../support/at-rest.ts";
import {
  avatarOf,
  build,
  entityOf,
  expectAgreement,
  holdersOf,
  liftBeam,
  partition,
  placeOf,
  positionOf,
  put,
  roomOf,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";

const archway = builtInScenes.get("archway");
/** Its near face is at z = 6. */
const WALL = { size: [6, 2.5, 0.6], position: [5, 0, 5.7] };
const walled = { ...archway, props: [...archway.props, WALL] };

/** Leaves `peer` holding a foot, which is 30 cm across, at `at`. */
function holdFoot(room, peer, at) {
  const foot = take(peer, "left", "foot-stack");
  put(peer, "left", at);
  room.advance(800);
  return foot;
}

describe("S3: a held part", () => {
  test("stops at a prop for all who watch, slides along it, and yields 30 cm past it", async () => {
    const { room, a, b } = await roomOf(2, { scene: walled });
    const foot = holdFoot(room, a, [5, 1, 7]);
    sweep(room, [[a, "left", [5.5, 1.2, 5.9]]], 2_000);
    room.advance(500);
    for (const peer of [a, b]) expect(distance(positionOf(peer, foot), [5.5, 1.2, 6.15])).toBeLessThan(0.01);
    expect(avatarOf(b, a).left.position[2]).toBeCloseTo(6.15, 1);
    expect(a.body.left.position).toEqual([5.5, 1.2, 5.9]);
    expect(a.view().contacts).toMatchObject([{ hand: "left", isBlocked: true }]);

    sweep(room, [[a, "left", [5.5, 1.2, 5.8]]], 300);
    room.advance(800);
    for (const peer of [a, b]) expect(positionOf(peer, foot)[2]).toBeCloseTo(5.8, 2);
    expect(a.view().contacts).toEqual([]);
  });

  test("stops at the ground, with its hand, and the hand catches up once it lets go", async () => {
    const { room, a, b } = await roomOf(2);
    holdFoot(room, a, [5, 1, 5]);
    sweep(room, [[a, "left", [5, 0, 5]]], 1_000);
    room.advance(500);
    expect(avatarOf(b, a).left.position[1]).toBeCloseTo(0.18, 1);
    a.release("left");
    room.advance(800);
    expect(avatarOf(b, a).left.position[1]).toBeCloseTo(0, 2);
  });

  test("stops at a fixed part, but not on its way into its place", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    const joiner = take(a, "left", "joiner-stack");
    put(a, "left", [-0.9, 1, 1]);
    sweep(room, [[a, "left", [-0.9, 1, 0]]], 1_500);
    room.advance(500);
    expect(positionOf(b, joiner)[2]).toBeCloseTo(0.06 + 0.075, 1);
    sweep(room, [[a, "left", placeOf(a, "joiner-1").pose.position]], 1_500);
    room.advance(500);
    expect(placeOf(b, "joiner-1").state).toBe("seated");
  });

  test.each([0.1, 0.2])(
    "that two carry stops at a wall when both push %f m past it, and neither slips",
    async (past) => {
      const scene = { ...archway, props: [{ ...WALL, position: [5, 0, 6.3] }] };
      const { room, a, b } = await roomOf(2, { scene });
      const beam = liftBeam(room, a, b);
      const z = 5.95 + past;
      sweep(
        room,
        [
          [a, "left", [5, 1, z]],
          [b, "left", [6.5, 1, z]],
        ],
        2_000,
      );
      room.advance(1_000);
      for (const peer of [a, b]) expect(positionOf(peer, beam)[2]).toBeCloseTo(5.95, 1);
      expect(holdersOf(a, beam)).toHaveLength(2);
    },
  );
});

describe("W5: what falls", () => {
  test.each(["foot", "plank", "screw"])("two of a %s, dropped on one spot out of touch, end apart", async (kind) => {
    const { room, a, b } = await roomOf(2);
    partition(room, [a], [b]);
    const ids = [a, b].map((peer) => {
      const id = take(peer, "left", `${kind}-stack`);
      put(peer, "left", [6, 1, 6]);
      return id;
    });
    room.advance(1_000);
    for (const peer of [a, b]) peer.release("left");
    room.advance(3_000);
    expect(positionOf(a, ids[0])).toEqual(positionOf(b, ids[1]));
    partition(room, [a], [b], "transatlantic");
    room.advance(8_000);
    expectAgreement(room, [a, b]);
    expect(faultsAtRest(a)).toEqual([]);
    expect(distance(positionOf(a, ids[0]), positionOf(a, ids[1]))).toBeGreaterThan(0.01);
  });

  test("what is let go inside a prop comes out of it, and what is built over moves aside", async () => {
    const { room, a, b } = await roomOf(2, { scene: walled });
    holdFoot(room, a, [5, 1, 5.7]);
    a.release("left");
    take(a, "left", "joiner-stack");
    put(a, "left", [-0.9, 0.3, 0]);
    room.advance(600);
    a.release("left");
    room.advance(2_000);
    build(room, a, b, ["foot-1"]);
    expectAgreement(room, [a, b]);
    expect(faultsAtRest(b)).toEqual([]);
  });

  test("a throw that outlasts one run of the physics still ends on the ground", async () => {
    const { room, a, b } = await roomOf(2);
    const foot = holdFoot(room, a, [5, 1, 5]);
    sweep(room, [[a, "left", [5, 80, 5]]], 20_000);
    a.release("left");
    room.advance(20_000);
    expect(lowestPoint(entityOf(b, foot).pose, [0.3, 0.36, 0.3])).toBeLessThan(0.01);
  });
});

describe("feet", () => {
  test("slide along a wall, stop at the fence, and can leave a solid that they are in", async () => {
    const { a } = await roomOf(1, { scene: walled });
    const walk = (from, by) => Array.from({ length: 200 }).reduce((feet) => a.obstacles.walk(feet, by), from);
    const slid = walk([4, 0, 7], [0.01, 0, -0.02]);
    expect(slid[0]).toBeCloseTo(6, 1);
    expect(slid[2]).toBeCloseTo(6.2, 1);
    expect(length(walk([0, 0, 8], [0, 0, 0.1]))).toBeLessThan(12);
    expect(walk([5, 0, 5.95], [0, 0, 0.01])[2]).toBeGreaterThan(7.9);
    expect(walk([5, 0, 6.1], [0, 0, -0.01])[2]).toBeGreaterThan(6.09);
  });

  test("find the door of a house, and do not reach through its wall", async () => {
    const { a } = await roomOf(1, { scene: "stretcher" });
    const target = [-4.6, 1, -8];
    const corners = [[-6, 0, -8], ...a.obstacles.route([-6, 0, -8], target, 1.1)];
    expect(distance(corners.at(-1), flat(target))).toBeLessThan(1.11);
    expect(corners.at(-1)[0]).toBeGreaterThan(-4.95);
    for (const [index, corner] of corners.slice(1).entries())
      expect(a.obstacles.castRay(add(corners[index], [0, 1, 0]), add(corner, [0, 1, 0]))).toBeUndefined();
  });

  test("of bots keep out of stacks and what is built, while they build it", { tags: ["long"] }, async () => {
    const { room, peers } = await roomOf(2);
    peers.forEach(startBot);
    const frames = { inside: 0, all: 0 };
    until(
      room,
      () => {
        for (const { body, obstacles } of peers) {
          frames.all++;
          if (obstacles.distanceTo(add(flat(body.head.position), [0, 0.11, 0])) < 0.02) frames.inside++;
        }
        return peers[0].view().progress.done === 8;
      },
      200_000,
    );
    expect(frames.inside / frames.all).toBeLessThan(0.01);
  });
});

describe("people", () => {
  test("start apart, facing the work, and first where the scene says", async () => {
    const scene = { ...archway, starts: [{ position: [4, 0, 4], facing: 90 }] };
    const { room, peers } = await roomOf(6, { scene });
    room.advance(2_000);
    const heads = peers.map(({ body }) => body.head);
    for (const [index, head] of heads.entries())
      for (const other of heads.slice(index + 1)) expect(distance(head.position, other.position)).toBeGreaterThan(0.7);
    const given = heads.find(({ position }) => position[0] === 4);
    expect(distance(toWorld(given, [0, 0, -1]), [3, 1.6, 4])).toBeLessThan(1e-6);
    for (const head of heads.filter((each) => each !== given))
      expect(length(flat(toWorld(head, [0, 0, -length(flat(head.position))])))).toBeLessThan(1e-6);
  });

  test("keep their colours as others come and go, and no two share one", async () => {
    const { room } = await roomOf(0);
    const first = room.join({ name: "Ada" });
    const colour = first.colour;
    room.advance(3_000);
    const others = ["Ada", "Ada", "Ben", "Ada"].map((name) => room.join({ name }));
    room.advance(5_000);
    const colours = others.map((peer) => peer.colour);
    expect(first.colour).toBe(colour);
    expect(new Set([colour, ...colours]).size).toBe(5);
    expect(others.map((peer) => avatarOf(first, peer).colour)).toEqual(colours);
    first.leave();
    room.advance(5_000);
    expect(others.map((peer) => peer.colour)).toEqual(colours);
  });

  test("are not crowded by a helper who holds a part for them", async () => {
    const { room, a: person, b: helper } = await roomOf(2);
    build(room, person, helper, ["foot-1", "foot-2", "post-1", "post-2"]);
    startBotAs(helper, {});
    until(room, () => person.view().places.some(({ state }) => state === "seated"), 40_000);
    const head = { ...person.body.head, position: add(flat(helper.body.head.position), [0.1, 1.6, 0]) };
    person.track({ ...person.body, head });
    watch(room, 3_000, () => expect(person.view().places.some(({ state }) => state === "seated")).toBe(true));
    expect(distance(flat(helper.body.head.position), flat(head.position))).toBeGreaterThan(0.7);
  });
});

test.each([
  ["a post", [-0.6, 1.2, -2.477], "prop"],
  ["a plank on the ground", [0, 0.068, 0.3], "part"],
])("in the yard, a helper nails on a batten that is held against %s", async (_name, at, onto) => {
  const { room, a: person, b: helper } = await roomOf(2, { scene: "yard" });
  const under = take(person, "left", "plank-stack");
  put(person, "left", [0, 0.1, 0]);
  room.advance(600);
  person.release("left");
  room.advance(2_000);
  const batten = take(person, "left", "batten-stack");
  const turn = person.scene.stacks[0].offered.orientation;
  person.track({ ...person.body, left: { position: at, orientation: [-turn[0], -turn[1], -turn[2], turn[3]] } });
  startBotAs(helper, {});
  until(room, () => person.view().fasteners.some(({ driven }) => driven), 40_000);
  expect(person.view().fasteners).toMatchObject([{ part: batten, onto: onto === "part" ? under : "prop-3" }]);
});
