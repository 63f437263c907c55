import type { AvatarView, EntityView, Peer, PlaceView, PointView, View } from "../../assembly/api.ts";
import type { Kind } from "../../assembly/scene/kind.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import { mustBeTurned } from "../../assembly/world/assembly.ts";
import { carriersOf, needsTwo } from "../../assembly/world/entity-views.ts";
import { ORIGIN, toWorld, type Vec3 } from "../../peer/math.ts";
import type { Access, Body, Hand } from "../../peer/types.ts";

/** One frame of the room, as this participant sees it. The functions here only read it. */
export interface Situation {
  me: string;
  /** As `colour` in an avatar's view. */
  colour?: number;
  /** Who has done some of the work. */
  builders?: string[];
  body: Body;
  scene: Scene;
  view: View;
  /** The tool will take a fastener out. */
  isReversed: boolean;
  pointing: Hand | undefined;
  /** Why this person can change nothing, if so. */
  restriction?: string;
  /** Nothing says what to do next, or where. */
  isTest?: boolean;
}

export function restrictionOn({ role, isRemoved }: Access): string | undefined {
  if (isRemoved) return "A host has removed you from this room. You get nothing more from it.";
  if (!role) return "This room is locked. You have knocked, and will come in when a host lets you.";
  return role === "viewer" ? "You are a viewer here. You can walk about, talk and point, but not build." : undefined;
}

export const shownName = ({ name, tag }: Pick<AvatarView, "name" | "tag">): string => (tag ? `${name} #${tag}` : name);

/** Undefined until the room has a scene. */
export function situationOf(peer: Peer, isTest = false): Situation | undefined {
  const { id: me, colour, builders, body, scene, isReversed, pointing } = peer;
  const restriction = restrictionOn(peer.access);
  return scene && { me, colour, builders, body, scene, isReversed, pointing, restriction, isTest, view: peer.view() };
}

export const isFinished = ({ view: { progress } }: Situation): boolean =>
  progress.total > 0 && progress.done === progress.total;

export const nameOf = ({ view }: Situation, peer: string | undefined): string =>
  shownName(view.avatars.find(({ id }) => id === peer) ?? { name: "someone" });

/** What people are told that a kind is called. */
export const labelOf = ({ scene }: Pick<Situation, "scene">, kind: string): string =>
  scene.kinds.get(kind)?.label ?? kind;

export interface Holding {
  hand: Hand;
  entity: EntityView;
  kind: Kind;
  /** Where the held grip is. */
  grip: Vec3;
  /** It is a stretcher, whose load a jerk would spill. */
  isBorne: boolean;
  /** With all that is joined to it, it is too much for one. */
  isHeavy: boolean;
  /** From the hand to where something solid is holding it back. */
  heldBack: Vec3;
}

/** Whether it could be turned: flat against other wood, or at a place that it fits only one way. */
export const canTurn = ({ kind, entity, isHeavy }: Holding): boolean =>
  (kind.isWooden || mustBeTurned(kind)) && !isHeavy && !entity.place;

export function heldBy({ me, scene, view }: Situation): Holding[] {
  return view.entities.flatMap((entity) =>
    entity.holders.flatMap(({ peer, hand, grip: index }) => {
      const kind = scene.kinds.get(entity.kind);
      const grip = entity.grips[index];
      if (peer !== me || !kind || !grip) return [];
      const heldBack = view.contacts.find((contact) => contact.hand === hand && contact.isBlocked)?.offset ?? ORIGIN;
      const isBorne = entity.id === view.challenge?.entity;
      return [{ hand, entity, kind, grip, heldBack, isBorne, isHeavy: needsTwo(entity, kind) }];
    }),
  );
}

export { carriersOf };

export const isCarriedBy = ({ whole, holders }: EntityView, me: string): boolean =>
  whole?.carriers.includes(me) ?? holders.some(({ peer }) => peer === me);

/** The grips worth offering: free ones on what you do not hold already, and a tool in anyone else's hand. */
export function freeGrips({
  me,
  scene,
  view,
  restriction,
}: Situation): { entity: EntityView; index: number; position: Vec3 }[] {
  return (restriction ? [] : view.entities)
    .filter((entity) => (entity.makes || !entity.fixed) && !entity.stuckIn && !isCarriedBy(entity, me))
    .flatMap((entity) => entity.grips.map((position, index) => ({ entity, index, position })))
    .filter(
      ({ entity, index }) => scene.kinds.get(entity.kind)?.tool || !entity.holders.some(({ grip }) => grip === index),
    );
}

/** Where the grips of a loose part would be in each open place that takes it. A test lets someone try one too soon. */
export function seatsFor(
  { scene, view, isTest }: Situation,
  part: EntityView,
): { place: PlaceView; index: number; position: Vec3 }[] {
  const grips = part.place || part.whole ? [] : (scene.kinds.get(part.kind)?.grips ?? []);
  return view.places
    .filter((place) => (place.state === "open" || (isTest && place.state === "waiting")) && place.kind === part.kind)
    .flatMap((place) => grips.map((grip, index) => ({ place, index, position: toWorld(place.pose, grip) })));
}

export interface PendingPoint {
  key: string;
  place: PlaceView;
  point: PointView;
  /** Among the place's points. */
  index: number;
  /** The attachment or the fastener that it wants next, or `TAKE_OUT`. */
  work: string;
}

export const TAKE_OUT = "take out";

/**
 * Fastening points that want work, first those on a part that someone is still holding up. With the tool in reverse,
 * those whose fastener could come out.
 */
export function pendingPoints({ scene, view, isReversed }: Situation): PendingPoint[] {
  const inState = (state: PlaceView["state"]) => view.places.filter((place) => place.state === state);
  const built = [...inState("seated"), ...inState("fixed"), ...(isReversed ? inState("done") : [])];
  const bearing = new Set(isReversed ? built.flatMap(({ id }) => scene.places.get(id)?.needs ?? []) : []);
  return built
    .filter(({ id }) => !bearing.has(id))
    .flatMap((place) =>
      place.points.flatMap((point, index) => {
        const drivenBy = scene.kinds.get(point.fastener)?.fastener?.drivenBy;
        const forward = {
          drill: "drill",
          insert: labelOf({ scene }, point.fastener),
          drive: drivenBy,
          done: undefined,
        }[point.next];
        const work = isReversed ? (point.next === "drive" || point.next === "done") && TAKE_OUT : forward;
        return work ? [{ key: `${place.id}/${index}`, place, point, index, work }] : [];
      }),
    );
}
