import { describe, expect, test, vi } from "vitest";
import { limits } from "../../peer/limits.ts";
import { loadWrtc } from "../../peer/node/wrtc.ts";
import { CHUNK_BYTES, reassembler, splitIntoChunks } from "../../peer/transport/chunks.ts";
import { invitationLink, newRoomCode, normaliseRoomCode, parseLink } from "../../peer/transport/link.ts";
import { realHost } from "../../peer/transport/real-host.ts";

const CODE = "abcd-efgh-jkmn-prst";

describe("room codes", () => {
  test("are distinct, in short groups, free of look-alikes, and of at least 60 bits", () => {
    const codes = Array.from({ length: 500 }, newRoomCode);
    const letters = new Set(codes.join("").replaceAll("-", ""));
    expect(new Set(codes).size).toBe(codes.length);
    expect(16 * Math.log2(letters.size)).toBeGreaterThan(60);
    for (const code of codes) {
      expect(code).toMatch(/^[^\d\Wiloquv]{4}(-[^\d\Wiloquv]{4}){3}$/);
      expect(normaliseRoomCode(code)).toBe(code);
    }
  });

  test.each([
    "ABCD EFGH JKMN PRST",
    " abcdefghjkmnprst\n",
    "abcd–efgh—jkmn-prst",
    `#${CODE}`,
    `https://example.test:8080/?scene=gazebo#${CODE}`,
    "localhost:8080/#abcd%20efgh%20jkmn%20prst",
  ])("%j is the same room", (typed) => {
    expect(normaliseRoomCode(typed)).toBe(CODE);
  });

  test.each(["My Room 1", "café", "100%", "a#b#c", "%2541", "庭"])("%j is a room too, and survives a link", (typed) => {
    const code = normaliseRoomCode(typed);
    expect(code).not.toBe("");
    expect(parseLink(invitationLink("http://localhost/", typed)).code).toBe(code);
  });

  test.each(["", " - ", "http://localhost:8080/?scene=gazebo"])("%j holds no code", (typed) => {
    expect(normaliseRoomCode(typed)).toBe("");
    expect(() => invitationLink("http://localhost/", typed)).toThrow(/room code is missing/);
  });
});

describe("links", () => {
  test("give the code, scene, name and signalling address", () => {
    expect(parseLink(`http://localhost:81/?scene=gazebo&timing=bucket&name=Ada+L#${CODE}`)).toEqual({
      code: CODE,
      timing: "bucket",
      scene: "gazebo",
      name: "Ada L",
      signalling: "ws://localhost:81/signalling",
    });
    expect(parseLink("https://example.test/app/index.html")).toEqual({
      signalling: "wss://example.test/app/signalling",
    });
  });

  test("lose the sender's name and scene in an invitation", () => {
    expect(invitationLink("https://example.test/app/?scene=gazebo&name=Ada#old", CODE)).toBe(
      `https://example.test/app/#${CODE}`,
    );
  });

  test.each([CODE, "localhost:8080", "ftp://example.test/#a", "http://"])("%j is refused", (link) => {
    expect(() => parseLink(link)).toThrow(/is not a link to a room/);
  });
});

describe("chunks", () => {
  function carry(...messages: Uint8Array[]) {
    const arrived: (Uint8Array | string)[] = [];
    const note = (outcome: Uint8Array | string) => arrived.push(outcome);
    messages.flatMap(splitIntoChunks).forEach(reassembler(note, note));
    return arrived;
  }

  test.each([1, CHUNK_BYTES - 1, CHUNK_BYTES, 2 * (CHUNK_BYTES - 1)])("carry a message of %i bytes", (length) => {
    const message = Uint8Array.from({ length }, (_, index) => index % 251);
    expect(carry(message, message)).toEqual([message, message]);
  });

  test("drop a message larger than a room may be, and carry the next", () => {
    const next = Uint8Array.of(1);
    expect(carry(new Uint8Array(limits.roomBytes + 1), next)).toEqual(["oversized document message", next]);
  });
});

test("the real host's loop runs in Node until it is stopped", () => {
  vi.useFakeTimers();
  const frame = vi.fn();
  const stop = realHost().loop(frame);
  vi.advanceTimersByTime(160);
  stop();
  vi.advanceTimersByTime(160);
  vi.useRealTimers();
  expect(frame).toHaveBeenCalledTimes(10);
});

test("a candidate that arrives as its connection closes is no error", async () => {
  const { RTCPeerConnection } = await loadWrtc();
  const [offerer, answerer] = [new RTCPeerConnection(), new RTCPeerConnection()];
  offerer.createDataChannel("");
  await answerer.setRemoteDescription(await offerer.createOffer());
  await expect(answerer.addIceCandidate({ candidate: "nonsense", sdpMid: "0" })).rejects.toThrow();
  const adding = answerer.addIceCandidate({ candidate: "candidate:1 1 udp 1 127.0.0.1 9 typ host", sdpMid: "0" });
  for (const connection of [answerer, offerer]) connection.close();
  await expect(adding).resolves.toBeUndefined();
});
