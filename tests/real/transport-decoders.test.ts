import fc from "fast-check";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { expect, onTestFinished, test, vi } from "vitest";
import { readSyncMessage, writeUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { reassembler, splitIntoChunks } from "../../peer/transport/chunks.ts";
import { documentReader } from "../../peer/transport/document-messages.ts";
import { deriveRoomKeys } from "../../peer/transport/room-keys.ts";
import { readFrame, SIGNALLING_VERSION } from "../../peer/transport/signalling-frames.ts";

const RUNS = { seed: 1, numRuns: 2_000 };
const keys = await deriveRoomKeys("a room");
const published = (data: unknown) => JSON.stringify({ type: "publish", topic: keys.topic, data });
const MALFORMED = { type: "dropped", cause: "malformed signalling frame" };

test("arbitrary bytes, as a signalling frame or as its sealed data, are dropped", async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 200 }), async (bytes) => {
      const buffer = Buffer.from(bytes);
      for (const frame of [bytes, buffer.toString(), published(buffer.toString("base64"))]) {
        expect(await readFrame(frame, keys)).toEqual(MALFORMED);
      }
    }),
    RUNS,
  );
});

test("a sealed message with any one field replaced is dropped, or is still well formed", async () => {
  const message = {
    version: SIGNALLING_VERSION,
    type: "signal",
    from: "0000000a",
    to: "0000000b",
    attempt: 1,
    connection: "document",
    signal: { type: "offer" },
  };
  expect(await readFrame(published(await keys.seal(message)), keys)).toMatchObject({ type: "message" });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.keys(message)), fc.jsonValue(), async (field, value) => {
      const reading = await readFrame(published(await keys.seal({ ...message, [field]: value })), keys);
      const isValid = Number.isSafeInteger(value) && (field === "attempt" || (field === "version" && value === 1));
      expect(reading.type).toBe(isValid ? "message" : "dropped");
    }),
    RUNS,
  );
});

test("ICE servers that a connection would throw on are dropped", async () => {
  const frame = (url: unknown) => JSON.stringify({ type: "ice", stun: { urls: [url] }, relayOnly: false });
  expect(await readFrame(frame("stun:[::1]:3478"), keys)).toMatchObject({ type: "ice" });
  const nearMisses = fc.constantFrom("stun:", "stun:a:0", "stun:a:70000", "turn:a", "stun://a", "stun:a?transport=udp");
  await fc.assert(
    fc.asyncProperty(fc.oneof(nearMisses, fc.jsonValue()), async (url) => {
      expect(await readFrame(frame(url), keys)).toEqual(MALFORMED);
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

  // y-protocols logs an update that fails halfway, and does not throw.
  const logged = vi.spyOn(console, "error").mockImplementation((_text, error) => {
    throw error;
  });
  onTestFinished(() => logged.mockRestore());
  const outcomes = new Set<string>();
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), framed, damaged), (message) => {
      const doc = new Y.Doc();
      let outcome = "lost";
      const apply = (bytes: Uint8Array): void => {
        readSyncMessage(decoding.createDecoder(bytes.subarray(1)), encoding.createEncoder(), doc, null);
        outcome = "read";
      };
      const note = (what: string): void => {
        outcome = what;
      };
      documentReader(apply, note, () => note("datagram"))(message);
      outcomes.add(outcome);
    }),
    { ...RUNS, numRuns: 10_000 },
  );
  expect([...outcomes].sort()).toEqual(["datagram", "malformed document message", "read"]);
});
