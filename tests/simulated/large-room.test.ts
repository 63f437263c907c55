/** @module-tag long */
import { beforeAll, describe, expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";
import { distance, UNTURNED } from "../../peer/math.ts";
import { isBroadcast } from "../../peer/transport/forwarded-frame.ts";
import { importBundled } from "../support/bundled.ts";
import { apart, at } from "../support/library.ts";
import { avatarOf, expectAgreement, holdersOf, linkTo, take, watch } from "../support/moves.ts";

const { openSimulation } = await importBundled("lab/simulate.ts");
const { simulateRoom } = await importBundled("lab/simulate-room.ts");

const standAt = (peer, x, z) => peer.track({ head: { position: [x, 1.6, z], orientation: UNTURNED } });
const linksOf = (peer) => peer.status().links.filter(({ isDistant }) => !isDistant);

/** In a row, 6 m apart, so that each has only the next within earshot. */
async function rowOf(count, options = {}) {
  const room = await openSimulation({ scene: "archway", network: "transatlantic", ...options });
  const peers = Array.from({ length: count }, (_, index) => room.join({ name: `Peer ${index}` }));
  for (const [index, peer] of peers.entries()) standAt(peer, 6 * index, 5);
  room.advance(4_000);
  return { room, peers };
}

describe("R5: in a room of fifteen", () => {
  let [room, peers, a, far] = [];
  beforeAll(async () => {
    ({ room, peers } = await rowOf(15));
    a = peers[0];
    far = peers.findLast((peer) => linkTo(a, peer).isDistant);
  });

  test("everyone is shown, and links go to the ring and to those within earshot", () => {
    const ids = peers.map(({ id }) => id).sort();
    for (const [index, peer] of peers.entries()) {
      const place = ids.indexOf(peer.id);
      const wanted = [ids.at(place - 1), ids[(place + 1) % 15], peers[index - 1]?.id, peers[index + 1]?.id].filter(
        Boolean,
      );
      expect(new Set(linksOf(peer).map((link) => link.peer))).toEqual(new Set(wanted));
      expect(linksOf(peer).every(({ route }) => route === "direct")).toBe(true);
      expect(peer.view().avatars).toHaveLength(14);
    }
    expect(avatarOf(a, far).head.position).toEqual(far.body.head.position);
  });

  test("chat and records reach those with no link, and a grab is a few messages for each peer", () => {
    const lines = [];
    far.on("chat", ({ text }) => lines.push(text));
    const sent = () => peers.reduce((sum, peer) => sum + room.traffic(peer).reliable.count, 0);
    const before = sent();
    a.say("Over here");
    take(a, "right", "tool");
    room.advance(1_000);
    expect(lines).toEqual(["Over here"]);
    for (const peer of peers) expect(holdersOf(peer, "tool")).toEqual([a.id]);
    expect(sent() - before).toBeLessThan(peers.length);
  });

  test("with the server lost, the distant stay shown, a hold is kept, and records still arrive", () => {
    let changes = 0;
    const stop = a.on("change", () => changes++);
    room.setServer("down");
    room.advance(12_000);
    expect([changes, a.view().avatars.length, holdersOf(far, "tool")]).toEqual([0, 14, [a.id]]);
    stop();
    a.release("right");
    room.until(() => peers.every((peer) => holdersOf(peer, "tool").length === 0), 8_000);
    room.setServer("transatlantic");
    standAt(a, -1, 5);
    room.until(() => avatarOf(far, a)?.head.position[0] === -1, 8_000);
    expectAgreement(room, peers);
  });

  test("someone who walks up gets a direct link, with no jump, and loses it on walking off", () => {
    const [x] = far.body.head.position;
    standAt(a, x, 17);
    room.advance(1_000);
    let [shown, longestStep] = [avatarOf(far, a).head.position, 0];
    const walk = (from, pace, ms) =>
      watch(room, ms, (elapsedMs) => {
        standAt(a, x, from + (pace * elapsedMs) / 1000);
        const now = avatarOf(far, a).head.position;
        if (elapsedMs > 700) longestStep = Math.max(longestStep, distance(now, shown));
        shown = now;
      });
    walk(17, -1, 5_000);
    expect(linkTo(far, a)).toMatchObject({ route: "direct" });
    walk(12, 1, 7_000);
    expect(linkTo(far, a)).toMatchObject({ isDistant: true });
    // A frame's walk is 1.6 cm.
    expect(longestStep).toBeLessThan(0.05);
  });

  test("one peer ends a crashed holder's lease, and a room of thirteen is a full mesh again", () => {
    take(far, "right", "tool");
    room.advance(1_000);
    let changes = 0;
    a.on("change", () => changes++);
    room.crash(far);
    peers = peers.filter((peer) => peer !== far);
    room.until(() => peers.every((peer) => holdersOf(peer, "tool").length === 0), 4_500);
    room.advance(1_000);
    expect(changes).toBeLessThanOrEqual(2);

    peers.pop().leave();
    room.until(
      () => peers.every((peer) => linksOf(peer).filter(({ route }) => route === "direct").length === 12),
      9_000,
    );
    let broadcasts = 0;
    room.server.onFrame = (frame) => typeof frame !== "string" && isBroadcast(frame) && broadcasts++;
    room.advance(1_000);
    expect(broadcasts).toBe(0);
  });
});

test("R5: where the server never forwards, a large room is a full mesh", async () => {
  const { peers } = await rowOf(limits.links + 2, { forwards: false });
  for (const peer of peers) expect(linksOf(peer).map(({ route }) => route)).toEqual(Array(13).fill("direct"));
});

test("R5: entities, their motion and messages reach a distant participant of the library's room", async () => {
  const sim = await simulateRoom({ network: "transatlantic" });
  const rooms = Array.from({ length: 14 }, () => sim.join());
  for (const [index, room] of rooms.entries()) standAt(room, 20 * index, 0);
  sim.advance(3_000);
  const [a] = rooms;
  const far = rooms.find((room) => linkTo(a, room)?.isDistant);
  const heard = [];
  far.on("message", ({ data }) => heard.push(data));
  const [ball, spark] = [a.spawn(), a.spawn({ transient: true })];
  ball.claim();
  a.send("hello", 1);
  watch(sim, 2_000, (elapsedMs) => ball.move(at(elapsedMs / 1000)));
  expect(heard).toEqual([1]);
  expect(far.entity(spark.id)).toBeDefined();
  expect(apart(far.entity(ball.id).readPose(), ball.readPose())).toBeLessThan(0.1);
  sim.crash(a);
  sim.advance(5_000);
  expect(new Set(rooms.slice(1).map((room) => room.digest())).size).toBe(1);
  expect(far.entity(spark.id)).toBeUndefined();
  expect(far.entity(ball.id).readPose().position[0]).toBeCloseTo(2, 0);
});
