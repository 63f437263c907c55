import { readFile } from "node:fs/promises";
import { sha256 } from "@noble/hashes/sha2.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { createPeer } from "../../assembly/peer.ts";
import { readScene, SceneError } from "../../assembly/scene/scene.ts";
import { chanceFrom } from "../../lab/faults/chance.ts";
import { withNonsense } from "../../lab/faults/nonsense.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { limits } from "../../peer/limits.ts";
import { packPose } from "../../peer/log/record.ts";
import { RoomFileError, readRoomFile, roomFileOf } from "../../peer/log/room-file.ts";
import { add, distance, UNTURNED } from "../../peer/math.ts";
import { DatagramError, decodeDatagram, encodeDatagram } from "../../peer/wire/datagram.ts";
import { faultsAtRest } from "../support/at-rest.ts";
import { onFace } from "../support/forces.ts";
import {
  build,
  entityOf,
  expectAgreement,
  fasten,
  holdersOf,
  placeOf,
  positionOf,
  put,
  roomOf,
  SETTLE_MS,
  seat,
  sweep,
  take,
} from "../support/moves.ts";
import { postOffice } from "../support/post-office.ts";
import { joinsOf, lay, nail } from "../support/yard.ts";

const SEEDED = { seed: 1, numRuns: 1_000 };
const STRANGER = "0000abcd";
const ON_THE_GROUND = packPose({ position: [5, 0.04, 5], orientation: UNTURNED });

/** Arbitrary bytes seldom get past a first check, so half the inputs are sound ones with a few bytes changed. */
const bytesLike = (sound) =>
  fc.oneof(
    fc.uint8Array({ maxLength: 300 }),
    fc
      .tuple(fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }), fc.boolean())
      .map(([changes, isCut]) => {
        const bytes = sound.slice();
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        return isCut ? bytes.slice(0, changes[0][0] % bytes.length) : bytes;
      }),
  );

function acceptsOrRefuses(read, refusal) {
  return (input) => {
    try {
      read(input);
    } catch (error) {
      expect(error).toBeInstanceOf(refusal);
    }
  };
}

/** Writes to a log of its own, as a peer with a bug would. */
function strangerTo(office, peer) {
  const doc = new Y.Doc();
  doc.clientID = Number.parseInt(STRANGER, 16);
  doc.on("update", (update) => Y.applyUpdate(office.docOf(peer), update));
  let seq = 0;
  const push = (entry) => doc.getArray(`log-${STRANGER}`).push([entry]);
  return { doc, push, write: (fact) => push({ at: 0, scene: peer.scene.hash, ...fact, seq: ++seq }) };
}

async function soundDatagram() {
  const office = await postOffice(3);
  const [a, b] = office.peers;
  office.deliverRecords(a, b);
  office.advance(100, () => {
    office.deliverPoses(b, a);
    office.deliverPoses(a, b);
  });
  take(a, "right", "tool");
  return { office, a, b, sound: office.datagrams(a, b).at(-1) };
}

describe("datagrams", () => {
  test("the decoder takes any bytes", async () => {
    const { sound } = await soundDatagram();
    fc.assert(fc.property(bytesLike(sound), acceptsOrRefuses(decodeDatagram, DatagramError)), SEEDED);
  });

  test("a peer takes any bytes, counts what it drops, and carries on", async () => {
    const { office, a, b, sound } = await soundDatagram();
    fc.assert(
      fc.property(bytesLike(sound), (bytes) => {
        office.deliverDatagram(a, b, bytes);
        office.advance(16);
        expect(
          b
            .view()
            .entities.flatMap(({ pose }) => pose.position)
            .every(Number.isFinite),
        ).toBe(true);
      }),
      SEEDED,
    );
    expect(b.status().dropped["malformed datagram"]).toBeGreaterThan(100);
    expect(holdersOf(b, take(b, "left", "plank-stack"))).toEqual([b.id]);
  });

  test("one of a newer version, too large, or one too many is dropped under that cause", async () => {
    const { office, a, b, sound } = await soundDatagram();
    office.deliverDatagram(a, b, sound.with(0, sound[0] + 1));
    office.deliverDatagram(a, b, new Uint8Array(limits.datagramBytes + 1));
    office.deliverDatagram(a, b, encodeDatagram({ ...decodeDatagram(sound), updates: [Uint8Array.of(9, 9, 9)] }));
    expect(b.status().dropped).toEqual({ "newer version": 1, "oversized datagram": 1, "malformed update": 1 });
    office.advance(1_000);
    for (let sent = 0; sent < limits.datagramsPerSecond + 5; sent++) office.deliverDatagram(a, b, sound);
    expect(b.status().dropped["too many datagrams"]).toBe(5);
  });
});

describe("the document", () => {
  test("any value in a log is dropped and counted, and changes nothing", async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const before = peer.digest();
    const stranger = strangerTo(office, peer);
    fc.assert(fc.property(fc.oneof(fc.jsonValue(), fc.uint8Array()), stranger.push), { ...SEEDED, numRuns: 300 });
    expect(peer.status().dropped).toEqual({ "malformed record": 300 });
    expect(peer.digest()).toBe(before);
  });

  test("a malformed record holds up nothing behind it", async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const stranger = strangerTo(office, peer);
    stranger.write({ type: "make", kind: "plank", pose: [0, Number.NaN, 0, 0, 0, 0, 1] });
    stranger.write({ type: "make", kind: "plank", pose: [0, 10_000, 0, 0, 0, 0, 1] });
    expect(entityOf(peer, "plank").id).toBe(`${STRANGER}-2`);
    expect(peer.status().dropped).toEqual({ "malformed record": 1 });
  });

  test("a record that waits for ever holds up nobody once its log is trimmed", async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const stranger = strangerTo(office, peer);
    const plank = { type: "make", kind: "plank", pose: ON_THE_GROUND, at: 0, scene: peer.scene.hash };
    stranger.push({ ...plank, seq: 2 ** 48, saw: { [peer.id]: 2 ** 48 } });
    stranger.doc.transact(() => {
      stranger.doc.getArray(`log-${STRANGER}`).delete(0);
      stranger.push({ seq: 2, kept: [{ ...plank, seq: 1 }] });
    });
    expect(entityOf(peer, "plank").id).toBe(`${STRANGER}-1`);
  });

  test("a damaged scene is passed over, and a newer one says so", async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const scenes = strangerTo(office, peer).doc.getMap("scenes");
    scenes.set("aaaaaaaaaaaa", { format: 1, text: "{" });
    scenes.set("bbbbbbbbbbbb", { format: 2, somethingNew: true });
    expect(peer.status().dropped).toEqual({ "malformed scene": 1, "newer version": 1 });
    expect(peer.scene.name).toBe("archway");
  });
});

/** A file of the peer's room, in which a stranger who had seen all of it then wrote these. */
function poisoned(peer, ...facts) {
  const doc = new Y.Doc();
  Y.applyUpdate(doc, readRoomFile(peer.save()));
  const saw = { [peer.id]: doc.getArray(`log-${peer.id}`).toArray().at(-1)?.seq ?? 0 };
  doc.clientID = Number.parseInt(STRANGER, 16);
  const stamps = { at: 0, scene: peer.scene.hash, saw };
  doc.getArray(`log-${STRANGER}`).push(facts.map((fact, index) => ({ ...stamps, ...fact, seq: index + 1 })));
  return roomFileOf([Y.encodeStateAsUpdate(doc)]);
}

const takeOf = (entity, fields) => ({
  ...{ type: "take", entity, grip: 0, turn: 1, hand: "left", endsSeating: 0 },
  ...{ offset: [0, 0, 0, 0, 0, 0, 1], pose: ON_THE_GROUND, ...fields },
});
const restOf = (entity, fields) => ({
  ...{ type: "rest", entity, ends: [], round: 1, on: [], velocity: [0, 0, 0], durationMs: 1_000 },
  ...{ from: packPose({ position: [5, 2, 5], orientation: UNTURNED }), to: ON_THE_GROUND, ...fields },
});

async function reopen(saved, count = 2) {
  const room = await openSimulation({ scene: "gazebo", network: "transatlantic", seed: 7 });
  const peers = Array.from({ length: count }, () => room.join({ saved }));
  return { room, peers, a: peers[0], b: peers[1] };
}

describe("extreme numbers", () => {
  test.each([limits.roomMs + 1, 2 ** 48])("a record at %d ms counts, and moves no clock", async (at) => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1"]);
    const { elapsedMs } = a.view();
    room.join({ saved: poisoned(a, { type: "make", kind: "plank", pose: ON_THE_GROUND, at }, restOf("tool", { at })) });
    room.advance(1_000);
    expect(b.view().elapsedMs).toBeCloseTo(elapsedMs + 1_000, -3);
    expect(positionOf(b, "tool")[1]).toBeLessThan(0.2);
    expect(holdersOf(b, take(b, "left", "plank"))).toEqual([b.id]);

    const again = await reopen(b.save());
    again.room.advance(4_000);
    build(again.room, again.a, again.b, ["post-1"]);
    expectAgreement(again.room, again.peers);
    expect(again.a.view().elapsedMs).toBeLessThan(60_000);
  });

  test("a room whose clock was set to the very limit goes on working, and things still fall", async () => {
    const { a: first } = await roomOf(1);
    let saved = poisoned(first, { type: "make", kind: "plank", pose: ON_THE_GROUND, at: limits.roomMs });
    for (const place of ["foot-1", "post-1"]) {
      const { room, peers, a, b } = await reopen(saved);
      room.advance(4_000);
      build(room, a, b, [place]);
      const block = take(a, "left", "plank-stack");
      put(a, "left", [6, 2, 6]);
      room.advance(700);
      a.release("left");
      room.advance(300);
      expect(positionOf(a, block)[1]).toSatisfy((height) => height > 1 && height < 1.9);
      expectAgreement(room, peers);
      saved = b.save();
    }
  });

  test("a finished team's time ignores a fastening that is stamped past the limit", async () => {
    const { room, a } = await reopen(await readFile("tests/fixtures/room-format-1.joinery"));
    room.advance(4_000);
    const [first, second] = [a, room.join({ scene: null })];
    room.advance(2_000);
    const unfinished = a.view().places.filter(({ state }) => state !== "done");
    for (const { id } of unfinished) build(room, first, second, [id]);
    const { progress, elapsedMs } = a.view();
    expect(progress.done).toBe(progress.total);
    const fastening = { type: "fasten", part: "tool", place: "moon", flipped: false, by: null, at: 2 ** 48 };
    expect((await reopen(poisoned(a, fastening))).a.view().elapsedMs).toBe(elapsedMs);
  });

  test.each([limits.turns - 1, limits.turns, "9".repeat(40)])("O2: whatever follows turn %s wins", async (turn) => {
    const { room, peers, a, b } = await roomOf(2);
    const [foot, post] = [`${STRANGER}-1`, `${STRANGER}-2`];
    const saved = poisoned(
      a,
      { type: "make", kind: "foot", pose: ON_THE_GROUND },
      { type: "make", kind: "post", pose: packPose({ position: [-5, 0.1, 5], orientation: UNTURNED }) },
      restOf(foot, { round: turn }),
      takeOf(post, {
        turn,
        endsSeating: turn,
        grip: 1,
        pose: packPose({ position: [-5, 0.1, 5], orientation: UNTURNED }),
      }),
      takeOf("tool", { turn, pose: packPose({ position: [0, 0.1, 8], orientation: UNTURNED }) }),
      { type: "attach", entity: "tool", turn, attachment: "hammer" },
    );
    room.join({ saved });
    room.advance(5_000);
    for (const peer of [a, b, a]) {
      take(peer, "right", "tool");
      expectAgreement(room, peers);
      expect(holdersOf(b, "tool")).toEqual([peer.id]);
    }
    a.changeAttachment("right");
    a.release("right");
    expect(entityOf(a, "tool").attachment).not.toBe("hammer");
    expect(a.putBack(foot).ok).toBe(true);
    room.advance(1_000);
    expect(distance(positionOf(b, foot), [5, 0, 5])).toBeGreaterThan(1);
    build(room, a, b, ["foot-1"]);
    seat(room, a, b, "post-1", post);
    for (const point of placeOf(b, "post-1").points) fasten(room, b, point);
    expectAgreement(room, peers);
    expect((await reopen(a.save())).a.view().progress.done).toBe(2);
    expect(a.status().dropped).toEqual({});
  });

  test("a turn past the limit is malformed", async () => {
    const { a } = await roomOf(1);
    const turns = [limits.turns + 1, 2 ** 48, "7", "1e30"];
    const opener = (await reopen(poisoned(a, ...turns.map((turn) => takeOf("tool", { turn }))))).a;
    expect(opener.status().dropped).toEqual({ "malformed record": turns.length });
    expect(opener.digest()).toBe(a.digest());
  });

  test.each([
    ["ends in the air", { to: packPose({ position: [5, 1, 5], orientation: UNTURNED }) }],
    [
      "ends at the top of the world",
      { to: packPose({ position: [5, limits.coordinateMetres, 5], orientation: UNTURNED }) },
    ],
    [
      "takes a minute",
      {
        durationMs: 60_000,
        at: 2_000,
        to: packPose({ position: [5, 0, 5], orientation: UNTURNED }),
        from: packPose({ position: [5, 900, 5], orientation: UNTURNED }),
      },
    ],
  ])("W5: a thing whose fall %s comes down", async (_how, fields) => {
    const { room, peers, a, b } = await roomOf(2);
    room.join({ saved: poisoned(a, restOf("tool", fields)) });
    room.advance(6_000);
    expectAgreement(room, peers);
    expect(positionOf(b, "tool")).toEqual([expect.closeTo(5, -0.5), expect.closeTo(0, 0.5), expect.closeTo(5, -0.5)]);
  });
});

describe("a log of nonsense", { tags: ["long"] }, () => {
  const drop = (room, peer, kinds) => kinds.map((kind, index) => lay(room, peer, kind, [4 + index, 0.3, 4]));
  const openPlace = (peer) => peer.view().places.find(({ state }) => state === "open");

  /** Each scene's work, before the nonsense and again after it. It asserts that it was done. */
  const WORK = {
    archway(room, [a, b], round) {
      const { id } = openPlace(a);
      build(room, a, b, [id]);
      b.release("right");
      if (round === 0) drop(room, a, ["screw", "nail", "post", "foot"]);
      expect(placeOf(a, id).state).toBe("done");
    },
    yard(room, [a], round) {
      const x = 20 + 3 * round;
      lay(room, a, "plank", [x, 0.03, 0]);
      lay(room, a, "plank", [x, 0.09, 0], Math.PI / 2);
      const fastener = nail(room, a, [x, 0.1, 0]);
      a.release("right");
      if (round === 0) drop(room, a, ["screw", "nail", "block"]);
      expect(joinsOf(a).find(({ id }) => id === fastener)).toMatchObject({ bears: true });
    },
    cube(room, peers) {
      const [x, y, z] = positionOf(peers[0], "cube");
      const hands = (depth, rise) =>
        peers.map((peer, index) => [peer, "right", add(onFace(2 * index - 1, depth, y + rise), [x, 0, z])]);
      for (const move of hands(-0.01, 0)) put(...move);
      room.advance(500);
      sweep(room, hands(0.03, 0), 300);
      sweep(room, hands(0.03, 0.3), 800);
      expect(positionOf(peers[0], "cube")[1]).toBeGreaterThan(y + 0.1);
      sweep(room, hands(-0.6, 0.3), 300);
    },
    stretcher(room, peers) {
      const [, y] = positionOf(peers[0], "stretcher");
      for (const [grip, peer] of peers.entries()) take(peer, "right", "stretcher", grip);
      room.advance(400);
      sweep(
        room,
        peers.map((peer) => [peer, "right", add(peer.body.right.position, [0, 0.4, 0.1])]),
        1_000,
      );
      expect(positionOf(peers[0], "stretcher")[1]).toBeGreaterThan(y + 0.1);
      for (const peer of peers) expect(peer.release("right").ok).toBe(true);
    },
  };

  function expectSound(room, peers, latestMs) {
    // A holder who is not there lapses, and what they held falls, for 5 s at most.
    room.advance(6_000);
    expectAgreement(room, peers);
    for (const peer of peers) {
      const { entities, elapsedMs } = peer.view();
      expect(entities.flatMap(({ pose }) => pose.position).every(Number.isFinite)).toBe(true);
      expect(faultsAtRest(peer)).toEqual([]);
      expect(elapsedMs).toSatisfy((ms) => ms >= 0 && ms < latestMs + 500_000);
    }
    const sent = room.traffic(peers[0]).reliable;
    room.advance(1_500);
    expect(room.traffic(peers[0]).reliable).toEqual(sent);
  }

  function expectEveryGripWorks(room, [a, b]) {
    const isInWorld = (grip) => grip.every((metres) => Math.abs(metres) < limits.coordinateMetres);
    for (const { grips } of structuredClone(a.view().entities.filter(({ fixed, stuckIn }) => !fixed && !stuckIn))) {
      for (const grip of grips.filter(isInWorld)) {
        put(a, "left", grip);
        const { ok, entity } = a.grab("left");
        if (!ok) continue;
        expect(holdersOf(a, entity)).toEqual([a.id]);
        expect(a.release("left").ok).toBe(true);
      }
    }
    expectAgreement(room, [a, b]);
  }

  const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const cases = Object.entries({ archway: 4, yard: 4, cube: 4, stretcher: 2 }).flatMap(([scene, count]) =>
    seeds(count).map((seed) => [scene, seed]),
  );

  test.each(cases)("leaves %s usable, saved and agreed (seed %d)", async (scene, seed) => {
    const latestMs = seed % 4 === 0 ? limits.roomMs : 0;
    const { room, peers, a } = await roomOf(2, { scene, seed });
    WORK[scene](room, peers, 0);
    room.advance(SETTLE_MS);
    const bringer = room.join({ saved: withNonsense(a.save(), chanceFrom(`nonsense ${seed}`), { latestMs }) });
    room.advance(1_000);
    bringer.leave();
    expectSound(room, peers, latestMs);
    expectEveryGripWorks(room, peers);
    WORK[scene](room, peers, 1);
    expectSound(room, peers, latestMs);

    const again = await reopen(a.save());
    expect(again.a.digest()).toBe(a.digest());
    again.room.advance(2_000);
    WORK[scene](again.room, again.peers, 2);
    expectSound(again.room, again.peers, latestMs);
  });

  test("has every type of record, most of them well formed, and repeats from its seed", async () => {
    const { a } = await roomOf(1);
    const [file, same] = [0, 1].map(() => withNonsense(a.save(), chanceFrom("all"), { count: 260 }));
    expect(file).toEqual(same);
    const records = [];
    const probe = { applied: (batch) => records.push(...batch), sampled() {} };
    const room = await openSimulation({ scene: "archway" });
    const opener = room.join({ saved: file, create: (options) => createPeer({ ...options, probe }) });
    const documented = (await readFile("docs/protocol.md", "utf8"))
      .split("### The assembly task's records")[1]
      .split("\n#")[0];
    const types = [...documented.matchAll(/^\| `(\w+)` /gm)].map(([, type]) => type);
    expect(new Set(records.map(({ type }) => type))).toEqual(new Set(types));
    expect(opener.status().dropped["malformed record"]).toSatisfy((count) => count > 10 && count < 130);
  });
});

describe("files", () => {
  test("the room reader takes any bytes, even under a checksum that matches", async () => {
    const {
      peers: [peer],
    } = await roomOf(1);
    take(peer, "left", "plank-stack");
    const saved = peer.save();
    const sealed = (update) => Uint8Array.of(...saved.slice(0, 8), ...sha256(update), ...update);
    const files = fc.oneof(bytesLike(saved), bytesLike(saved.slice(40)).map(sealed));
    const open = (file) => Y.applyUpdate(new Y.Doc(), readRoomFile(file));
    fc.assert(fc.property(files, acceptsOrRefuses(open, RoomFileError)), SEEDED);
    const emptyDeletion = Uint8Array.of(0, 1, 7, 1, 0, 0);
    expect(() => open(sealed(emptyDeletion))).toThrow("its document cannot be read");
  });

  test("the scene reader takes any value", () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        expect(() => readScene(value)).toThrow(SceneError);
      }),
      SEEDED,
    );
  });
});

describe("limits", () => {
  test("a name, a file or a peer too many is refused by its limit", async () => {
    const { room } = await roomOf(1);
    expect(room.join({ name: "🔨".repeat(limits.nameLength) }).id).toMatch(/^[0-9a-f]{8}$/);
    expect(() => room.join({ name: "x".repeat(limits.nameLength + 1) })).toThrow("the limit is 40 characters");
    expect(() => room.join({ saved: new Uint8Array(limits.roomBytes + 41) })).toThrow("the limit is 32 MB");
    for (let count = 2; count < limits.peers; count++) room.join();
    expect(() => room.join()).toThrow("the limit is 128 peers");
  });

  test("a stack gives no part past the limit, which comes before the room's size does", {
    tags: ["long"],
  }, async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const empty = peer.save().length;
    take(peer, "left", "plank-stack");
    peer.release("left");
    expect((peer.save().length - empty) * limits.parts).toBeLessThan(limits.roomBytes / 2);

    const stranger = strangerTo(office, peer);
    stranger.doc.transact(() => {
      for (let made = 2; made < limits.parts; made++)
        stranger.write({ type: "make", kind: "nail", pose: [0, 0, 0, 0, 0, 0, 1] });
    });
    expect(peer.grab("left")).toEqual({ ok: false, reason: "the room is at its limit of 20000 parts" });
  });
});
