import type { Wood } from "../../assembly/world/wood.ts";
import { distance, type Pose } from "../../peer/math.ts";
import { type Holding, isCarriedBy, type Situation, TAKE_OUT } from "./situation.ts";

/** A fastener's middle is no further than this from the mouth of its hole. */
const IN_THE_HOLE = 0.05;

/** Away from the plan: a hole that a held screw could go into, or a fastener that the tool could work on. */
export interface FreeSpot {
  key: string;
  /** With -Z pointing into the part. */
  pose: Pose;
  next: "insert" | "drive";
  fastener: string;
  /** The attachment or the fastener that it wants next, or `TAKE_OUT`. */
  work: string;
}

export function freeSpots(situation: Situation, held: Holding[]): FreeSpot[] {
  const { scene, view, isReversed } = situation;
  const wanted = view.fasteners.filter(({ isFree, driven }) => isFree && (isReversed || !driven));
  const fasteners = wanted.flatMap(({ id }): FreeSpot[] => {
    const entity = view.entities.find((each) => each.id === id);
    const work = isReversed ? TAKE_OUT : scene.kinds.get(entity?.kind ?? "")?.fastener?.drivenBy;
    return entity && work ? [{ key: id, pose: entity.pose, next: "drive", fastener: entity.kind, work }] : [];
  });
  const screw = isReversed ? undefined : held.find(({ kind }) => kind.fastener?.needsHole);
  return screw ? [...fasteners, ...holesFor(situation, screw.kind.name)] : fasteners;
}

function holesFor(situation: Situation, fastener: string): FreeSpot[] {
  return emptyHoles(situation).map(({ key, pose }) => ({ key, pose, next: "insert", fastener, work: fastener }));
}

/** Those at a point of the plan are left to the plan. */
export function emptyHoles({ view }: Situation): { key: string; pose: Pose }[] {
  return view.holes.flatMap(({ part, pose }, index) => {
    const isHere = (other: { pose: Pose }): boolean => distance(other.pose.position, pose.position) < IN_THE_HOLE;
    const isTaken =
      view.places.some((place) => place.part === part && place.points.some(isHere)) ||
      view.entities.some((entity) => entity.stuckIn === part && isHere(entity));
    return isTaken ? [] : [{ key: `hole ${index}`, pose }];
  });
}

/** The wooden parts, less those that this participant is carrying. */
export function woodenParts({ me, scene, view }: Situation): Wood[] {
  return view.entities.flatMap((entity) => {
    const kind = scene.kinds.get(entity.kind);
    return kind?.isWooden && !isCarriedBy(entity, me) ? [{ id: entity.id, pose: entity.pose, size: kind.size }] : [];
  });
}
