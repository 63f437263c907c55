import * as v from "valibot";
import { limits } from "../../peer/limits.ts";
import { compareTurns, type Turn, turnSchema } from "../../peer/log/epoch.ts";
import { type Pose, unit, type Vec3 } from "../../peer/math.ts";

/** Records hold whole numbers of this many to the metre, so that every peer reads the very same pose. */
const STEPS = 10_000;

/** The physics runs no fall for longer. One that claims more would be played with the thing hanging in the air. */
const LONGEST_FALL_MS = 5_000;

export type PackedVector = [number, number, number];
export type PackedPose = [...PackedVector, number, number, number, number];

const MOST_STEPS = limits.coordinateMetres * STEPS;
const toSteps = (value: number): number => Math.max(-MOST_STEPS, Math.min(MOST_STEPS, Math.round(value * STEPS))) || 0;
export const packVector = (vector: Vec3): PackedVector => vector.map(toSteps) as PackedVector;
export const packPose = (pose: Pose): PackedPose => [...pose.position, ...pose.orientation].map(toSteps) as PackedPose;

const steps = v.pipe(v.number(), v.integer(), v.minValue(-MOST_STEPS), v.maxValue(MOST_STEPS));
const vector = v.pipe(
  v.strictTuple([steps, steps, steps]),
  v.transform(([x, y, z]): Vec3 => [x / STEPS, y / STEPS, z / STEPS]),
);
const pose = v.pipe(
  v.strictTuple([steps, steps, steps, steps, steps, steps, steps]),
  v.check((packed) => packed.slice(3).some((part) => part !== 0)),
  v.transform(
    ([x, y, z, i, j, k, w]): Pose => ({
      position: [x / STEPS, y / STEPS, z / STEPS],
      orientation: unit([i, j, k, w]),
    }),
  ),
);
export const whole = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 48));
/** Longer than a name in a scene file, which may grow by a number or a suffix. */
const name = v.pipe(v.string(), v.nonEmpty(), v.maxLength(2 * limits.idLength));
const grip = v.pipe(whole, v.maxValue(limits.grips - 1));

/** Of a joined part: when the newest join that the author knew of in its whole was made. */
const afterJoin = v.optional(whole);
/** Away from the plan. */
const isFree = v.optional(v.boolean());

const factSchema = v.variant("type", [
  /** A part exists. Its id is this record's. */
  v.object({ type: v.literal("make"), kind: name, pose }),
  v.object({
    type: v.literal("take"),
    entity: name,
    grip,
    turn: turnSchema,
    hand: v.picklist(["left", "right"]),
    /** The entity in the frame of the hand. */
    offset: pose,
    pose,
    /** Seatings up to this turn were over when the author took hold. */
    endsSeating: turnSchema,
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
    round: turnSchema,
    /** What it lies on, each with the footing that it had. */
    on: v.array(v.strictTuple([name, name])),
    from: pose,
    velocity: vector,
    to: pose,
    durationMs: v.pipe(
      whole,
      v.maxValue(60_000),
      v.transform((ms) => Math.min(ms, LONGEST_FALL_MS)),
    ),
    /** Of a joined part: a digest of the joins and takes of its whole, all of which rests with it. */
    whole: v.optional(name),
    afterJoin,
  }),
  /** Without a place, the part was pulled out again. */
  v.object({ type: v.literal("seat"), entity: name, turn: turnSchema, place: v.nullable(name), flipped: v.boolean() }),
  v.object({ type: v.literal("attach"), entity: name, turn: turnSchema, attachment: name }),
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
    by: v.nullable(v.object({ fastener: name, point: whole })),
  }),
  v.object({ type: v.literal("undo"), of: v.array(name) }),
  /** The shared simulation, as it last stood. */
  v.object({
    type: v.literal("state"),
    turn: turnSchema,
    numbers: v.pipe(v.array(v.pipe(v.number(), v.finite())), v.maxLength(limits.datagramBytes / 8)),
  }),
  /** How the challenge ended. */
  v.object({
    type: v.literal("ending"),
    succeeded: v.boolean(),
    durationMs: whole,
    aloftMs: whole,
    offPathMetres: v.pipe(v.number(), v.minValue(0), v.finite()),
    dropped: v.pipe(v.array(name), v.maxLength(limits.load)),
  }),
]);

const headingSchema = v.object({ seq: whole, at: whole, scene: name });

/** What a peer says happened, before the journal numbers and stamps it. */
export type Fact = v.InferInput<typeof factSchema>;
export type WorldRecord = v.InferOutput<typeof factSchema> &
  v.InferOutput<typeof headingSchema> & { id: string; author: string };
export type RecordOf<Type extends Fact["type"]> = Extract<WorldRecord, { type: Type }>;
export type Take = RecordOf<"take">;
export type Release = RecordOf<"release">;
export type Rest = RecordOf<"rest">;
export type Join = RecordOf<"join">;

/** Undefined for a malformed record. */
export function readRecord(author: string, stored: unknown): WorldRecord | undefined {
  const heading = v.safeParse(headingSchema, stored);
  const fact = v.safeParse(factSchema, stored);
  if (!heading.success || !fact.success) return undefined;
  return { ...fact.output, ...heading.output, author, id: `${author}-${heading.output.seq}` };
}

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
export const byAuthor = (a: WorldRecord, b: WorldRecord): number => compareText(a.author, b.author) || a.seq - b.seq;
export const earliestFirst = (a: WorldRecord, b: WorldRecord): number => a.at - b.at || byAuthor(a, b);

/** Whether the room clock takes notice of the record's time. */
export const isOnClock = ({ at }: WorldRecord): boolean => at <= limits.roomMs;

/** For finding the latest news. A time that the clock passed over would otherwise stay the latest for ever. */
export const stalestFirst = (a: WorldRecord, b: WorldRecord): number =>
  Number(isOnClock(a)) - Number(isOnClock(b)) || earliestFirst(a, b);

/** O2: the highest turn, then the earliest on the room clock, then the lowest peer id. */
export const winnerFirst = <Turned extends WorldRecord & { turn: Turn }>(a: Turned, b: Turned): number =>
  compareTurns(b.turn, a.turn) || earliestFirst(a, b);
