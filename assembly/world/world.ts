import { digestOf } from "../../peer/digest.ts";
import { compareEpochs } from "../../peer/log/epoch.ts";
import { compareText, packPose } from "../../peer/log/record.ts";
import type { Scene } from "../scene/scene.ts";
import type { Assembly, Seating } from "./assembly.ts";
import type { Load } from "./carry.ts";
import type { WorldEntity } from "./entity.ts";
import type { EntityRecords, RecordIndex } from "./record-index.ts";
import type { RecordOf } from "./records.ts";
import type { SpatialIndex } from "./spatial-index.ts";

/** Each world takes over the `entities` and `supports` of the one before, so only the latest may be read. */
export interface World {
  scene: Scene;
  entities: ReadonlyMap<string, WorldEntity>;
  /** Those that are not as they were in the world before. */
  changed: WorldEntity[];
  /** Those that something can lie on. */
  supports: Pick<SpatialIndex<WorldEntity>, "near">;
  assembly: Assembly;
  /** Parts held in a place and not yet fastened, by place. */
  seated: ReadonlyMap<string, Seating>;
  taken: RecordIndex["taken"];
  /** The earliest that the challenge could have had. */
  ending: RecordOf<"ending"> | undefined;
}

/** Undefined for a stack that never runs out. Two who take the last part at once both get one. */
export function leftIn({ scene, taken }: World, stack: number): number | undefined {
  const count = scene.stacks[stack]?.count;
  return count && Math.max(0, count - (taken.get(stack) ?? 0));
}

export const inOrder = <Item extends { id: string }>(items: Iterable<Item>): Item[] =>
  [...items].sort((a, b) => compareText(a.id, b.id));

export const isSupport = (entity: WorldEntity): boolean => entity.status.type === "resting" || isFixed(entity);

const restingFootings = new WeakMap<WorldEntity, string>();

/**
 * What a rest names of an entity that it lies on. Undefined if nothing can lie on the entity. It follows from the pose,
 * so an entity that settles again where it was still holds up what it did.
 */
export function footingOf(entity: WorldEntity): string | undefined {
  const { status, lastPose } = entity;
  if (status.type === "fixed") return status.seating.place.id;
  if (status.type === "anchored") return status.footing;
  if (status.type !== "resting") return undefined;
  if (!status.rest) return "start";
  if (!restingFootings.has(entity)) restingFootings.set(entity, digestOf(packPose(lastPose).join()).slice(0, 8));
  return restingFootings.get(entity);
}

/** Rooms of format 1 name a resting entity's footing by the id of its rest. */
export const hasFooting = (entity: WorldEntity, footing: string): boolean =>
  (entity.status.type === "resting" && entity.status.rest?.id === footing) || footingOf(entity) === footing;

export const isFixed = ({ status }: WorldEntity): boolean => status.type === "fixed" || status.type === "anchored";

/** What a hand on the entity has to carry: the entity, or the compound body that it is part of. */
export const loadOf = (entity: WorldEntity): Load => entity.joint?.load ?? entity;

export const isHeldBy = (entity: WorldEntity, peer: string): boolean =>
  loadOf(entity).holds.some((take) => take.author === peer);

/** The seating that a held part's records claim, whether or not it wins the place. */
export function claimedSeat({ records: { seat, takes }, status, joint }: WorldEntity): EntityRecords["seat"] {
  if (!seat?.place || joint || (status.type !== "held" && status.type !== "seated")) return undefined;
  return takes.every((take) => !take || compareEpochs(take.endsSeating, seat.turn) < 0) ? seat : undefined;
}

function whereabouts({ status, lastPose }: WorldEntity): unknown {
  if ("seating" in status) return [status.seating.place.id, status.seating.flipped];
  if (status.type === "lodged") {
    const { part, pose, driven, join } = status.lodging;
    return [part, packPose(pose), join?.id ?? Boolean(driven)];
  }
  return status.type === "resting" || status.type === "anchored" ? packPose(lastPose) : null;
}

/** Covers the shared state and not its history, nor anything that depends on when it is looked at. */
export function worldDigest(world: World | undefined, { state }: RecordIndex): string {
  const entities = inOrder(world?.entities.values() ?? []).map((entity) => [
    entity.id,
    entity.kind.name,
    entity.status.type,
    whereabouts(entity),
    entity.holds.map(({ author, hand, grip }) => [grip, author, hand]).sort(),
    entity.attachment,
    world?.assembly.holesIn.get(entity.id)?.map(packPose).sort(),
  ]);
  return digestOf(JSON.stringify([world?.scene.hash, entities, ...(state ? [state.numbers, world?.ending?.id] : [])]));
}
