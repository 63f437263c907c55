/** @module-tag long */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { startBot } from "../../assembly/bots/bot.ts";
import { createPeer } from "../../assembly/peer.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { decodeInputPacket, encodeInputPacket } from "../../modules/simulation/input-packet.ts";
import { limits } from "../../peer/limits.ts";
import { add, distance } from "../../peer/math.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { importBundled } from "../support/bundled.ts";
import { apart, atTheCube, CUBE_HEIGHT, lift, onFace, pressTo } from "../support/forces.ts";
import {
  entityOf,
  expectAgreement,
  partition,
  positionOf,
  put,
  roomOf,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";

const { runTrial } = await importBundled("lab/trial.ts");

const challengeOf = (peer) => peer.view().challenge;
const heightOf = (peer) => positionOf(peer, "cube")[1];

function stretcherWith(changes) {
  const file = builtInScenes.get("stretcher");
  return readScene({ ...file, challenge: { ...file.challenge, ...changes } });
}

describe.each(["cube", "stretcher"])("bots finish %s, and agree", (scene) => {
  test.each(scene === "cube" ? [2, 3] : [2])("on poor, %i of them", async (peers) => {
    const result = await runTrial({ scene, network: "poor", peers, seed: peers });
    expect(result).toMatchObject({ completed: true, converged: true, violations: [] });
    expect(result.challenge.ending).toMatchObject({ succeeded: true, dropped: [] });
    expect(result.challenge.divergenceMetres.atRest).toBeLessThan(0.001);
  });
});

describe("the cube", () => {
  test("cannot be grabbed, nor lifted by one bot, nor by one person's two hands", async () => {
    const { room, peers } = await roomOf(1, { scene: "cube" });
    const [alone] = peers;
    const bot = startBot(alone);
    watch(room, 15_000, () => expect(heightOf(alone)).toBeLessThan(CUBE_HEIGHT + 0.001));
    expect(challengeOf(alone).forces).toHaveLength(1);
    bot.stop();
    expect(alone.grab("right")).toEqual({ ok: false, reason: "nobody can grab the cube: two press on opposite faces" });
    expect(entityOf(alone, "cube").grips).toEqual([]);

    put(alone, "left", onFace(-1, 0.03));
    put(alone, "right", onFace(1, 0.03));
    const up = [
      [alone, "left", onFace(-1, 0.03, 1.4)],
      [alone, "right", onFace(1, 0.03, 1.4)],
    ];
    sweep(room, up, 1_500, () => expect(heightOf(alone)).toBeLessThan(CUBE_HEIGHT + 0.05));
  });

  test("pushes back in proportion to how far a hand presses in, and slips from a light touch", async () => {
    const { room, a, b, peers } = await atTheCube();
    for (const [depth, newtons] of [
      [0.02, 36],
      [0.005, 9],
    ]) {
      pressTo(room, peers, depth, CUBE_HEIGHT, 300);
      room.advance(500);
      expect(challengeOf(b).forces.find(({ peer }) => peer === a.id).newtons).toBeCloseTo(newtons, -0.5);
    }
    pressTo(room, peers, 0.005, 1.05, 500);
    expect(heightOf(a)).toBeCloseTo(CUBE_HEIGHT, 2);
  });

  test("must stay above the line for five seconds together, and the ending is kept in the room", async () => {
    const { room, a, b, peers } = await atTheCube();
    lift(room, peers);
    room.advance(3_000);
    pressTo(room, peers, 0.03, 1.1, 500);
    pressTo(room, peers, 0.03, 1.4, 500);
    room.advance(4_000);
    expect(a.view().progress).toEqual({ done: 0, total: 1 });
    room.advance(2_000);
    expect(challengeOf(a).ending).toMatchObject({ succeeded: true, aloftMs: 5_000 });
    expect(challengeOf(b).ending).toEqual(challengeOf(a).ending);

    const reopened = (await openSimulation({ scene: "cube", seed: 9 })).join({ saved: b.save() });
    expect(challengeOf(reopened).ending).toEqual(challengeOf(a).ending);
    expect(reopened.view().progress).toEqual({ done: 1, total: 1 });
  });

  test("is left alone by a hand that jumps from one side of it to the other", async () => {
    const { room, a } = await atTheCube();
    put(a, "right", onFace(1, -0.05));
    room.advance(500);
    expect(positionOf(a, "cube")[0]).toBe(0);
  });

  test("does not creep under a touch too light to slide it", async () => {
    const { room, a, b } = await atTheCube();
    put(b, "right", onFace(1, -0.2));
    put(a, "right", onFace(-1, 0.003));
    room.advance(500);
    const [settledAt] = positionOf(a, "cube");
    room.advance(3_000);
    expect(positionOf(a, "cube")[0]).toBeCloseTo(settledAt, 6);
  });

  test("has a ghost where the partner shows it", async () => {
    const { room, a, b, peers } = await atTheCube({ timing: "immediate", network: "poor" });
    put(a, "right", onFace(-1, 0.06));
    room.advance(50);
    lift(room, peers);
    pressTo(room, peers, -0.3, 1.4, 100);
    room.advance(3_000);
    expect(apart(a, b)).toBeGreaterThan(0.002);
    expect(distance(challengeOf(a).ghosts[0].position, positionOf(b, "cube"))).toBeLessThan(0.0003);
  });

  test("ends in the very same place at 20 and at 90 frames a second", async () => {
    async function endAt(framesPerSecond) {
      const loopOn = (room) => (frame) => {
        const next = () => room.timeline.at(room.now + 1000 / framesPerSecond, () => [frame(), next()]);
        next();
        return () => {};
      };
      const { room, a, b, peers } = await atTheCube({ network: { delayMs: 45 } }, (room) => ({
        create: (options) => createPeer({ ...options, host: { ...options.host, loop: loopOn(room) } }),
      }));
      lift(room, peers);
      put(a, "right", onFace(-1, 0.08, 1.45));
      room.advance(70);
      pressTo(room, peers, -0.3, 1.5, 100);
      room.advance(3_000);
      return [positionOf(a, "cube"), positionOf(b, "cube")];
    }
    const slow = await endAt(20);
    expect(distance(slow[0], [0, CUBE_HEIGHT, 0])).toBeGreaterThan(0.01);
    expect(await endAt(90)).toEqual(slow);
  });
});

describe.each([undefined, "lockstep", "trailing-state", "bucket"])("coming and going, with timing %s", (timing) => {
  test("a late joiner sees the cube held up, and it falls for all when a holder dies", async () => {
    const { room, a, b, peers } = await atTheCube({ timing });
    lift(room, peers);
    const late = room.join({ scene: null, clockOffsetMs: 5_000 });
    watch(room, 2_000, () => expect(heightOf(a)).toBeGreaterThan(1.3));
    expect(apart(a, late)).toBeLessThan(0.001);
    // The referee is the lower id.
    const [referee, other] = a.id < b.id ? [a, b] : [b, a];
    room.crash(referee);
    room.advance(6_000);
    expect(heightOf(other)).toBeLessThan(CUBE_HEIGHT + 0.001);
    expect(apart(other, late)).toBeLessThan(0.001);
    expectAgreement(room, [other, late]);
  });

  test("after a partition, the side that did more is kept", async () => {
    const { room, a, b } = await atTheCube({ timing });
    const [referee, other] = a.id < b.id ? [a, b] : [b, a];
    put(referee, "right", [0, 1, 3]);
    partition(room, [a], [b]);
    room.advance(4_000);
    sweep(room, [[other, "right", onFace(other === a ? -1 : 1, 0.1)]], 2_000);
    put(other, "right", onFace(other === a ? -1 : 1, -1));
    room.advance(6_000);
    const pushedTo = positionOf(other, "cube");
    partition(room, [a], [b], "transatlantic");
    expectAgreement(room, [a, b]);
    expect(Math.abs(pushedTo[0])).toBeGreaterThan(0.05);
    expect(distance(positionOf(referee, "cube"), pushedTo)).toBeLessThan(0.001);
  });
});

describe("the stretcher", () => {
  async function carrying(scene = undefined) {
    const room = await openSimulation({ scene: "stretcher", network: "poor" });
    const peers = [room.join({ scene }), room.join({ scene })];
    room.advance(2_000);
    for (const [grip, peer] of peers.entries()) take(peer, "right", "stretcher", grip);
    const move = (offsets, ms) =>
      sweep(
        room,
        peers.map((peer, index) => [peer, "right", add(peer.body.right.position, offsets[index] ?? offsets[0])]),
        ms,
      );
    move([[0, 0.3, 0]], 1_000);
    return { room, peers, move };
  }

  test("keeps its load while it is level, sheds it when tilted, and all agree on what fell and where it lies", async () => {
    const { room, peers, move } = await carrying();
    const [a, b] = peers;
    move([[0, 0, 1.5]], 4_000);
    room.advance(1_000);
    expect(challengeOf(a).dropped).toEqual([]);
    expect(challengeOf(a).offPathMetres).toBeCloseTo(0.75, 0.7);
    move(
      [
        [0.2, -0.6, 0],
        [-0.2, 0.6, 0],
      ],
      1_500,
    );
    room.advance(4_000);
    for (const peer of peers) peer.release("right");
    room.advance(3_000);
    expectAgreement(room, peers);
    const reopened = (await openSimulation({ scene: "stretcher", seed: 9 })).join({ saved: b.save() });
    for (const peer of [a, b, reopened]) expect(challengeOf(peer).dropped).toEqual(["crate", "parcel", "tin"]);
    for (const id of ["stretcher", "crate", "parcel", "tin"]) {
      expect(positionOf(a, id)[1]).toBeLessThan(0.5);
      expect(Math.max(apart(a, b, id), apart(a, reopened, id))).toBeLessThan(0.001);
    }
  });

  test("does not pass through a wall, which takes it out of the hands", async () => {
    const { room, peers, move } = await carrying(stretcherWith({ load: [] }));
    move([[0.5, 0, -7]], 5_000);
    move([[0, 0, -3]], 3_000);
    room.advance(1_000);
    expect(positionOf(peers[0], "stretcher")[2]).toBeGreaterThan(-4.35);
    expect(entityOf(peers[0], "stretcher").holders).toEqual([]);
  });

  test("is failed, for everyone, when the time runs out", async () => {
    const { room, peers } = await carrying(stretcherWith({ limitSeconds: 3 }));
    until(room, () => peers.every((peer) => challengeOf(peer).ending));
    expect(challengeOf(peers[1]).ending).toMatchObject({ succeeded: false, durationMs: 3_000 });
    expect(peers[1].view().progress.done).toBe(0);
    expect(readScene(builtInScenes.get("stretcher")).challenge.limitMs).toBe(480_000);
  });

  test("with the largest load, still reaches a late joiner in datagrams of the allowed size", async () => {
    const load = Array.from({ length: limits.load }, (_, index) => ({
      kind: "tin",
      massKg: 1,
      position: [-5.6 + 0.3 * index, 0.76, 4],
    }));
    const { room, peers, move } = await carrying(stretcherWith({ load }));
    const late = room.join({ scene: null });
    move([[1, 0, 0]], 3_000);
    room.advance(1_500);
    expect(apart(peers[0], late, "tin.5")).toBeLessThan(0.005);
    expect([...peers, late].map((peer) => peer.status().dropped)).toEqual([{}, {}, {}]);
  });
});

describe("the perception filter", () => {
  test("shows a thrown thing leave the thrower in their time, and arrive in the present", async () => {
    const { room, peers } = await roomOf(3, { network: { delayMs: 150 } });
    const [thrower, filtering, plain] = peers;
    const standAt = (peer, x) => peer.track({ ...peer.body, head: { ...peer.body.head, position: [x, 1.5, 20] } });
    const plank = take(thrower, "right", "joiner-stack");
    standAt(thrower, 0);
    for (const peer of [filtering, plain]) standAt(peer, 5.5);
    put(thrower, "right", [-0.6, 1, 20]);
    room.advance(2_000);
    room.setLink(filtering, plain, "lan");
    room.advance(20_000);
    filtering.filtersPerception = true;
    sweep(room, [[thrower, "right", [0, 1.4, 20]]], 112);
    thrower.release("right");
    const behind = [];
    watch(room, 900, () => behind.push(positionOf(plain, plank)[0] - positionOf(filtering, plank)[0]));
    expect(Math.max(...behind.slice(0, 25))).toBeGreaterThan(0.2);
    expect(positionOf(plain, plank)[0]).toBeGreaterThan(4);
    expect(Math.abs(behind.at(-1))).toBeLessThan(0.05);
    expectAgreement(room, peers);
    expect(apart(plain, filtering, plank)).toBe(0);
  });

  test.each(["lag-and-warp", "bucket"])(
    "over %s, shows a far cube as late as the person beside it, and a near one not at all",
    async (timing) => {
      const { room, a, b, peers } = await atTheCube({ timing, network: { delayMs: 100 } });
      const watcher = room.join();
      const standAt = (peer, position) => peer.track({ ...peer.body, head: { ...peer.body.head, position } });
      const lagOf = (position) => {
        standAt(watcher, position);
        watcher.filtersPerception = false;
        const present = heightOf(watcher);
        watcher.filtersPerception = true;
        return present - heightOf(watcher);
      };
      standAt(a, [-1.5, 1.6, 0]);
      standAt(b, [1.5, 1.6, 0]);
      room.advance(2_000);
      lift(room, peers, 1.6);
      // It is rising at 0.5 m/s.
      expect(lagOf([0, 1.6, 30])).toBeCloseTo(0.05, 1.7);
      expect(lagOf([0, 1.6, 0.4])).toBeLessThan(0.01);
    },
  );
});

test("a bulletin comes back as it was sent, and any other bytes are refused or harmless", async () => {
  const strokes = [{ hand: "right", grip: 1, from: [1, -2, 3], to: [40, 50, -60_000] }];
  const inputs = [
    { step: 7, rampSteps: 16, strokes },
    { step: 2 ** 40, rampSteps: 1, strokes: [] },
  ];
  const bulletin = {
    through: 2 ** 40,
    inputs,
    acknowledged: -1,
    shown: [4, 5, 6],
    checkpoint: { step: 8, numbers: [0.1, -1e-9] },
  };
  const sound = encodeInputPacket(bulletin);
  expect(decodeInputPacket(sound)).toEqual(bulletin);
  fc.assert(
    fc.property(fc.nat(sound.length - 1), fc.uint8Array({ maxLength: 8 }), (at, noise) => {
      const read = decodeInputPacket(
        Uint8Array.from([...sound.slice(0, at), ...noise, ...sound.slice(at + noise.length)]),
      );
      expect(read?.inputs.every(({ step, rampSteps }) => step <= read.through && rampSteps > 0) ?? true).toBe(true);
    }),
    { seed: 1, numRuns: 2_000 },
  );
});
