import { digestOf } from "../../peer/digest.ts";
import { compareEpochs } from "../../peer/log/epoch.ts";
import { compareText, earliestFirst, packPose } from "../../peer/log/record.ts";
import type { Pose } from "../../peer/math.ts";
import type { Ending } from "../api.ts";
import { type Challenge, FURTHEST_OFF_PATH_METRES } from "../scene/challenge.ts";
import type { Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";
import { type Assembly, assemble, partKind, type Seating } from "./assembly.ts";
import type { Load } from "./carry.ts";
import type { EntityStatus, WorldEntity } from "./entity.ts";
import { joinEntities } from "./joined-entities.ts";
import type { EntityRecords, RecordIndex } from "./record-index.ts";
import { type RecordOf, stalestFirst, type Take } from "./records.ts";

export interface World {
  scene: Scene;
  /** In order of id. */
  entities: ReadonlyMap<string, WorldEntity>;
  assembly: Assembly;
  /** Parts held in a place and not yet fastened, by place. */
  seated: ReadonlyMap<string, Seating>;
  /** The earliest that the challenge could have had. */
  ending: RecordOf<"ending"> | undefined;
}

/** What a derivation keeps, so that the next repeats none of it that still holds. */
interface DerivationCache {
  structure: number;
  /** Each entity as its own records leave it, before supports and seats are weighed. */
  drafts: Draft[];
  parts: number;
}

interface Draft {
  id: string;
  kind: Kind;
  made: Pose;
  isSimulated?: boolean;
  built?: EntityStatus;
  entity?: WorldEntity;
}

const derivationCaches = new WeakMap<World, DerivationCache>();

/**
 * W2: the world as a pure function of the applied records. Records that the scene cannot explain are passed over.
 * `previous`, the last world of this index, changes nothing but the cost: an entity that is as it was is reused.
 */
export function deriveWorld(scene: Scene, recordIndex: RecordIndex, previous?: World): World {
  const before = previous && derivationCaches.get(previous);
  const isSameStructure = previous && before?.structure === recordIndex.structure;
  const assembly = isSameStructure ? previous.assembly : assemble(scene, recordIndex);
  const drafts = before?.drafts ?? firstDrafts(scene);
  if (!isSameStructure) {
    addNewParts(drafts, scene, [...recordIndex.parts.values()].slice(before?.parts ?? 0));
    markBuilt(drafts, assembly);
  }

  const entities = new Map<string, WorldEntity>();
  for (const draft of drafts) {
    const records = recordIndex.recordsOf(draft.id);
    if (draft.entity?.records !== records) draft.entity = deriveEntity(draft, records);
    entities.set(draft.id, draft.entity);
  }
  joinEntities(entities, assembly);
  voidUnsupportedRests(entities);
  const [ending] = [...recordIndex.endings.values()]
    .filter((each) => isPossibleEnding(scene.challenge, each))
    .sort(earliestFirst);
  const world = { scene, entities, assembly, seated: seatHeldParts(scene, entities, assembly), ending };
  derivationCaches.set(world, { structure: recordIndex.structure, drafts, parts: recordIndex.parts.size });
  return world;
}

const firstDrafts = ({ tools, challenge }: Scene): Draft[] => [
  ...tools.map(({ id, kind, pose }) => ({ id, kind, made: pose })),
  ...(challenge?.bodies ?? []).map(({ id, kind, pose }) => ({ id, kind, made: pose, isSimulated: true })),
];

function addNewParts(drafts: Draft[], scene: Scene, parts: RecordOf<"make">[]): void {
  for (const { id, kind: name, pose } of parts) {
    const kind = partKind(scene, name);
    if (kind) drafts.push({ id, kind, made: pose });
  }
  drafts.sort((a, b) => compareText(a.id, b.id));
}

function markBuilt(drafts: Draft[], { fixed, lodged }: Assembly): void {
  const fixedParts = new Map([...fixed.values()].map((seating) => [seating.part, seating]));
  for (const draft of drafts) {
    const [seating, lodging] = [fixedParts.get(draft.id), lodged.get(draft.id)];
    if (seating || lodging || draft.built) draft.entity = undefined;
    draft.built = seating ? { type: "fixed", seating } : lodging && { type: "lodged", lodging };
  }
}

function deriveEntity({ id, kind, made, isSimulated, built }: Draft, records: EntityRecords): WorldEntity {
  const holds = built ? [] : takesInForce(records, kind);
  const isResting = (records.rest && !records.rest.whole) || (kind.tool && records.takes.length === 0);
  const free: EntityStatus = isResting ? { type: "resting", rest: records.rest } : { type: "loose" };
  const status: EntityStatus = isSimulated
    ? { type: "simulated" }
    : (built ?? (holds.length > 0 ? { type: "held" } : free));
  const attachments = kind.tool?.attachments;
  const attachment = attachments?.find((each) => each === records.attach?.attachment) ?? attachments?.[0];
  return { id, kind, records, status, holds, lastPose: lastPoseOf(records) ?? made, attachment };
}

/** What a rest names of an entity that it lies on. Undefined if nothing can lie on the entity. */
export function footingOf({ status }: WorldEntity): string | undefined {
  if (status.type === "fixed") return status.seating.place.id;
  if (status.type === "anchored") return status.footing;
  return status.type === "resting" ? (status.rest?.id ?? "start") : undefined;
}

export const isFixed = ({ status }: WorldEntity): boolean => status.type === "fixed" || status.type === "anchored";

/** What a hand on the entity has to carry: the entity, or the compound body that it is part of. */
export const loadOf = (entity: WorldEntity): Load => entity.joint?.load ?? entity;

export const isHeldBy = (entity: WorldEntity, peer: string): boolean =>
  loadOf(entity).holds.some((take) => take.author === peer);

function takesInForce({ takes, releases }: EntityRecords, kind: Kind): Take[] {
  if (takes.length === 0) return [];
  return takes
    .filter((take, grip): take is Take => take !== undefined && !releases[grip] && grip < kind.grips.length)
    .sort(earliestFirst);
}

function lastPoseOf({ takes, releases, rest }: EntityRecords): Pose | undefined {
  if (rest) return rest.to;
  return [...takes, ...releases]
    .filter((record) => record !== undefined)
    .sort(stalestFirst)
    .at(-1)?.pose;
}

function voidUnsupportedRests(entities: Map<string, WorldEntity>): void {
  const holdsUp = ([id, footing]: [string, string]): boolean => {
    const support = entities.get(id);
    return support !== undefined && footingOf(support) === footing;
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (const entity of entities.values()) {
      if (entity.status.type !== "resting" || (entity.status.rest?.on.every(holdsUp) ?? true)) continue;
      entities.set(entity.id, { ...entity, status: { type: "loose" } });
      changed = true;
    }
  }
}

/** The seating that a held part's records claim, whether or not it wins the place. */
export function claimedSeat({ records: { seat, takes }, status, joint }: WorldEntity): EntityRecords["seat"] {
  if (!seat?.place || joint || (status.type !== "held" && status.type !== "seated")) return undefined;
  return takes.every((take) => !take || compareEpochs(take.endsSeating, seat.turn) < 0) ? seat : undefined;
}

function seatHeldParts(scene: Scene, entities: Map<string, WorldEntity>, { fixed }: Assembly): Map<string, Seating> {
  const seated = new Map<string, Seating>();
  const seats = [...entities.values()].map(claimedSeat).filter((seat) => seat !== undefined);
  for (const seat of seats.sort(earliestFirst)) {
    const entity = entities.get(seat.entity);
    const place = scene.places.get(seat.place ?? "");
    if (!entity || place?.kind !== entity.kind || fixed.has(place.id) || seated.has(place.id)) continue;
    if (!place.needs.every((need) => fixed.has(need))) continue;
    const seating = { part: entity.id, place, flipped: seat.flipped };
    seated.set(place.id, seating);
    entities.set(entity.id, { ...entity, status: { type: "seated", seating } });
  }
  return seated;
}

/** A challenge ends on the first step past its time, and no step is this long. */
const OVERRUN_MS = 100;

function isPossibleEnding(challenge: Challenge | undefined, { durationMs, aloftMs, offPathMetres }: Ending): boolean {
  if (!challenge) return false;
  const holdMs = challenge.type === "lift" ? challenge.holdMs : 0;
  return (
    durationMs <= challenge.limitMs + OVERRUN_MS &&
    aloftMs <= holdMs + OVERRUN_MS &&
    offPathMetres <= FURTHEST_OFF_PATH_METRES
  );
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
  const entities = [...(world?.entities.values() ?? [])].map((entity) => [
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
