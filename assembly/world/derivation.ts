import { earliestFirst } from "../../peer/log/record.ts";
import { length, type Pose } from "../../peer/math.ts";
import type { Ending } from "../api.ts";
import { type Challenge, FURTHEST_OFF_PATH_METRES } from "../scene/challenge.ts";
import type { Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";
import { type Assembly, assemble, partKind, type Seating } from "./assembly.ts";
import type { EntityStatus, WorldEntity } from "./entity.ts";
import { anchor, joinEntities } from "./joined-entities.ts";
import type { CompoundBody } from "./joins.ts";
import type { EntityRecords, RecordIndex } from "./record-index.ts";
import { type Rest, stalestFirst, type Take } from "./records.ts";
import { SpatialIndex } from "./spatial-index.ts";
import { claimedSeat, hasFooting, isSupport, type World } from "./world.ts";

interface Origin {
  id: string;
  kind: Kind;
  pose: Pose;
  isSimulated?: boolean;
}

/**
 * W2: the world as a pure function of the applied records. Records that the scene cannot explain are passed over.
 * Each world is worked out from the last, at the cost of what has changed, and is the same as one made afresh.
 */
export class WorldDerivation {
  readonly #fromScene: Map<string, Origin>;
  /** An entity goes through three stages: as its own records leave it, with its joins, and with supports and seats. */
  readonly #alone = new Map<string, WorldEntity>();
  readonly #joined = new Map<string, WorldEntity>();
  readonly #entities = new Map<string, WorldEntity>();
  readonly #supports = new SpatialIndex<WorldEntity>();
  /** By support: the entities whose rests name it. */
  readonly #dependants = new Map<string, Set<string>>();
  readonly #claimingSeats = new Set<string>();
  readonly #voided = new WeakMap<WorldEntity, WorldEntity>();
  #built = new Map<string, EntityStatus | CompoundBody>();
  #structure: { count: number; assembly: Assembly } | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly recordIndex: RecordIndex,
  ) {
    const bodies = scene.challenge?.bodies.map((body) => ({ ...body, isSimulated: true })) ?? [];
    this.#fromScene = new Map([...scene.tools, ...bodies].map((origin) => [origin.id, origin]));
  }

  next(): World {
    const { scene, recordIndex } = this;
    const stale = recordIndex.takeTouched();
    const assembly = this.#assemble(stale);
    this.#join(stale, assembly);
    const fresh = this.#weighSupports([...stale, ...this.#claimingSeats]);
    const seated = this.#seatHeldParts(fresh, assembly);

    const changed = [...fresh.values()].filter((entity) => entity !== this.#entities.get(entity.id));
    for (const entity of changed) {
      const { id, kind, status, lastPose } = entity;
      const { position } = status.type === "fixed" ? status.seating.place.pose : lastPose;
      this.#entities.set(id, entity);
      if (isSupport(entity)) this.#supports.set(id, entity, position, length(kind.size) / 2);
      else this.#supports.delete(id);
    }
    const [ending] = [...recordIndex.endings.values()]
      .filter((each) => isPossibleEnding(scene.challenge, each))
      .sort(earliestFirst);
    return {
      scene,
      entities: this.#entities,
      changed,
      supports: this.#supports,
      assembly,
      seated,
      ending,
      taken: recordIndex.taken,
    };
  }

  /** Adds to `stale` whatever was built in, or is now. */
  #assemble(stale: Set<string>): Assembly {
    const count = this.recordIndex.structure;
    if (this.#structure?.count === count) return this.#structure.assembly;
    const assembly = assemble(this.scene, this.recordIndex);
    const built = new Map<string, EntityStatus | CompoundBody>();
    for (const [id, lodging] of assembly.lodged) built.set(id, { type: "lodged", lodging });
    for (const seating of assembly.fixed.values()) built.set(seating.part, { type: "fixed", seating });
    for (const compound of assembly.compounds) for (const { id } of compound.members) built.set(id, compound);
    const before = this.#structure ? [this.#built, this.#structure.assembly.anchored] : [this.#fromScene];
    for (const ids of [...before, built, assembly.anchored]) for (const id of ids.keys()) stale.add(id);
    this.#built = built;
    this.#structure = { count, assembly };
    return assembly;
  }

  /** Adds to `stale` whatever is joined to anything in it. */
  #join(stale: Set<string>, { anchored }: Assembly): void {
    const compounds = new Set<CompoundBody>();
    for (const id of stale) {
      const [origin, built, anchoredAt] = [this.#originOf(id), this.#built.get(id), anchored.get(id)];
      if (!origin) continue;
      const alone = deriveEntity(origin, this.recordIndex.recordsOf(id), built && "type" in built ? built : undefined);
      this.#alone.set(id, alone);
      if (built && "members" in built) compounds.add(built);
      else this.#setJoined(anchoredAt ? anchor(alone, anchoredAt) : alone);
    }
    for (const compound of compounds) {
      for (const entity of joinEntities(compound, this.#alone)) {
        this.#setJoined(entity);
        stale.add(entity.id);
      }
    }
  }

  #originOf(id: string): Origin | undefined {
    const made = this.recordIndex.parts.get(id);
    const kind = made && partKind(this.scene, made.kind);
    return made && kind ? { id, kind, pose: made.pose } : this.#fromScene.get(id);
  }

  #setJoined(entity: WorldEntity): void {
    const { id } = entity;
    for (const [support] of supportsOf(this.#joined.get(id))) this.#dependants.get(support)?.delete(id);
    for (const [support] of supportsOf(entity))
      this.#dependants.set(support, (this.#dependants.get(support) ?? new Set<string>()).add(id));
    if (claimedSeat(entity)) this.#claimingSeats.add(id);
    else this.#claimingSeats.delete(id);
    this.#joined.set(id, entity);
  }

  /** Returns the entities with these ids and all that lies on them, with each rest void that has lost a support. */
  #weighSupports(ids: string[]): Map<string, WorldEntity> {
    const fresh = new Map<string, WorldEntity>();
    const doubted = new Set(ids);
    for (const id of doubted) {
      const entity = this.#joined.get(id);
      if (!entity) continue;
      fresh.set(id, entity);
      for (const dependant of this.#dependants.get(id) ?? []) doubted.add(dependant);
    }
    const holdsUp = ([id, footing]: [string, string]): boolean => {
      const support = fresh.get(id) ?? this.#entities.get(id);
      return support !== undefined && hasFooting(support, footing);
    };
    for (const id of doubted) {
      doubted.delete(id);
      const entity = fresh.get(id);
      if (!entity || supportsOf(entity).every(holdsUp)) continue;
      const voided = this.#voided.get(entity) ?? { ...entity, status: { type: "loose" } };
      this.#voided.set(entity, voided);
      fresh.set(id, voided);
      for (const dependant of this.#dependants.get(id) ?? []) doubted.add(dependant);
    }
    return fresh;
  }

  #seatHeldParts(entities: Map<string, WorldEntity>, { fixed }: Assembly): Map<string, Seating> {
    const seated = new Map<string, Seating>();
    const seats = [...this.#claimingSeats].flatMap((id) => entities.get(id)?.records.seat ?? []);
    for (const seat of seats.sort(earliestFirst)) {
      const entity = entities.get(seat.entity);
      const place = this.scene.places.get(seat.place ?? "");
      if (!entity || place?.kind !== entity.kind || fixed.has(place.id) || seated.has(place.id)) continue;
      if (!place.needs.every((need) => fixed.has(need))) continue;
      const seating = { part: entity.id, place, flipped: seat.flipped };
      seated.set(place.id, seating);
      entities.set(entity.id, { ...entity, status: { type: "seated", seating } });
    }
    return seated;
  }
}

const supportsOf = (entity: WorldEntity | undefined): Rest["on"] =>
  (entity?.status.type === "resting" && entity.status.rest?.on) || [];

function deriveEntity(
  { id, kind, pose, isSimulated }: Origin,
  records: EntityRecords,
  built: EntityStatus | undefined,
): WorldEntity {
  const holds = built ? [] : takesInForce(records, kind);
  const isResting = (records.rest && !records.rest.whole) || (kind.tool && records.takes.length === 0);
  const free: EntityStatus = isResting ? { type: "resting", rest: records.rest } : { type: "loose" };
  const status: EntityStatus = isSimulated
    ? { type: "simulated" }
    : (built ?? (holds.length > 0 ? { type: "held" } : free));
  const attachments = kind.tool?.attachments;
  const attachment = attachments?.find((each) => each === records.attach?.attachment) ?? attachments?.[0];
  return { id, kind, records, status, holds, lastPose: lastPoseOf(records) ?? pose, attachment };
}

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
