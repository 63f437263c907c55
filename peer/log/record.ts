import * as v from "valibot";
import { limits } from "../limits.ts";
import { type Pose, unit, type Vec3 } from "../math.ts";

/** What the log adds to the fields that a record's type has. */
export interface LogRecord {
  type: string;
  /** Its author and its number, which no other record shares. */
  id: string;
  author: string;
  seq: number;
  /** On the room clock. */
  at: number;
  /** In a room with hosts: the decisions that it was written under, once any has changed which records count. */
  term?: string;
}

/** Some types of record: their fields, what they do, and which of them still matter. */
export interface RecordTypes<Fields extends { type: string } = { type: string }> {
  names: readonly string[];
  schema: v.GenericSchema<unknown, Fields>;
  /** A batch is in no particular order, but holds or follows every record that its authors had applied (O1). */
  apply(batch: (Fields & LogRecord)[]): void;
  /** A host has gone back, or has made some records void. These are all that count now, so start afresh from them. */
  replace(all: (Fields & LogRecord)[]): void;
  /** False once it is superseded, and then it must stay so whatever comes later, for it will be deleted. */
  isLive(record: Fields & LogRecord): boolean;
  /** A pinned record is never copied into a snapshot. So once someone has deleted it, it can never come back. */
  isPinned?(record: Fields & LogRecord): boolean;
  /** These have been deleted from the document, here or elsewhere. What superseded them may not have been seen. */
  forget?(records: (Fields & LogRecord)[]): void;
}

/** Records hold whole numbers of this many to the metre, so that every peer reads the very same pose. */
const STEPS = 10_000;
const MOST_STEPS = limits.coordinateMetres * STEPS;

export type PackedVector = [number, number, number];
export type PackedPose = [...PackedVector, number, number, number, number];

const toSteps = (value: number): number => Math.max(-MOST_STEPS, Math.min(MOST_STEPS, Math.round(value * STEPS))) || 0;
export const packVector = (vector: Vec3): PackedVector => vector.map(toSteps) as PackedVector;
export const packPose = (pose: Pose): PackedPose => [...pose.position, ...pose.orientation].map(toSteps) as PackedPose;

const steps = v.pipe(v.number(), v.integer(), v.minValue(-MOST_STEPS), v.maxValue(MOST_STEPS));
export const vectorSchema = v.pipe(
  v.strictTuple([steps, steps, steps]),
  v.transform(([x, y, z]): Vec3 => [x / STEPS, y / STEPS, z / STEPS]),
);
export const poseSchema = v.pipe(
  v.strictTuple([steps, steps, steps, steps, steps, steps, steps]),
  v.check((packed) => packed.slice(3).some((part) => part !== 0)),
  v.transform(
    ([x, y, z, i, j, k, w]): Pose => ({
      position: [x / STEPS, y / STEPS, z / STEPS],
      orientation: unit([i, j, k, w]),
    }),
  ),
);
export const integerSchema = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 48));
/** Longer than an id that people choose, which may grow by a number or a suffix. */
export const nameSchema = v.pipe(v.string(), v.nonEmpty(), v.maxLength(2 * limits.idLength));
export const gripSchema = v.pipe(integerSchema, v.maxValue(limits.grips - 1));

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
export const byAuthor = (a: LogRecord, b: LogRecord): number => compareText(a.author, b.author) || a.seq - b.seq;
export const earliestFirst = (a: LogRecord, b: LogRecord): number => a.at - b.at || byAuthor(a, b);

/** Whether the room clock takes notice of the record's time. */
export const isOnClock = ({ at }: LogRecord): boolean => at <= limits.roomMs;

/** Whichever comes first in that order, and on a tie the one that is held. */
export const better = <T>(held: T | undefined, offered: T, order: (a: T, b: T) => number): T =>
  held && order(held, offered) <= 0 ? held : offered;
