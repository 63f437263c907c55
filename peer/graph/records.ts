import * as v from "valibot";
import { parseJson } from "../json.ts";
import { limits } from "../limits.ts";
import { epochSchema } from "../log/epoch.ts";
import { gripSchema, type LogRecord, nameSchema, poseSchema, vectorSchema } from "../log/record.ts";

/** A spawned entity's id is its creator's, a mark that says whether it is transient, and a number. */
const SPAWNED_ID = /^([0-9a-f]{8})([.~])\d+$/;

export const spawnedId = (creator: string, isTransient: boolean, number: number): string =>
  `${creator}${isTransient ? "~" : "."}${number}`;
/** Undefined for a declared entity. */
export const creatorOf = (id: string): string | undefined => SPAWNED_ID.exec(id)?.[1];
export const isTransientId = (id: string): boolean => SPAWNED_ID.exec(id)?.[2] === "~";

/** Of records with one epoch, the lowest of these wins: what someone asked for beats what was written for them. */
export const PRIORITY = { asked: 0, released: 1, inferred: 2 } as const;

const entity = nameSchema;
const epoch = epochSchema;
const priority = v.picklist(Object.values(PRIORITY));
/** Half of a surrogate pair would reach the others as a different character. */
export const isWholeText = (text: string): boolean => !/\p{Surrogate}/u.test(text);
export const keySchema = v.pipe(v.string(), v.maxLength(limits.keyLength), v.check(isWholeText));
const json = v.pipe(
  v.string(),
  v.check((text) => parseJson(text) !== undefined),
);
/** The id of the record that was in force, or "" while it was the entity's creation. */
const basis = v.union([v.literal(""), nameSchema]);

export const graphSchema = v.variant("type", [
  v.object({
    type: v.literal("create"),
    entity,
    parent: v.nullable(entity),
    pose: poseSchema,
    props: v.pipe(v.array(v.strictTuple([keySchema, json])), v.maxLength(limits.properties)),
    grips: v.pipe(v.array(vectorSchema), v.maxLength(limits.grips)),
  }),
  v.object({ type: v.literal("set"), entity, key: keySchema, epoch, priority, json }),
  /** A parent, and a pose in its frame. `world` is where the entity goes if this would close a cycle. */
  v.object({
    type: v.literal("place"),
    entity,
    epoch,
    priority,
    parent: v.nullable(entity),
    pose: poseSchema,
    world: poseSchema,
  }),
  /** G4: in this and the next, `pose` counts only under that placement. */
  v.object({ type: v.literal("claim"), entity, epoch, placement: basis, pose: poseSchema }),
  /** Where a motion stopped. */
  v.object({ type: v.literal("move"), entity, epoch, priority, claim: basis, placement: basis, pose: poseSchema }),
  /** `offset` is the entity in the frame of the hand, and `pose` is in the world. */
  v.object({
    type: v.literal("grab"),
    entity,
    grip: gripSchema,
    epoch,
    hand: v.picklist(["left", "right"]),
    offset: poseSchema,
    pose: poseSchema,
  }),
  v.object({ type: v.literal("drop"), entity, grab: nameSchema, priority }),
  v.object({ type: v.literal("despawn"), entity }),
]);

export const GRAPH_TYPES = graphSchema.options.map(({ entries }) => entries.type.literal);

/** As it is written, with poses packed. */
export type GraphFields = v.InferInput<typeof graphSchema>;
export type GraphRecord = v.InferOutput<typeof graphSchema> & LogRecord;
export type RecordOf<Type extends GraphRecord["type"]> = Extract<GraphRecord, { type: Type }>;
export type Grab = RecordOf<"grab">;

export const isDeclaration = (record: LogRecord): boolean =>
  record.type === "create" && !creatorOf((record as GraphRecord).entity);

export const isSpawning = ({ type, entity, author }: GraphRecord): boolean =>
  type === "create" && author === creatorOf(entity);
