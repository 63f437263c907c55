import fc from "fast-check";
import { expect, test } from "vitest";
import * as vectors from "../../assembly/challenges/vectors.ts";
import { readRecording } from "../../assembly/recording/recording.ts";
import * as geometry from "../../peer/math.ts";
import { decodeFingers, FINGER_BYTES } from "../../peer/pose/finger-coding.ts";
import { atTheCube, lift } from "../support/forces.ts";
import { build, entityOf, expectAgreement, put, roomOf, take } from "../support/moves.ts";
import { cross, nail } from "../support/yard.ts";

/** Tries to change everything that can be reached from the value. What is frozen refuses with a `TypeError`. */
function spoil(value, seen = new Set()) {
  if (typeof value !== "object" || value === null || seen.has(value)) return;
  seen.add(value);
  const attempt = (change) => {
    try {
      change();
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
  };
  if (value instanceof Uint8Array) return void value.fill(7);
  for (const part of value instanceof Map ? [...value.values()] : Object.values(value)) spoil(part, seen);
  for (const key of Object.keys(value)) attempt(() => Object.assign(value, { [key]: 77 }));
  attempt(() => (value instanceof Map ? value.clear() : Array.isArray(value) ? value.push(77) : undefined));
}

const outputsOf = (peer) => [peer.view(), peer.body, peer.scene, peer.status()];
const fingers = { right: decodeFingers(new Uint8Array(FINGER_BYTES).fill(90), "right") };

const SCRIPTS = {
  async archway(watch) {
    const { room, peers, a, b } = await roomOf(2);
    const look = watch(peers);
    a.track({ ...a.body, fingers });
    a.mark([1, 0, 1]);
    a.say("here");
    build(room, a, b, ["foot-1", "post-1"]);
    take(a, "left", "plank-stack");
    put(a, "left", [4, 1, 4]);
    room.advance(500);
    look();
    b.release("right");
    return { room, peers };
  },
  async yard(watch) {
    const { room, peers, a } = await roomOf(2, { scene: "yard" });
    watch(peers);
    const [lower] = cross(room, a);
    nail(room, a, [0, 0.1, 0]);
    take(a, "left", lower);
    return { room, peers };
  },
  async cube(watch) {
    const { room, peers } = await atTheCube();
    watch(peers);
    lift(room, peers, 1.5);
    room.advance(6_000);
    expect(peers[0].view().challenge.ending.succeeded).toBe(true);
    return { room, peers };
  },
};

/** Runs a script in which each peer is looked at, and gives all that each then shows and would save. */
async function outcomeOf(script, handle) {
  const { room, peers } = await script((peers) => {
    const look = () => peers.flatMap(outputsOf).forEach((output) => void handle(output));
    let frames = 0;
    peers[0].on("frame", () => frames++ % 150 === 0 && look());
    for (const peer of peers) for (const name of ["change", "notice", "chat"]) peer.on(name, (each) => handle(each));
    return look;
  });
  room.advance(1_000);
  return peers.map((peer) => structuredClone([peer.digest(), peer.save(), ...outputsOf(peer)]));
}

test.each(Object.keys(SCRIPTS))("changing all that a peer gives out changes nothing in %s", async (scene) => {
  const untouched = await outcomeOf(SCRIPTS[scene], () => {});
  expect(await outcomeOf(SCRIPTS[scene], spoil)).toEqual(untouched);
});

test("nor does changing a recording's view or scene", async () => {
  const pieces = [];
  const { room, peers } = await SCRIPTS.archway(([a]) => {
    a.record((bytes) => pieces.push(bytes));
    a.on("change", (update) => spoil(update));
    return () => {};
  });
  peers[0].leave();
  room.advance(100);
  const recording = readRecording(Buffer.concat(pieces));
  for (const ms of [0, 3_333, recording.durationMs]) {
    const read = () => [recording.viewAt(ms), recording.sceneAt(ms), recording.digestAt(ms)];
    const before = structuredClone(read());
    spoil(read());
    expect(structuredClone(read())).toEqual(before);
  }
  expect(recording.viewAt(recording.durationMs).progress.done).toBe(2);
});

test("what has not changed is not copied, and a view that was kept stays as it was", async () => {
  const { room, peers, a, b } = await roomOf(2);
  build(room, a, b, ["foot-1", "post-1"]);
  b.release("right");
  expectAgreement(room, peers);
  const [still, { scene }] = [a.view(), a];
  room.advance(500);
  for (const list of ["entities", "places", "holes", "fasteners"]) expect(a.view()[list]).toBe(still[list]);
  expect(a.scene).toBe(scene);

  const tool = entityOf(a, "tool");
  take(a, "right", "tool");
  put(a, "right", [3, 1, 3]);
  room.advance(700);
  expect(a.view().entities.filter((entity) => !still.entities.includes(entity))).toMatchObject([{ id: "tool" }]);
  expect(still.entities.find(({ id }) => id === "tool")).toEqual(tool);
});

test("the simulation's own geometry gives the same bits as that which is given views", () => {
  const number = fc.double({ min: -9, max: 9, noNaN: true });
  const pose = fc.record({
    position: fc.tuple(number, number, number),
    orientation: fc.tuple(number, number, number, number),
  });
  const agree = (p, q, by) => {
    const [a, b] = [p.position, q.position];
    const special = {
      scale: [a, by],
      capLength: [a, by],
      rotate: [a, q.orientation],
      toWorld: [p, b],
      toLocal: [p, b],
      relativeTo: [p, q],
    };
    for (const [name, own] of Object.entries(vectors)) {
      const given = special[name] ?? [a, b, by];
      expect(own(...given), name).toEqual(Reflect.get(geometry, name)(...given));
    }
  };
  fc.assert(fc.property(pose, pose, number, agree), { seed: 1, numRuns: 200 });
});
