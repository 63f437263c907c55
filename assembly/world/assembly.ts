import { earliestFirst } from "../../peer/log/record.ts";
import { angleBetween, compose, distance, IDENTITY, length, ORIGIN, type Pose, yaw } from "../../peer/math.ts";
import type { Kind } from "../scene/kind.ts";
import { type Place, type Point, SAME_SPOT } from "../scene/places.ts";
import type { Scene } from "../scene/scene.ts";
import { type FreeStructure, weighJoins } from "./joins.ts";
import type { RecordIndex } from "./record-index.ts";
import type { Join, RecordOf } from "./records.ts";
import { woodenProps } from "./wood.ts";

/** A part in a place of the plan. */
export interface Seating {
  part: string;
  place: Place;
  flipped: boolean;
}

export interface Hole {
  part: string;
  /** In the frame of the part. */
  pose: Pose;
}

/** A screw or nail in a part. */
export interface Lodging extends Hole {
  fastener: string;
  /** The point of the plan that it is driven at. */
  driven?: Point;
  /** It was put in away from the plan, and perhaps driven there. */
  isFree?: boolean;
  join?: Join;
}

export const isDriven = ({ driven, join }: Lodging): boolean => Boolean(driven ?? join);

/** What has been built, with every conflict settled the same way on every peer (W3). */
export interface Assembly extends FreeStructure {
  /** By place. */
  fixed: Map<string, Seating>;
  /** By fastener. */
  lodged: Map<string, Lodging>;
  /** These two are by part. */
  lodgedIn: Map<string, Lodging[]>;
  holesIn: Map<string, Pose[]>;
  /** Those that were drilled away from the plan. */
  freeHoles: Hole[];
  /** Fastenings, joins and insertions that lost, to be undone so that they cannot come back into force. */
  lost: string[];
}

export const HALF_TURN: Pose = { position: ORIGIN, orientation: yaw(Math.PI) };
/** In metres. No fastener spans this much, so a record that needs it to is passed over. */
const LONGEST_SPAN = 0.5;

const flip = (flipped: boolean): Pose => (flipped ? HALF_TURN : IDENTITY);
export const seatedPose = (place: Place, flipped: boolean): Pose => compose(place.pose, flip(flipped));
export const pointOnPart = (point: Point, flipped: boolean): Pose => compose(flip(flipped), point.pose);
export const sameSpot = (a: Pose, b: Pose): boolean => distance(a.position, b.position) < SAME_SPOT;

/** In radians: how far a part that fits one way may be turned from that. */
const ASKEW = Math.PI / 3;

/** Two who carry a part cannot roll it, and their grips already say which end is which. */
export const mustBeTurned = ({ isOneWay, heavy }: Kind): boolean => isOneWay && !heavy;

export const isWrongWayRound = (kind: Kind, part: Pose, seated: Pose): boolean =>
  mustBeTurned(kind) && angleBetween(part.orientation, seated.orientation) > ASKEW;

/** Tools come only from the scene: a record cannot make one. */
export function partKind(scene: Scene, name: string): Kind | undefined {
  const kind = scene.kinds.get(name);
  return kind?.tool ? undefined : kind;
}

type Fastening = RecordOf<"fasten">;

export function assemble(scene: Scene, recordIndex: RecordIndex): Assembly {
  const kindOf = (id: string): Kind | undefined => partKind(scene, recordIndex.parts.get(id)?.kind ?? "");
  const assembly: Omit<Assembly, keyof FreeStructure> = {
    fixed: new Map(),
    lodged: new Map(),
    lodgedIn: new Map(),
    holesIn: new Map(),
    freeHoles: [],
    lost: [],
  };
  const lodge = (lodging: Lodging): void => {
    assembly.lodged.set(lodging.fastener, lodging);
    append(assembly.lodgedIn, lodging.part, lodging);
  };

  const fastenings = [...recordIndex.fastenings.values()]
    .filter((each) => fitsPlan(each, scene, kindOf))
    .sort(earliestFirst);
  const claims = claimPlaces(fastenings, assembly.lost);
  for (const place of scene.places.values()) {
    const claim = claims.get(place.id) ?? [];
    // A place is left empty when its part was fastened elsewhere first. What stood on it comes down.
    if (!place.needs.every((need) => assembly.fixed.has(need))) {
      assembly.lost.push(...claim.map((fastening) => fastening.id));
      continue;
    }
    for (const { part, flipped, by } of claim) {
      assembly.fixed.set(place.id, { part, place, flipped });
      const driven = by && place.points[by.point];
      if (by && driven) lodge({ fastener: by.fastener, part, pose: pointOnPart(driven, flipped), driven });
    }
  }

  const props = new Map(woodenProps(scene).map((prop) => [prop.id, prop]));
  const joins: Join[] = [];
  for (const join of [...recordIndex.joins.values()].sort(earliestFirst)) {
    const { id, fastener, part, onto, spot, offset } = join;
    const behind = props.get(onto) ?? (kindOf(onto)?.isWooden ? kindOf(onto) : undefined);
    if (!kindOf(fastener)?.fastener || !kindOf(part)?.isWooden || !behind || part === onto) continue;
    const reaches = length(offset.position) <= length(spot.position) + length(behind.size) / 2 + LONGEST_SPAN;
    if (!reaches || !isOnPart(spot, kindOf(part), scene)) continue;
    if (assembly.lodged.has(fastener)) assembly.lost.push(id);
    else {
      lodge({ fastener, part, pose: spot, isFree: true, join });
      joins.push(join);
    }
  }

  for (const { id, fastener, part, pose, isFree } of [...recordIndex.insertions.values()].sort(earliestFirst)) {
    if (!kindOf(fastener)?.fastener || !isOnPart(pose, kindOf(part), scene) || kindOf(part)?.fastener) continue;
    const occupants = assembly.lodgedIn.get(part)?.filter((other) => sameSpot(other.pose, pose)) ?? [];
    if (occupants.some((occupant) => occupant.fastener === fastener)) continue;
    if (occupants.length > 0 || assembly.lodged.has(fastener)) assembly.lost.push(id);
    else lodge({ fastener, part, pose, isFree });
  }

  for (const { part, pose, isFree } of [...recordIndex.holes.values()].sort(earliestFirst)) {
    const isNew = !assembly.holesIn.get(part)?.some((other) => sameSpot(other, pose));
    if (!isNew || !isOnPart(pose, kindOf(part), scene)) continue;
    append(assembly.holesIn, part, pose);
    if (isFree) assembly.freeHoles.push({ part, pose });
  }
  const seatings = joins.length > 0 ? [...assembly.fixed.values()] : [];
  const fixed = new Map([
    ...[...props].map(([id, { pose }]) => [id, pose] as const),
    ...seatings.map(({ part, place, flipped }) => [part, seatedPose(place, flipped)] as const),
  ]);
  return { ...assembly, ...weighJoins(joins, fixed, kindOf) };
}

/** A plan may put a point outside its part, so a spot can be as far out as any of those. */
function isOnPart({ position }: Pose, kind: Kind | undefined, { places }: Scene): boolean {
  const away = length(position) - LONGEST_SPAN;
  if (!kind || away <= length(kind.size) / 2) return kind !== undefined;
  return [...places.values()].some(
    (place) => place.kind === kind && place.points.some(({ pose }) => away <= length(pose.position)),
  );
}

function fitsPlan({ part, place: id, by }: Fastening, scene: Scene, kindOf: (id: string) => Kind | undefined): boolean {
  const place = scene.places.get(id);
  if (!place || place.kind !== kindOf(part)) return false;
  if (!by) return place.rests;
  const point = place.points[by.point];
  return point !== undefined && point.fastener === kindOf(by.fastener);
}

/** The earliest fastening wins its place, its part, its point and its fastener. */
function claimPlaces(fastenings: Fastening[], lost: string[]): Map<string, Fastening[]> {
  const claims = new Map<string, Fastening[]>();
  const used = new Set<string>();
  for (const fastening of fastenings) {
    const { part, place, flipped, by } = fastening;
    const rivals = claims.get(place);
    const fits = rivals
      ? rivals.every((rival) => rival.part === part && rival.flipped === flipped && rival.by?.point !== by?.point)
      : !used.has(part);
    if (!fits || (by && used.has(by.fastener))) {
      lost.push(fastening.id);
      continue;
    }
    append(claims, place, fastening);
    used.add(part);
    if (by) used.add(by.fastener);
  }
  return claims;
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
