import { describe, expect, test } from "vitest";
import { startBot, startBotAs } from "../../assembly/bots/bot.ts";
import { distance, flat, stepToward, toWorld } from "../../peer/math.ts";
import { importBundled } from "../support/bundled.ts";
import {
  build,
  entityOf,
  fasten,
  holdersOf,
  placeOf,
  put,
  roomOf,
  seat,
  sweep,
  take,
  UP_TO_THE_BEAM,
  until,
  watch,
} from "../support/moves.ts";

const { runTrial } = await importBundled("lab/trial.ts");

const FINISHED = { completed: true, converged: true, violations: [] };

describe("trials", () => {
  test("three bots finish the gazebo on poor", { tags: ["long"] }, async () => {
    expect(await runTrial({ scene: "gazebo", peers: 3, network: "poor", seed: 2 })).toMatchObject(FINISHED);
  });

  test("the same seed gives the same run, and another seed another", { tags: ["long"] }, async () => {
    const run = (seed) => runTrial({ scene: "archway", peers: 3, network: "poor", seed, seconds: 25 });
    const first = await run(7);
    expect(await run(7)).toEqual(first);
    expect((await run(8)).digest).not.toBe(first.digest);
  });

  test("one bot cannot finish", async () => {
    const result = await runTrial({ scene: "archway", peers: 1 });
    expect(result).toMatchObject({ completed: false, progress: { done: 2, total: 8 }, violations: [] });
  });
});

describe("a bot", () => {
  test("walks at a person's pace, with its hands at arm's length", { tags: ["long"] }, async () => {
    const { room, peers } = await roomOf(2);
    peers.forEach(startBot);
    let last = peers[0].body.head.position;
    watch(room, 100_000, () => {
      const { head, left, right } = peers[0].body;
      expect(distance(flat(head.position), flat(last)) / 0.016).toBeLessThan(1.6);
      for (const hand of [left, right]) expect(distance(hand.position, head.position)).toBeLessThan(1.15);
      last = head.position;
    });
    expect(peers[0].view().progress.done).toBe(8);
  });

  test("stands clear of the others once the task is done, and then keeps still", async () => {
    const { room, peers, a, b, c } = await roomOf(3);
    build(room, a, b, [...UP_TO_THE_BEAM, "beam", "plank"]);
    for (const peer of peers) peer.track(a.body);
    for (const peer of peers) startBotAs(peer, {});
    room.advance(6_000);
    const bodies = peers.map(({ body }) => body);
    const gap = (one, other) => distance(flat(one.body.head.position), flat(other.body.head.position));
    expect(Math.min(gap(a, b), gap(b, c), gap(c, a))).toBeGreaterThan(0.85);
    room.advance(1_000);
    expect(peers.map(({ body }) => body)).toEqual(bodies);
  });

  test("is not held up by people who only watch", { tags: ["long"] }, async () => {
    const { room, peers } = await roomOf(4);
    take(peers[3], "right", "tool");
    peers.slice(0, 2).forEach(startBot);
    until(room, () => peers[2].view().progress.done === 8, 200_000);
    expect(holdersOf(peers[2], "tool")).not.toContain(peers[3].id);
  });

  test.each([0, 30_000])(
    "takes the other end of a person's beam and follows them, %i ms into its own work",
    async (headStartMs) => {
      const {
        room,
        peers: [person, bot],
      } = await roomOf(2);
      startBot(bot);
      room.advance(headStartMs);
      const beam = take(person, "left", "beam-stack");
      sweep(room, [[person, "left", [-0.75, 1, -1.9]]], 1_000);
      until(room, () => holdersOf(person, beam).includes(bot.id), 20_000);
      sweep(room, [[person, "left", [-6, 1, -6]]], 6_000);
      room.advance(2_000);
      expect(holdersOf(person, beam)).toHaveLength(2);
      for (const [, height] of entityOf(person, beam).grips) expect(height).toBeGreaterThan(0.8);
    },
  );

  test("fastens what a person holds", async () => {
    const {
      room,
      peers: [person, bot],
    } = await roomOf(2);
    build(room, person, bot, ["foot-1", "foot-2"]);
    const post = seat(room, person, bot, "post-1");
    startBot(bot);
    until(room, () => entityOf(person, post).fixed, 30_000);
    expect(placeOf(person, "post-1").state).toBe("done");
  });

  test("hands over the tool, and holds a part while a person drills", async () => {
    const {
      room,
      peers: [person, bot],
    } = await roomOf(2);
    build(room, person, bot, ["foot-1", "foot-2", "post-1", "post-2"]);
    startBot(bot);
    const seated = () => person.view().places.find(({ state }) => state === "seated");
    until(room, seated, 30_000);
    const { id, points } = structuredClone(seated());
    expect(holdersOf(person, "tool")).toEqual([bot.id]);

    const [x, , z] = bot.body.head.position;
    person.track({ ...person.body, head: { ...person.body.head, position: [x + 1.5, 1.6, z] } });
    room.advance(2_000);
    expect(entityOf(person, "tool").pose.position[0] - x).toBeGreaterThan(0.4);
    take(person, "right", "tool");
    put(person, "right", [x + 1.2, 1, z]);
    room.advance(30_000);
    fasten(room, person, points[0]);
    expect(placeOf(bot, id).state).toBe("done");
  });

  test("wanders over the plaza, which has nothing to build", async () => {
    const { room, peers } = await roomOf(2, { scene: "plaza" });
    peers.forEach(startBot);
    const rates = new Set();
    watch(room, 120_000, () => {
      expect(distance(flat(peers[0].body.head.position), [0, 0, 0])).toBeLessThan(26);
      rates.add(peers[0].status().links[0].poses);
    });
    expect([...rates].sort()).toEqual(["far", "middle", "near"]);
  });

  test("lets go and stands still when stopped", async () => {
    const {
      room,
      peers: [person, peer],
    } = await roomOf(2);
    const bot = startBot(peer);
    const held = () => person.view().entities.filter(({ holders }) => holders.length > 0);
    until(room, () => held().length > 0);
    bot.stop();
    const { body } = peer;
    room.advance(2_000);
    expect(held()).toEqual([]);
    expect(peer.body).toBe(body);
  });
});

test.each([
  ["post-1", 1, 0],
  ["post-2", 1, 0],
  ["post-2", 1, 1],
  ["post-2", 0, 1],
])("a bot comes round to a person who insists on %s, bringing grip %i to end %i", async (id, grip, end) => {
  const { room, peers } = await roomOf(2);
  const [person, helper] = peers;
  build(room, person, helper, ["foot-1", "foot-2"]);
  const post = take(person, "left", "post-stack", grip);
  startBotAs(helper, { follows: true });
  until(room, () => holdersOf(person, post).length === 2, 20_000);
  const seat = toWorld(placeOf(person, id).pose, person.scene.kinds.get("post").grips[end]);
  // As a desktop's hand does: steadily, and never far ahead of its grip.
  person.on("frame", (ms) =>
    put(
      person,
      "left",
      stepToward(entityOf(person, post).grips[grip], stepToward(person.body.left.position, seat, ms / 1000), 0.2),
    ),
  );
  until(room, () => entityOf(person, post).place, 30_000);
  expect(entityOf(person, post).place).toBe(id);
});
