import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { aboutAxis, add, angleBetween, distance, rotate, scale, unit } from "../../peer/math.ts";
import { decodeFingers, encodeFingers, FINGER_BYTES } from "../../peer/pose/finger-coding.ts";
import { decodeFrame, encodeFrame } from "../../peer/pose/frame-coding.ts";
import { orientationOf, positionOf, quantise, STILL } from "../../peer/pose/sample.ts";
import { roomOf } from "../support/moves.ts";

const SEEDED = { seed: 1, numRuns: 500 };
const within = (most) => fc.integer({ min: -1e6, max: 1e6 }).map((share) => (most * share) / 1e6);
const vector = (most) => fc.tuple(within(most), within(most), within(most));
const pose = fc.record({
  position: fc.oneof(vector(2), vector(10_000)),
  orientation: fc
    .tuple(within(1), within(1), within(1), within(1))
    .filter((parts) => Math.hypot(...parts) > 0.1)
    .map(unit),
});
const fingers = fc.option(fc.uint8Array({ minLength: FINGER_BYTES, maxLength: FINGER_BYTES }), { nil: undefined });
const part = fc
  .tuple(pose, fc.record({ velocity: vector(0.008), steadiness: fc.nat(3) }), fc.nat(7), fingers)
  .map((fields) => quantise(...fields));
const parts = fc.tuple(part, fc.option(part, { nil: undefined }), fc.option(part, { nil: undefined }));
const frameOf = (seq, sentMs, sampled) => ({
  seq,
  sentMs,
  ack: seq % 1024,
  event: seq,
  traffic: "near",
  sample: { atMs: sentMs - 3, parts: sampled },
});

describe("poses", () => {
  test("keep to 1 mm and 0.25°", () => {
    fc.assert(
      fc.property(pose, (original) => {
        const sampled = quantise(original, STILL, 0);
        expect(distance(positionOf(sampled), original.position)).toBeLessThan(0.001);
        expect((angleBetween(orientationOf(sampled), original.orientation) * 180) / Math.PI).toBeLessThan(0.25);
      }),
      SEEDED,
    );
  });

  test("come back exactly, whole or as a difference from any other", () => {
    fc.assert(
      fc.property(parts, parts, fc.nat(2 ** 31), (before, after, count) => {
        const [base, frame] = [frameOf(count, 8 * count + 5, before), frameOf(count + 9, 8 * count + 300, after)];
        expect(decodeFrame(encodeFrame(frame, undefined), () => undefined)).toEqual(frame);
        expect(decodeFrame(encodeFrame(frame, base), (short) => (short === count % 1024 ? base : undefined))).toEqual(
          frame,
        );
        expect(decodeFrame(encodeFrame(frame, base), () => undefined)).toBeUndefined();
      }),
      SEEDED,
    );
  });

  test("take few bytes when they have moved a little, and fewer when they have not", () => {
    const at = (x, velocity) =>
      Array(3).fill(
        quantise({ position: [5 + x, 1, 5], orientation: aboutAxis([0, 1, 0], 1 + x) }, { velocity, steadiness: 0 }, 0),
      );
    const base = frameOf(1_000, 60_000, at(0, [0, 0, 0]));
    expect(encodeFrame(frameOf(1_005, 60_100, at(0.03, [0.0003, 0, 0])), base).length).toBeLessThan(36);
    expect(encodeFrame(frameOf(1_001, 60_250, at(0, [0, 0, 0])), base).length).toBeLessThan(10);
  });

  test("any bytes are a frame or a RangeError", () => {
    const base = frameOf(0, 5, [quantise({ position: [0, 0, 0], orientation: [0, 0, 0, 1] }, STILL, 0)]);
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 60 }), (bytes) => {
        try {
          expect(decodeFrame(bytes, () => base).sample.parts).toHaveLength(3);
        } catch (error) {
          expect(error).toBeInstanceOf(RangeError);
        }
      }),
      { ...SEEDED, numRuns: 5_000 },
    );
  });
});

/** A hand of `size` whose fingers each bend by `curl` radians at every joint. Its proportions are not quite the coder's. */
function handOf(side, size, curl) {
  const roots = [
    [[-27, -18, -35]],
    [
      [-17, -11, -36],
      [-23, -7, -95],
    ],
    [
      [-1, -8, -34],
      [-1, -3, -97],
    ],
    [
      [14, -6, -34],
      [18, -6, -89],
    ],
    [
      [22, -9, -33],
      [35, -13, -79],
    ],
  ];
  const bones = [
    [33, 33, 26],
    [37, 25, 22],
    [44, 27, 24],
    [39, 26, 25],
    [30, 21, 22],
  ];
  const joints = roots.flatMap((palm, digit) => {
    let at = palm.at(-1);
    const way = digit === 0 ? [-0.6, 0, -0.8] : [0, 0, -1];
    return [
      ...palm,
      ...bones[digit].map((mm, bone) => {
        at = add(at, scale(rotate(way, aboutAxis([1, 0, 0], -curl * (bone + 1))), mm));
        return at;
      }),
    ];
  });
  return [[0, 0, 0], ...joints].map(([x, y, z]) => scale([side === "left" ? -x : x, y, z], size / 1000));
}

const worstJoint = (a, b) => Math.max(...a.map((joint, index) => distance(joint, b[index])));

describe("fingers", () => {
  test.each([
    ["left", 1, 0],
    ["right", 1, 1.4],
    ["left", 0.75, 0.7],
    ["right", 1.2, 0.3],
  ])("a %s hand of size %d, curled %d, takes 24 bytes", (side, size, curl) => {
    const joints = handOf(side, size, curl);
    const bytes = encodeFingers(joints, side);
    expect(bytes.length).toBe(24);
    expect(worstJoint(joints, decodeFingers(bytes, side))).toBeLessThan(0.005);
  });

  test("show to others, and go when tracking does", async () => {
    const { room, a, b } = await roomOf(2);
    const { body } = a;
    for (const curl of [0, 1.2]) {
      a.track({ ...body, fingers: { right: handOf("right", 1, curl) } });
      room.advance(200);
      expect(worstJoint(b.view().avatars[0].fingers.right, handOf("right", 1, curl))).toBeLessThan(0.005);
    }
    a.track(body);
    room.advance(200);
    expect(b.view().avatars[0].fingers).toBeUndefined();
    expect(() => a.track({ ...body, fingers: { left: [[0, 0, 0]] } })).toThrow("fingers.left must be 25 positions");
  });
});
