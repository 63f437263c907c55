import { describe, expect, test } from "vitest";
import { readRecording, simulate } from "../../index.ts";
import { roomFileOf } from "../../peer/log/room-file.ts";
import { expectAgreement } from "../support/moves.ts";
import { OLD_ROOMS, OLD_STORAGE } from "../support/old-rooms.ts";
import { shown } from "../support/shown.ts";

const shownBy = (peer) => shown(peer.view(), peer.scene, peer.digest());
const idsOn = (peer) =>
  peer
    .view()
    .entities.map(({ id }) => id)
    .sort();
const simulation = (seed = 1) => simulate({ scene: "archway", network: "transatlantic", seed });

describe.each(OLD_ROOMS)("the $name that Joinery 0.1 wrote", ({ file, recorded, expected }) => {
  test("opens from its file as it did then, and again from a new save", async () => {
    const opener = (await simulation()).join({ saved: file });
    expect(shownBy(opener)).toEqual(expected.room);
    expect(shownBy((await simulation(2)).join({ saved: opener.save() }))).toEqual(expected.room);
  });

  test("opens from the rows that a browser stored, with what a closing tab left", async () => {
    const rows = OLD_STORAGE.updates.filter(({ code }) => code === expected.code).map(({ update }) => update);
    const leftBehind = Object.entries(OLD_STORAGE.localStorage)
      .filter(([key]) => key.includes(expected.code))
      .flatMap(([, updates]) => updates.split(" "));
    const saved = roomFileOf([...rows, ...leftBehind].map((update) => new Uint8Array(Buffer.from(update, "base64"))));
    expect(shownBy((await simulation()).join({ saved }))).toEqual(expected.room);
  });

  test("reaches a friend, and merges with a newer copy of itself without doubling anything", async () => {
    const earlier = await simulation();
    const first = earlier.join({ saved: file });
    const ids = idsOn(first);
    earlier.advance(5_000);

    const room = await simulation(2);
    const peers = [room.join({ saved: first.save() }), room.join({ saved: file }), room.join({ scene: null })];
    room.until(() => peers[2].scene && [...peers[2].scene.models.values()].every(({ bytes }) => bytes));
    room.advance(4_000);
    expectAgreement(room, peers);
    for (const peer of peers) {
      expect(idsOn(peer)).toEqual(ids);
      expect(shownBy(peer)).toMatchObject({ progress: expected.room.progress, models: expected.room.models });
      expect(peer.view().entities.flatMap(({ holders }) => holders)).toEqual([]);
    }
  });

  test("plays from its recording as it did then", () => {
    const recording = readRecording(recorded);
    const { durationMs, people, moments } = expected.recording;
    expect(recording).toMatchObject({ durationMs, isCutShort: false, people: people.map((name) => ({ name })) });
    for (const { atMs, digest, progress, entities, heads } of moments) {
      const view = recording.viewAt(atMs);
      expect([recording.digestAt(atMs), view.progress, view.entities.length]).toEqual([digest, progress, entities]);
      expect(view.avatars.map(({ head }) => head.position)).toEqual(
        heads.map((position) => position.map((each) => expect.closeTo(each, 2))),
      );
    }
    const atEnd = shown(recording.viewAt(durationMs), recording.sceneAt(durationMs), "");
    expect(atEnd).toMatchObject({ models: expected.room.models, fasteners: expected.room.fasteners });
  });
});
