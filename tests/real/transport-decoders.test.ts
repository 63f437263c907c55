import fc from "fast-check";
import * as encoding from "lib0/encoding";
import { expect, test } from "vitest";
import { writeUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { reassembler, splitIntoChunks } from "../../peer/transport/chunks.ts";
import { DocumentSync } from "../../peer/transport/document-sync.ts";
import { sealFrame, unsealFrame, withPeer } from "../../peer/transport/forwarded-frame.ts";
import { ForwardedLink } from "../../peer/transport/forwarded-link.ts";
import { deriveRoomKeys } from "../../peer/transport/room-keys.ts";
import { readFrame, SIGNALLING_VERSION, sealMessage, unsealMessage } from "../../peer/transport/signalling-frames.ts";

const RUNS = { seed: 1, numRuns: 2_000 };
const keys = await deriveRoomKeys("a room");
const published = (data: unknown) => JSON.stringify({ type: "publish", topic: keys.topic, data });
const MALFORMED = { type: "dropped", cause: "malformed signalling frame" };

test("arbitrary bytes, as a signalling frame or as its sealed data, are dropped", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => {
      const buffer = Buffer.from(bytes);
      for (const frame of [bytes, buffer.toString(), published(buffer.toString("base64"))]) {
        expect(readFrame(frame, keys)).toEqual(MALFORMED);
      }
    }),
    RUNS,
  );
});

test("a signal with any one field replaced is dropped, or is still well formed, and opens only with its pair's key", () => {
  const signal = { type: "signal", attempt: 1, connection: "document", signal: { type: "offer" } };
  const secret = new Uint8Array(32).fill(1);
  const message = { version: SIGNALLING_VERSION, ...sealMessage(signal, "0000000a", "0000000b", secret) };
  const open = (outer, key = secret) => {
    const reading = readFrame(published(keys.seal(outer)), keys);
    return reading.type === "message" ? unsealMessage(reading.message, key) : undefined;
  };
  expect(open(message)).toEqual(signal);
  expect([open(message, keys.broadcastKey), open({ ...message, from: "0000000c" })]).toEqual([undefined, undefined]);
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(message)), fc.jsonValue(), (field, value) => {
      expect(open({ ...message, [field]: value })).toEqual(value === message[field] ? signal : undefined);
    }),
    RUNS,
  );
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(signal)), fc.jsonValue(), (field, value) => {
      const opened = unsealMessage(sealMessage({ ...signal, [field]: value }, "0000000a", "0000000b", secret), secret);
      expect(opened !== undefined).toBe(field === "attempt" && Number.isSafeInteger(value));
    }),
    RUNS,
  );
});

test("ICE servers that a connection would throw on are dropped", () => {
  const frame = (url: unknown) => JSON.stringify({ type: "ice", stun: { urls: [url] }, relayOnly: false });
  expect(readFrame(frame("stun:[::1]:3478"), keys)).toMatchObject({ type: "ice" });
  const nearMisses = fc.constantFrom("stun:", "stun:a:0", "stun:a:70000", "turn:a", "stun://a", "stun:a?transport=udp");
  fc.assert(
    fc.property(fc.oneof(nearMisses, fc.jsonValue()), (url) => {
      expect(readFrame(frame(url), keys)).toEqual(MALFORMED);
    }),
    RUNS,
  );
});

test("after any chunks at all, and a last one, the next message arrives whole", () => {
  const chunk = fc.tuple(fc.nat(2), fc.uint8Array()).map(([mark, rest]) => Uint8Array.of(mark, ...rest));
  fc.assert(
    fc.property(fc.array(fc.oneof(chunk, fc.uint8Array())), fc.uint8Array({ minLength: 1 }), (chunks, message) => {
      const arrived: Uint8Array[] = [];
      const receive = reassembler(
        (whole) => arrived.push(whole),
        () => {},
      );
      [...chunks, Uint8Array.of(0, 0), ...splitIntoChunks(message)].forEach(receive);
      expect(arrived.at(-1)).toEqual(message);
    }),
    RUNS,
  );
});

test("a document message that is arbitrary or damaged is counted, or applies without an error", () => {
  const author = new Y.Doc();
  author.clientID = 7;
  author.getArray("log").push([{ type: "take", pose: [1, 2, 3] }, "text"]);
  author.getMap("scenes").set("hash", "scene");
  author.getArray("log").push([5]);
  author.getArray("log").delete(0);
  const sound = encoding.encode((encoder) => {
    encoding.writeVarUint(encoder, 0);
    writeUpdate(encoder, Y.encodeStateAsUpdate(author));
  });
  const damaged = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 3 }).map((changes) => {
    const bytes = sound.slice();
    for (const [at, byte] of changes) bytes[at] = byte;
    return bytes;
  });
  const framed = fc
    .tuple(fc.nat(2), fc.uint8Array())
    .map(([step, rest]) => Uint8Array.of(0, step, rest.length, ...rest));

  const outcomes = new Set<string>();
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), framed, damaged), (message) => {
      let outcome = "read";
      const note = (what: string): void => {
        outcome = what;
      };
      new DocumentSync(new Y.Doc(), { dropped: note, datagram: () => note("datagram") }).receive("0000000a", message);
      outcomes.add(outcome);
    }),
    { ...RUNS, numRuns: 10_000 },
  );
  expect([...outcomes].sort()).toEqual(["datagram", "malformed document message", "read"]);
});

test("a signal that the first release sealed is read, and found to be older", async () => {
  expect(keys.topic).toBe("4b11663159212ae45d45e4d3557f78e0");
  const sealed =
    "oe7CteaUT6W4tKwZH5bA5LVKHiw5Hbvhsifcpdc24/AkT29B2BC2Yv1dfL34G31wE/QB9/tWFpUPefCg1xawUCieRdEl7IdkMFRC/k8=";
  expect(readFrame(published(sealed), keys)).toEqual({ type: "dropped", cause: "older version" });
});

test("a forwarded frame opens only for its addressee, as from its sender, and arbitrary bytes never do", () => {
  const key = keys.broadcastKey;
  const [from, to, other] = ["0000000a", "0000000b", "0000000c"];
  const sealed = sealFrame(key, { from, to, mayDrop: true }, Uint8Array.of(1, 2, 3));
  expect(unsealFrame(key, to, withPeer(sealed, from))).toEqual(Uint8Array.of(1, 2, 3));
  expect(unsealFrame(key, to, withPeer(sealed, other))).toBeUndefined();
  expect(unsealFrame(key, other, withPeer(sealed, from))).toBeUndefined();
  expect(unsealFrame(key, from, sealed)).toBeUndefined();
  expect(unsealFrame(new Uint8Array(32), to, withPeer(sealed, from))).toBeUndefined();
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 100 }), (bytes) => unsealFrame(key, to, bytes) === undefined),
    RUNS,
  );
});

test("a forwarded link takes any payload, and counts those that it cannot read", () => {
  const causes = new Set<string>();
  const ignore = () => {};
  const link = new ForwardedLink({
    ...{ now: () => 0, nextEpoch: () => 1, isReady: () => true, dropped: (cause) => causes.add(cause) },
    ...{ send: ignore, onDatagram: ignore, onMessage: ignore, onLoss: ignore },
  });
  const small = fc.array(fc.nat(5), { maxLength: 5 }).map((bytes) => Uint8Array.from(bytes));
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), small), (payload) => {
      link.sendMessage(Uint8Array.of(1));
      link.receive(payload);
    }),
    RUNS,
  );
  expect([...causes]).toContain("malformed forwarded frame");
});
