import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { startBot } from "../../assembly/bots/bot.ts";
import { ChunkWriter } from "../../assembly/recording/chunks.ts";
import { readRecording } from "../../assembly/recording/recording.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { runTrial } from "../../lab/trial.ts";
import { limits } from "../../peer/limits.ts";
import { UNTURNED } from "../../peer/math.ts";
import { decodeFingers, FINGER_BYTES } from "../../peer/pose/finger-coding.ts";
import { build, put, roomOf, sweep, until } from "../support/moves.ts";

const FIXTURE = readFileSync(new URL("../fixtures/recording-format-1.joinrec", import.meta.url));

function record(peer) {
  const pieces = [];
  const recorder = peer.record((bytes) => pieces.push(bytes));
  return { recorder, pieces, file: () => Buffer.concat(pieces) };
}

/** Where two values differ by more than a recording's rounding. */
function differences(replayed, shown, path = "view") {
  if (typeof shown === "number") return Math.abs(replayed - shown) <= (path.endsWith("Ms") ? 1 : 0.002) ? [] : [path];
  if (typeof shown !== "object" || typeof replayed !== "object") return replayed === shown ? [] : [path];
  const names = new Set([...Object.keys(shown), ...Object.keys(replayed)]);
  return [...names].flatMap((name) => differences(replayed[name], shown[name], `${path}.${name}`));
}

/** In an order that does not depend on when each was first seen. */
function tidied(view, without) {
  const sorted = (list, key) => list.toSorted((a, b) => key(a).localeCompare(key(b)));
  const byHand = (list) => sorted(list, ({ peer, hand }) => peer + hand);
  const { avatars, entities, holes, reaches, challenge } = view;
  return {
    ...view,
    // A recording keeps neither colours nor contacts.
    contacts: [],
    avatars: sorted(avatars, ({ id }) => id).flatMap(({ colour, blocked, ...rest }) =>
      rest.id === without ? [] : [rest],
    ),
    entities: entities.map(({ pose: { position, orientation }, ...rest }) => ({ ...rest, position, orientation })),
    holes: sorted(holes, ({ part }) => part).map(({ part, pose }) => ({ part, pose })),
    reaches: byHand(reaches),
    challenge: challenge && { ...challenge, forces: byHand(challenge.forces), ghosts: byHand(challenge.ghosts) },
  };
}

/** Has bots finish a scene while one records, and notes what that one showed as every nth chunk was written. */
async function recordBots(scene, nth) {
  const { room, peers } = await roomOf(3, { scene });
  const [first] = peers;
  const [pieces, moments] = [[], []];
  const recorder = first.record((bytes) => {
    if (pieces.push(bytes) > 1 && pieces.length % nth === 0)
      moments.push({ atMs: recorder.durationMs, digest: first.digest(), view: structuredClone(first.view()) });
  });
  const bots = peers.map(startBot);
  const isDone = ({ done, total }) => done === total;
  while (!isDone(first.view().progress) && room.now < 1_200_000) room.advance(1_000);
  for (const bot of bots) bot.stop();
  room.advance(5_000);
  recorder.stop();
  return { peers, moments, file: Buffer.concat(pieces) };
}

async function expectFaithfulReplay([scene, nth]) {
  const { peers, moments, file } = await recordBots(scene, nth);
  const recording = readRecording(file);
  const { durationMs } = recording;
  expect(recording).toMatchObject({ isCutShort: false, recorder: { id: peers[0].id } });
  expect((file.length / durationMs) * 600_000, "bytes in ten minutes").toBeLessThan(3_000_000);

  const played = [];
  for (const { atMs, digest, view } of moments) {
    expect(recording.digestAt(atMs)).toBe(digest);
    expect(differences(tidied(recording.viewAt(atMs), peers[0].id), tidied(view))).toEqual([]);
    const ms = atMs + 345.6;
    played.push({ ms, digest: recording.digestAt(ms), view: structuredClone(recording.viewAt(ms)) });
  }
  const { done, total } = recording.viewAt(durationMs).progress;
  expect(done).toBe(total);
  for (const peer of peers) expect(recording.digestAt(durationMs)).toBe(peer.digest());

  const sought = readRecording(file);
  for (const share of [0.9, 0.1, 0.55, 0.5, 1, 0, 0.3, 0.7]) {
    const { ms, digest, view } = played[Math.round(share * (played.length - 1))];
    expect(sought.viewAt(ms)).toEqual(view);
    expect(sought.digestAt(ms)).toBe(digest);
  }
}

const FAITHFUL = "a replayed %s shows what the recorder did, ends with its digest, and seeks as it plays";
test.for([
  ["archway", 1],
  ["cube", 1],
])(FAITHFUL, expectFaithfulReplay);
test.for([["stretcher", 2]])(FAITHFUL, { tags: ["long"] }, expectFaithfulReplay);

test("with no causal check, a replay ends as the recorder did, and not as the others did", async () => {
  let [file, digest] = [];
  const onStart = ([first]) => {
    const recording = record(first);
    return () => {
      recording.recorder.stop();
      [file, digest] = [recording.file(), first.digest()];
    };
  };
  const conditions = { scene: "archway", peers: 2, network: "poor", delivery: "best-effort", loss: 0.3, seconds: 25 };
  expect(await runTrial(conditions, { onStart })).toMatchObject({ converged: false });
  const recording = readRecording(file);
  expect(recording.digestAt(recording.durationMs)).toBe(digest);
});

test("a recording begun midway has what was built, fingers, pointing, marks and links, and no chat", async () => {
  const { room, peers } = await roomOf(2);
  const [ada, ben] = peers;
  build(room, ada, ben, ["foot-1", "post-1"]);
  const digest = ada.digest();
  const { file } = record(ada);
  const joints = decodeFingers(new Uint8Array(FINGER_BYTES).fill(99), "left");
  ben.track({ ...ben.body, fingers: { left: joints } });
  ben.point("right");
  ada.mark([1, 0, 2]);
  ben.say("a secret");
  room.advance(3_000);
  const late = room.join({ name: "Cy" });
  ben.leave();
  room.advance(2_000);
  ada.leave();

  const recording = readRecording(file());
  expect(recording.isCutShort).toBe(false);
  expect(recording.digestAt(0)).toBe(digest);
  const { progress, avatars, marks } = recording.viewAt(2_000);
  expect(progress.done).toBe(2);
  expect(avatars.map(({ id, pointing }) => [id, pointing])).toEqual([
    [ada.id, undefined],
    [ben.id, "right"],
  ]);
  expect(differences(avatars[1].fingers, { left: joints })).toEqual([]);
  expect(marks).toMatchObject([{ peer: ada.id, position: [1, 0, 2] }]);
  const seconds = ({ id, fromMs, untilMs }) => [id, Math.round(fromMs / 1000), Math.round(untilMs / 1000)];
  expect(recording.people.map(seconds)).toEqual([
    [ada.id, 0, 5],
    [ben.id, 0, 3],
    [late.id, 3, 5],
  ]);
  const [link] = recording.links[2].links;
  expect(link).toMatchObject({ peer: ben.id, route: "direct" });
  expect(Math.abs(link.roundTripMs - 90)).toBeLessThan(15);
  expect(file().includes("a secret")).toBe(false);
});

test("motion is smooth between frames, and a teleport is not", async () => {
  const { room, peers } = await roomOf(1);
  const [ada] = peers;
  put(ada, "left", [0, 1, 0]);
  const { recorder, file } = record(ada);
  sweep(room, [[ada, "left", [1, 1, 0]]], 1_000);
  ada.track({ ...ada.body, left: { position: [9, 1, 0], orientation: UNTURNED } });
  room.advance(500);
  recorder.stop();
  const recording = readRecording(file());
  const xAt = (ms) => recording.viewAt(ms).avatars[0].left.position[0];
  for (let ms = 100; ms < 900; ms += 5) expect(xAt(ms + 5) - xAt(ms)).toBeCloseTo(0.005, 3);
  for (let ms = 900; ms < 1_200; ms += 5) expect(xAt(ms) <= 1 || xAt(ms) === 9).toBe(true);
});

test("everyone is told who records, a late joiner too, even if it is a keeper", async () => {
  const room = await openSimulation({ scene: "archway", network: "poor" });
  const [keeper, ada] = [room.join({ name: "Keeper", invisible: true }), room.join()];
  room.advance(2_000);
  expect(ada.status().recorders).toEqual([]);
  const { recorder, file } = record(keeper);
  expect(() => record(keeper)).toThrow("already recording");
  room.advance(2_000);
  const everyone = [keeper, ada, room.join()];
  room.advance(2_000);
  for (const peer of everyone) expect(peer.status().recorders).toEqual([{ peer: keeper.id, name: "Keeper" }]);
  recorder.stop();
  until(room, () => everyone.every((peer) => peer.status().recorders.length === 0), 2_000);
  expect(readRecording(file()).people.map(({ id }) => id)).toEqual([ada.id, everyone[2].id]);
});

test("after a crash, a recording plays up to its last whole chunk, wherever the file is cut", async () => {
  const { room, peers } = await roomOf(2);
  const { pieces, file } = record(peers[0]);
  peers.map(startBot);
  room.advance(12_500);
  room.crash(peers[0]);
  room.advance(5_000);
  const whole = readRecording(file());
  expect(whole.isCutShort).toBe(true);
  expect(whole.durationMs).toBeGreaterThan(11_400);
  expect(whole.digestAt(whole.durationMs)).not.toBe(whole.digestAt(0));

  const sound = Buffer.concat(pieces.slice(0, 9));
  const endMs = whole.links[8].atMs;
  for (const kept of [0, 1, 7, 16, 17, pieces[9].length - 1]) {
    for (const zeros of [0, 4_096]) {
      const torn = pieces[9].subarray(0, zeros ? Math.min(kept, 20) : kept);
      const cut = readRecording(Buffer.concat([sound, torn, Buffer.alloc(zeros)]));
      expect(cut).toMatchObject({ isCutShort: true, durationMs: endMs });
      expect(cut.viewAt(endMs)).toEqual(whole.viewAt(endMs));
    }
  }
  expect(() => readRecording(Buffer.concat(pieces.toSpliced(4, 1)))).toThrow("damaged");
});

test("a recorder stops at the limit, and what it wrote still plays", async () => {
  const { room, peers } = await roomOf(2);
  const limit = vi.spyOn(limits, "recordingBytes", "get").mockReturnValue(10_000);
  const { recorder, file } = record(peers[0]);
  peers.map(startBot);
  until(room, () => recorder.state === "full", 30_000);
  expect(peers[0].status().recorders).toEqual([]);
  expect(readRecording(file())).toMatchObject({ isCutShort: false, durationMs: recorder.durationMs });
  limit.mockRestore();
});

describe("files", () => {
  test("one of format 2 plays, with a link through the server", () => {
    const recording = readRecording(readFileSync(new URL("../fixtures/recording-format-2.joinrec", import.meta.url)));
    expect(recording.people.map(({ name }) => name)).toEqual(["Ada", "Ben"]);
    expect(JSON.stringify(recording.links)).toContain('"route":"forwarded"');
  });

  test("one of format 1 still plays", () => {
    const recording = readRecording(FIXTURE);
    expect(recording.people.map(({ name }) => name)).toEqual(["Ada", "Ben"]);
    expect(recording.sceneAt(0).name).toBe("archway");
    expect(recording.digestAt(recording.durationMs)).toBe(
      "a6a1e38502591306f778bfa1664944554f2a528ffd5fb38e1a18232716cc9d87",
    );
    expect(recording.viewAt(5_000).avatars[1].head.position).toEqual(
      [-2.626, 1.6, 1.308].map((each) => expect.closeTo(each, 3)),
    );
  });

  const changed = (at, byte) => Uint8Array.from(FIXTURE).fill(byte, at, at + 1);
  const chunked = (...contents) => {
    const writer = new ChunkWriter();
    return Buffer.concat(contents.map((content) => writer.wrap(Uint8Array.from(content))));
  };

  test.each([
    ["is empty", () => new Uint8Array()],
    ["not a Joinery recording", () => readFileSync(new URL("../fixtures/room-format-1.joinery", import.meta.url))],
    ["format 3, which is newer", () => changed(7, 3)],
    ["too large: the limit is 128 MB", () => new Uint8Array(limits.recordingBytes + 1)],
    ["ends before its first frame", () => FIXTURE.subarray(0, 100)],
    ["damaged: the checksum", () => changed(9_000, FIXTURE[9_000] ^ 1)],
    ["damaged: the checksum of the chunk at byte 8", () => changed(11, 1)],
    ["cannot be read past 0 s", () => chunked([0, 1, 0, 2, 255, 255, 0, 0, 0])],
    ["holds no scene", () => chunked([0, 0, 0, 0, 0])],
  ])("a bad one is refused: %s", (cause, file) => {
    expect(() => readRecording(file())).toThrow(cause);
  });
});
