import { describe, expect, test } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { limits } from "../../peer/limits.ts";
import { distance } from "../../peer/math.ts";
import { largeRoomFile } from "../support/large-room.ts";
import {
  avatarOf,
  expectAgreement,
  holdersOf,
  liftBeam,
  linkTo,
  positionOf,
  put,
  roomOf,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";

const routesOf = (a, b) => [linkTo(a, b)?.route, linkTo(b, a)?.route];
const areBoth = (a, b, route) => () => routesOf(a, b).every((each) => each === route);
const seesHand = (viewer, peer) =>
  distance(avatarOf(viewer, peer)?.right.position ?? [99, 0, 0], peer.body.right.position) < 0.01;

/** Two whose routers allow no direct link. */
async function behindRouters(options = {}, joining = [{}, { scene: null }]) {
  const room = await openSimulation({ scene: "archway", network: "transatlantic", ...options });
  const [a, b] = joining.map((each) => room.join(each));
  room.setDirect(a, b, false);
  return { room, a, b };
}

/** What reaches the server from now on. */
function framesAt(room) {
  const frames = [];
  room.server.onFrame = (data) => frames.push(data);
  return frames;
}

describe("R1: two who can reach the server can work together", () => {
  test.each(["transatlantic", "poor"])("they carry a beam through it on %s", async (network) => {
    const { room, a, b } = await behindRouters({ network });
    room.until(() => b.scene && areBoth(a, b, "forwarded")(), 3_000);
    const beam = liftBeam(room, a, b);
    expectAgreement(room, [a, b]);
    expect(holdersOf(b, beam)).toEqual([a.id, b.id]);
    expect(positionOf(b, beam)[1]).toBeCloseTo(1, 1);
    expect(room.transportOf(a).status().links).toMatchObject([{ peer: b.id, state: "forwarded" }]);
    expect(room.server.signalling.forwarding.peers).toBe(2);
  });

  test("a joiner gets a large room through it, within the server's limits", async () => {
    const saved = await largeRoomFile(300_000);
    const { room, a, b } = await behindRouters({ network: "lan" }, [{ saved }, { scene: null }]);
    room.until(() => b.scene !== undefined, 5_000);
    expect(b.digest()).toBe(a.digest());
    expect(room.server.signalling.dropped).toEqual({});
    expect(room.traffic(b).reliable.bytes).toBeLessThan(saved.length / 10);
  });

  test("a third peer is preferred to it, and it takes over when that peer goes", async () => {
    const { room, a, b } = await behindRouters();
    const third = room.join();
    room.until(areBoth(a, b, "relayed"), 4_000);
    third.leave();
    room.until(areBoth(a, b, "forwarded"), 2_000);
  });

  test("with forwarding off they fail to meet, and can when a direct link is possible", async () => {
    const { room, a, b } = await behindRouters({ forwards: false });
    room.until(() => room.transportOf(a).status().links[0]?.state === "failed", 15_000);
    expect([b.scene, room.transportOf(a).status().forwards]).toEqual([undefined, false]);
    room.setDirect(a, b, true);
    room.until(() => b.scene && areBoth(a, b, "direct")(), 5_000);
  });
});

describe("R2: the server", () => {
  test("sees no name, chat, pose or record in the clear, and nothing twice", async () => {
    const { room, a, b } = await behindRouters({}, [{ name: "Adalheidis" }, { name: "Bartholomew", scene: null }]);
    const frames = framesAt(room);
    const [records, datagrams] = [[], []];
    a.on("change", (update) => records.push(update));
    room.until(() => b.scene !== undefined);
    const mesh = room.transportOf(a);
    const send = mesh.send.bind(mesh);
    mesh.send = (to, bytes) => {
      datagrams.push(bytes);
      send(to, bytes);
    };
    a.say("a secret plan");
    take(a, "right", "tool");
    sweep(room, [[a, "right", [2, 1, 2]]], 1_000);
    expect(holdersOf(b, "tool")).toEqual([a.id]);

    const decoded = frames.map((frame) =>
      typeof frame === "string" ? Buffer.from(JSON.parse(frame).data ?? "", "base64") : Buffer.from(frame),
    );
    const seen = Buffer.concat([...decoded, ...frames.map((frame) => Buffer.from(frame))]);
    const words = ["Adalheidis", "Bartholomew", "secret plan", "archway", "offset"].map((word) => Buffer.from(word));
    const tails = [...records, ...datagrams].map((bytes) => Buffer.from(bytes.subarray(-8)));
    expect([records.length > 0, datagrams.length > 10]).toEqual([true, true]);
    expect([...words, ...tails].filter((secret) => seen.includes(secret))).toEqual([]);
    const sealed = frames.filter((frame) => typeof frame !== "string").map((frame) => frame.join());
    expect(new Set(sealed).size).toBe(sealed.length);
  });

  test.each([
    ["a bit of the content", (frame) => frame.length - 20],
    ["the droppable bit", () => 0],
  ])("cannot change %s unnoticed", async (_what, indexIn) => {
    const { room, a, b } = await behindRouters();
    room.advance(2_000);
    room.server.onFrame = (frame) => {
      if (typeof frame !== "string") frame[indexIn(frame)] ^= 1;
    };
    take(a, "right", "tool");
    room.advance(1_000);
    expect(holdersOf(b, "tool")).toEqual([]);
    expect(b.status().dropped["malformed forwarded frame"]).toBeGreaterThan(5);
  });

  test("is sent nothing but announcements by twelve with direct links, and they outlive it", async () => {
    const { room, peers, a, b } = await roomOf(12);
    room.advance(1_000);
    const frames = framesAt(room);
    take(a, "right", "tool");
    sweep(room, [[a, "right", [2, 1, 2]]], 3_000);
    expect(frames.map((frame) => JSON.parse(frame).type)).toEqual(peers.map(() => "publish"));

    room.setServer("down");
    room.advance(12_000);
    a.release("right");
    expectAgreement(room, peers);
    expect([room.transportOf(a).status().server, ...routesOf(a, b)]).toEqual(["unreachable", "direct", "direct"]);
  });

  test("is not sent poses that would only queue, so a narrow line stays live", async () => {
    const { room, a, b } = await behindRouters({}, [{ uplinkKbps: 24 }, {}]);
    room.advance(3_000);
    watch(room, 20_000, (ms) => put(a, "right", [Math.sin(ms / 150), 1, Math.cos(ms / 150)]));
    take(a, "right", "tool");
    expect(until(room, () => holdersOf(b, "tool").length === 1)).toBeLessThan(1_500);
  });
});

describe("R3: a change of route", () => {
  test.each([1, 2, 3])("up to a direct link shows no jump and drops no hold (seed %i)", async (seed) => {
    const { room, a, b } = await behindRouters({ seed, network: { delayMs: 60, jitterMs: 5 } });
    room.advance(2_000);
    take(a, "right", "tool");
    put(a, "right", [0, 1, 0]);
    room.advance(1_000);
    // 16 mm a frame.
    sweep(room, [[a, "right", [1.6, 1, 0]]], 1_600);
    room.setDirect(a, b, true);
    let shown = avatarOf(b, a).right.position;
    sweep(room, [[a, "right", [5.6, 1, 0]]], 4_000, () => {
      const { position } = avatarOf(b, a).right;
      expect(Math.abs(position[0] - shown[0] - 0.016)).toBeLessThan(0.008);
      expect(holdersOf(b, "tool")).toEqual([a.id]);
      shown = position;
    });
    expect(routesOf(a, b)).toEqual(["direct", "direct"]);
  });

  test("down to the server loses no record, and drops no hold", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = liftBeam(room, a, b);
    room.setDirect(a, b, false);
    // More than datagrams repeat.
    for (let count = 0; count < 30; count++) {
      take(a, "right", "nail-stack");
      a.release("right");
    }
    watch(room, 15_000, () => expect([holdersOf(a, beam).length, holdersOf(b, beam).length]).toEqual([2, 2]));
    expect([b.digest(), ...routesOf(a, b)]).toEqual([a.digest(), "forwarded", "forwarded"]);
  });

  test("what the server loses is made up for, though nothing follows it", async () => {
    const { room, a, b } = await behindRouters();
    room.advance(2_000);
    room.setOneWay(a, b, "down");
    take(a, "left", "plank-stack");
    a.release("left");
    room.advance(1_800);
    room.setOneWay(a, b, "transatlantic");
    expect(b.digest()).not.toBe(a.digest());
    room.until(() => a.digest() === b.digest(), 3_000);
  });

  test("a room of two never says that a third relays", async () => {
    const { room, a, b } = await roomOf(2);
    room.setLink(a, b, "down");
    const routes = new Set();
    watch(room, 2_500, () => routes.add(linkTo(a, b).route));
    room.setLink(a, b, "transatlantic");
    watch(room, 3_000, () => routes.add(linkTo(a, b).route));
    expect([...routes]).not.toContain("relayed");
    expect(routesOf(a, b)).toEqual(["direct", "direct"]);
  });
});

describe("links cope", () => {
  const ROOMS = [
    ["a direct link", { isDirect: true, forwards: true }],
    ["the server's route", { isDirect: false, forwards: true }],
    ["a direct link, with forwarding off", { isDirect: true, forwards: false }],
  ];

  test.each(ROOMS)("with a changed address, on %s", async (_what, { isDirect, forwards }) => {
    const { room, a, b } = await behindRouters({ forwards });
    room.setDirect(a, b, isDirect);
    for (const [index, mover] of [a, b].entries()) {
      room.advance(4_000);
      room.changeAddress(mover);
      for (const peer of [a, b]) put(peer, "right", [index + 2, 1, 2]);
      room.until(() => seesHand(a, b) && seesHand(b, a), 3_000);
      room.until(areBoth(a, b, isDirect ? "direct" : "forwarded"), 3_000);
    }
  });

  test.each([2_000, 5_000])("with a round trip of %i ms", async (roundTripMs) => {
    const room = await openSimulation({ scene: "archway", network: { delayMs: roundTripMs / 2, loss: 0.01 } });
    const [a, b] = [room.join(), room.join({ scene: null })];
    room.until(() => b.scene && areBoth(a, b, "direct")(), 12 * roundTripMs);
    const heard = [];
    b.on("chat", ({ text }) => heard.push(text));
    for (const text of ["one", "two"]) a.say(text);
    take(a, "right", "tool");
    watch(room, 4 * roundTripMs, (ms) => put(a, "right", [Math.sin(ms / 300), 1, 0]));
    expect([heard, holdersOf(b, "tool"), routesOf(a, b)]).toEqual([["one", "two"], [a.id], ["direct", "direct"]]);
  });

  test.for(["leave", "crash"])(
    "with more who %s within a minute than a room remembers",
    { tags: ["long"] },
    async (how) => {
      const { room, a } = await roomOf(1, { network: "lan" });
      for (let visit = 0; visit < 4 * limits.peers + 20; visit++) {
        const guest = room.join({ scene: null });
        room.until(() => guest.scene && avatarOf(a, guest), 500);
        if (how === "leave") guest.leave();
        else room.crash(guest);
      }
      expect(a.status().dropped).toEqual({});
    },
  );
});

test("a wait that fails says what each peer showed", async () => {
  const { room, a } = await roomOf(2);
  take(a, "right", "tool");
  expect(() => room.until(() => false, 100)).toThrow(
    /still false after 100 ms.*\n {2}Peer 1 has links to Peer 2 \(direct\); holds tool; shows 0 of 8 done.*\n {2}Peer 2 .*holds nothing/,
  );
  expect(room.now).toBe(2_100);
  expect(() => room.suspend(a, Number.NaN)).toThrow("suspend takes milliseconds from 0 up");
});
