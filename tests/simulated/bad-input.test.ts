import { sha256 } from "@noble/hashes/sha2.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { limits } from "../../peer/limits.ts";
import { RoomFileError, readRoomFile } from "../../peer/room-file.ts";
import { DatagramError, decodeDatagram, encodeDatagram } from "../../peer/streams/datagram.ts";
import { packPose } from "../../peer/world/records.ts";
import { readScene, SceneError } from "../../peer/world/scene.ts";
import { entityOf, holdersOf, roomOf, take } from "../support/moves.ts";
import { postOffice } from "../support/post-office.ts";

const SEEDED = { seed: 1, numRuns: 1_000 };
const STRANGER = "0000abcd";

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

  test("well-formed records that make no sense crash nobody", async () => {
    const office = await postOffice(1);
    const [peer] = office.peers;
    const stranger = strangerTo(office, peer);
    const id = fc.oneof(
      fc.constantFrom("tool", "beam-stack", "__proto__"),
      fc.nat(40).map((seq) => `${STRANGER}-${seq}`),
    );
    const small = fc.nat(3);
    const pose = fc.tuple(small, small, small).map((position) => packPose({ position, orientation: [0, 0, 0, 1] }));
    const record = fc.record({
      type: fc.constantFrom(
        "make",
        "make",
        "take",
        "release",
        "rest",
        "seat",
        "attach",
        "hole",
        "insert",
        "fasten",
        "undo",
      ),
      kind: fc.constantFrom("foot", "post", "screw", "tool", "anvil"),
      place: fc.constantFrom("foot-1", "post-1", "plank", "moon"),
      ...{ entity: id, part: id, fastener: id, take: id, attachment: id, hand: fc.constant("left") },
      ...{ grip: small, turn: small, round: small, endsSeating: small, durationMs: small },
      ...{ pose, offset: pose, from: pose, to: pose, velocity: fc.tuple(small, small, small) },
      ...{
        lapse: fc.boolean(),
        flipped: fc.boolean(),
        ends: fc.array(id, { maxLength: 1 }),
        of: fc.array(id, { maxLength: 1 }),
      },
      on: fc.array(fc.tuple(id, id), { maxLength: 2 }),
      by: fc.option(fc.record({ fastener: id, point: small })),
    });
    fc.assert(
      fc.property(record, (fact) => {
        stranger.write(fact);
        office.advance(16);
        expect(
          peer
            .view()
            .entities.flatMap(({ pose }) => pose.position)
            .every(Number.isFinite),
        ).toBe(true);
      }),
      { ...SEEDED, numRuns: 600 },
    );
    expect(peer.status().dropped).toEqual({});
    expect(peer.view().entities.length).toBeGreaterThan(30);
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
    expect(() => room.join()).toThrow("the limit is 64 peers");
  });

  test("a stack gives no part past the limit, which comes before the room's size does", async () => {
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
