import * as v from "valibot";
import { limits } from "../../peer/limits.ts";
import { epochSchema } from "../../peer/log/epoch.ts";
import {
  earliestFirst,
  gripSchema as grip,
  integerSchema as integer,
  isOnClock,
  type LogRecord,
  nameSchema as name,
  poseSchema as pose,
  vectorSchema as vector,
} from "../../peer/log/record.ts";
import { winnerFirstBy } from "../../peer/ownership/arbitration.ts";

/** The physics runs no fall for longer. One that claims more would be played with the entity hanging in the air. */
const LONGEST_FALL_MS = 5_000;

/** Of a joined part: when the newest join that the author knew of in its compound body was made. */
const afterJoin = v.optional(integer);
/** Away from the plan. */
const isFree = v.optional(v.boolean());

const factSchema = v.variant("type", [
  /** A part exists. Its id is this record's. `stack` is the index of the one that it came from, if that has a count. */
  v.object({ type: v.literal("make"), kind: name, pose, stack: v.optional(integer) }),
  v.object({
    type: v.literal("take"),
    entity: name,
    grip,
    turn: epochSchema,
    hand: v.picklist(["left", "right"]),
    /** The entity in the frame of the hand. */
    offset: pose,
    pose,
    /** Seatings up to this turn were over when the author took hold. */
    endsSeating: epochSchema,
    afterJoin,
  }),
  /** A lapse is a release written by someone other than the holder. */
  v.object({ type: v.literal("release"), entity: name, take: name, lapse: v.boolean(), pose }),
  v.object({
    type: v.literal("rest"),
    entity: name,
    /** The winning take of each grip that has one. */
    ends: v.pipe(v.array(name), v.maxLength(limits.grips)),
    /** One more than that of the rest which this replaces, under the same takes. */
    round: epochSchema,
    /** What it lies on, each with the footing that it had. */
    on: v.array(v.strictTuple([name, name])),
    from: pose,
    velocity: vector,
    to: pose,
    durationMs: v.pipe(
      integer,
      v.maxValue(60_000),
      v.transform((ms) => Math.min(ms, LONGEST_FALL_MS)),
    ),
    /** Of a joined part: a digest of the joins and takes of its compound body, all of which rests with it. */
    whole: v.optional(name),
    afterJoin,
  }),
  /** Without a place, the part was pulled out again. */
  v.object({ type: v.literal("seat"), entity: name, turn: epochSchema, place: v.nullable(name), flipped: v.boolean() }),
  v.object({ type: v.literal("attach"), entity: name, turn: epochSchema, attachment: name }),
  /** In this and the next, `pose` is in the frame of the part. */
  v.object({ type: v.literal("hole"), part: name, pose, isFree }),
  v.object({ type: v.literal("insert"), fastener: name, part: name, pose, isFree }),
  /** A fastener is driven through `part`, which was at `pose`, into another part or a prop. */
  v.object({
    type: v.literal("join"),
    fastener: name,
    part: name,
    onto: name,
    /** The fastener in the frame of `part`, and `part` in the frame of `onto`. */
    spot: pose,
    offset: pose,
    pose,
  }),
  /** Without `by`, the place is one that needs no fastener. */
  v.object({
    type: v.literal("fasten"),
    part: name,
    place: name,
    flipped: v.boolean(),
    by: v.nullable(v.object({ fastener: name, point: integer })),
  }),
  v.object({ type: v.literal("undo"), of: v.array(name) }),
  /** The shared simulation, as it last stood. */
  v.object({
    type: v.literal("state"),
    turn: epochSchema,
    numbers: v.pipe(v.array(v.pipe(v.number(), v.finite())), v.maxLength(limits.datagramBytes / 8)),
  }),
  /** How the challenge ended. */
  v.object({
    type: v.literal("ending"),
    succeeded: v.boolean(),
    durationMs: integer,
    aloftMs: integer,
    offPathMetres: v.pipe(v.number(), v.minValue(0), v.finite()),
    dropped: v.pipe(v.array(name), v.maxLength(limits.load)),
  }),
]);

/** Each record belongs to the scene with that hash. */
export const assemblySchema = v.intersect([factSchema, v.object({ scene: name })]);
export const ASSEMBLY_TYPES = factSchema.options.map(({ entries }) => entries.type.literal);

/** What a peer says happened, before the log numbers and stamps it. */
export type Fact = v.InferInput<typeof factSchema>;
export type WorldRecord = v.InferOutput<typeof assemblySchema> & LogRecord;
export type RecordOf<Type extends Fact["type"]> = Extract<WorldRecord, { type: Type }>;
export type Take = RecordOf<"take">;
export type Release = RecordOf<"release">;
export type Rest = RecordOf<"rest">;
export type Join = RecordOf<"join">;

/** For finding the latest news. A time that the clock passed over would otherwise stay the latest for ever. */
export const stalestFirst = (a: WorldRecord, b: WorldRecord): number =>
  Number(isOnClock(a)) - Number(isOnClock(b)) || earliestFirst(a, b);

/** These records call their epoch `turn`. */
export const winnerFirst = winnerFirstBy("turn");
