import * as v from "valibot";
import { TIMING_NAMES } from "../forces/timing/names.ts";
import { limits } from "../limits.ts";
import type { Vec3 } from "../pose.ts";

export const SCENE_FORMAT = 1;
export const ATTACHMENTS = ["drill", "screwdriver", "hammer"] as const;

const id = v.pipe(v.string(), v.nonEmpty(), v.maxLength(limits.idLength));
const metres = v.pipe(v.number(), v.minValue(-limits.coordinateMetres), v.maxValue(limits.coordinateMetres));
const extent = v.pipe(metres, v.gtValue(0));
const degrees = v.pipe(v.number(), v.finite());
/** V8 boxes the numbers in valibot's arrays, and in time in every array that shares a function with them. */
const unboxed = v.transform(([x, y, z]: Vec3): Vec3 => [x, y, z]);
const vector = v.pipe(v.strictTuple([metres, metres, metres]), unboxed);
const size = v.pipe(v.strictTuple([extent, extent, extent]), unboxed);
const count = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(limits.places));

const placement = {
  position: v.optional(vector, [0, 0, 0]),
  rotation: v.optional(v.strictTuple([degrees, degrees, degrees]), [0, 0, 0]),
};

const shape = v.strictObject({
  /** A cylinder or a cone stands along Y. A wedge is a box that narrows in Z toward its -X end. */
  shape: v.optional(v.picklist(["box", "wedge", "cylinder", "cone"]), "box"),
  size,
  material: v.optional(v.picklist(["wood", "metal", "paint"]), "wood"),
  colour: v.optional(v.pipe(v.string(), v.regex(/^#[0-9a-f]{6}$/i, "expected a colour such as #a0522d"))),
  ...placement,
});

const kind = v.strictObject({
  /** The box that it collides as, centred on its origin. */
  size,
  /** Without these it is drawn as a wooden box. */
  shapes: v.optional(v.array(shape)),
  grips: v.optional(v.pipe(v.array(vector), v.nonEmpty(), v.maxLength(limits.grips)), [[0, 0, 0]]),
  /** In kilograms, or in a word. */
  weight: v.optional(v.union([v.picklist(["light", "heavy"]), v.pipe(v.number(), v.gtValue(0), v.finite())]), "light"),
  /** It fits its place either way round, turned about Y. */
  reversible: v.optional(v.boolean(), false),
  /** It points along -Z. */
  fastener: v.optional(v.strictObject({ needsHole: v.boolean(), drivenBy: v.picklist(["screwdriver", "hammer"]) })),
  tool: v.optional(
    v.strictObject({ tip: vector, attachments: v.pipe(v.array(v.picklist(ATTACHMENTS)), v.nonEmpty()) }),
  ),
});

const point = v.strictObject({
  fastener: id,
  position: vector,
  /** The way that the fastener goes in. */
  direction: vector,
  /** The place that it fastens to; by default the first that this place needs. */
  onto: v.optional(id),
});

const place = v.strictObject({
  id,
  kind: id,
  ...placement,
  needs: v.optional(v.array(id), []),
  /** A place with none fixes its part as soon as it is seated. */
  points: v.optional(v.array(point), []),
  /** In the ids of a repeated place, `{i}` is the copy's number from 1, and `{i+1}` and `{i-1}` wrap round. */
  repeat: v.optional(
    v.union([
      v.strictObject({ ring: count, centre: v.optional(vector, [0, 0, 0]) }),
      v.strictObject({ row: count, step: vector }),
    ]),
  ),
});

const seconds = v.pipe(v.number(), v.gtValue(0), v.finite());
/** It stands on `position`. */
const body = v.strictObject({
  kind: id,
  massKg: v.pipe(v.number(), v.minValue(0.01), v.maxValue(1_000)),
  ...placement,
});
const anyChallenge = { body, limitSeconds: seconds, timing: v.optional(v.picklist(TIMING_NAMES), TIMING_NAMES[0]) };

const challenge = v.variant("type", [
  v.strictObject({ type: v.literal("lift"), ...anyChallenge, line: extent, holdSeconds: seconds }),
  v.strictObject({
    type: v.literal("carry"),
    ...anyChallenge,
    load: v.optional(v.pipe(v.array(body), v.maxLength(limits.load)), []),
    /** Its corners, on the ground. The goal is a square round the last. */
    path: v.pipe(v.array(vector), v.minLength(2)),
    goalSize: extent,
  }),
]);

export const sceneSchema = v.strictObject({
  format: v.literal(SCENE_FORMAT),
  name: id,
  title: v.pipe(v.string(), v.nonEmpty()),
  /** Where people start, facing -Z. */
  start: vector,
  kinds: v.record(id, kind),
  /** A stack stands on `position`, and offers its next part on top. */
  stacks: v.optional(v.array(v.strictObject({ makes: id, size, ...placement })), []),
  tools: v.optional(v.array(v.strictObject({ kind: id, ...placement })), []),
  /** Solid scenery, standing on `position`. */
  props: v.optional(v.array(v.strictObject({ size, shapes: v.optional(v.array(shape)), ...placement })), []),
  plan: v.optional(v.array(place), []),
  /** A task that is shared by force, in place of a plan. */
  challenge: v.optional(challenge),
});

export type SceneFile = v.InferOutput<typeof sceneSchema>;
