import type { EntityView } from "../../assembly/api.ts";
import { reach } from "../../assembly/world/reach.ts";
import { distance, toWorld, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import { heldBy, isFinished, type Situation } from "../guide/situation.ts";

/** More changes than this in one frame are a merge of two histories, not something being done now. */
const MOST_AT_ONCE = 6;
/** A shorter drop is a part settling. */
const AUDIBLE_DROP = 0.08;

/** A part that is scraped along touches and leaves again and again, and should knock once. */
const CHATTER_FRAMES = 15;

export interface Happening {
  type:
    | "grab"
    | "release"
    | "land"
    | "knock"
    | "snap"
    | "drill"
    | "insert"
    | "drive"
    | "hammer"
    | "takeOut"
    | "mark"
    | "finish"
    | "spill"
    | "timeUp";
  /** An ending has none. */
  position?: Vec3;
  /** This participant's hands that did it. */
  hands: Hand[];
  /** Who dropped a mark. */
  peer?: string;
}

interface Trace extends Pick<EntityView, "holders" | "place"> {
  height: number;
  /** How far it has come down with nobody holding it. */
  drop: number;
}

/** What must be kept of one frame to tell what has happened by the next. */
export interface Memory {
  scene: Situation["scene"];
  entities: Map<string, Trace>;
  holesIn: Map<string, number>;
  isDriven: Map<string, boolean>;
  markAgesMs: Map<string, number>;
  isFinished: boolean;
  isOver: boolean;
  spilt: string[];
  /** For each hand whose part has lately been against something, the frames since. */
  blocked: Map<string, number>;
}

/** What has happened since `before`. Nothing has in the first frame of a scene, or when histories merge. */
export function witness(before: Memory | undefined, now: Situation): { memory: Memory; happenings: Happening[] } {
  const memory = remember(now, before);
  if (before?.scene !== now.scene) return { memory, happenings: [] };
  const work = [...handling(before, now), ...drilling(before, now), ...fastening(before, now)];
  const hasSkipped = now.view.fasteners.some(({ id, driven }) => driven && !before.isDriven.has(id));
  if (hasSkipped || work.length > MOST_AT_ONCE) return { memory, happenings: [] };

  const happenings = [
    ...work,
    ...landings(before, memory, now).slice(0, MOST_AT_ONCE),
    ...marking(before, now),
    ...knocks(before, now),
  ];
  if (memory.isFinished && !before.isFinished) happenings.push({ type: "finish", hands: ["left", "right"] });
  else if (memory.isOver && !before.isOver) happenings.push({ type: "timeUp", hands: ["left", "right"] });
  for (const { id, pose } of now.view.entities) {
    if (memory.spilt.includes(id) && !before.spilt.includes(id))
      happenings.push({ type: "spill", position: pose.position, hands: heldBy(now).map(({ hand }) => hand) });
  }
  return { memory, happenings };
}

function remember(now: Situation, before: Memory | undefined): Memory {
  const { entities, holes, fasteners, marks } = now.view;
  const holesIn = new Map<string, number>();
  for (const { part } of holes) holesIn.set(part, (holesIn.get(part) ?? 0) + 1);
  return {
    scene: now.scene,
    entities: new Map(entities.map((entity) => [entity.id, traceOf(entity, before?.entities.get(entity.id))])),
    holesIn,
    isDriven: new Map(fasteners.map(({ id, driven }) => [id, driven])),
    markAgesMs: new Map(marks.map(({ peer, ageMs }) => [peer, ageMs])),
    blocked: new Map([
      ...[...(before?.blocked ?? [])].flatMap(([key, frames]) =>
        frames < CHATTER_FRAMES ? [[key, frames + 1] as const] : [],
      ),
      ...blockedHands(now).map(({ key }) => [key, 0] as const),
    ]),
    isFinished: isFinished(now),
    isOver: now.view.challenge?.ending !== undefined,
    // A rollback may put something back for a moment, and it should not be heard to fall twice.
    spilt: [...new Set([...(before?.scene === now.scene ? before.spilt : []), ...(now.view.challenge?.dropped ?? [])])],
  };
}

const isLoose = ({ holders, whole, place, stuckIn }: EntityView): boolean =>
  (whole?.carriers ?? holders).length === 0 && !place && !stuckIn;

function traceOf(entity: EntityView, before: Trace | undefined): Trace {
  const height = entity.pose.position[1];
  const drop = before && isLoose(entity) && height < before.height ? before.drop + before.height - height : 0;
  return { holders: entity.holders.map((holder) => ({ ...holder })), place: entity.place, height, drop };
}

const handsOf = (me: string, holders: Trace["holders"] = []): Hand[] =>
  holders.filter(({ peer }) => peer === me).map(({ hand }) => hand);

const without = (holders: Trace["holders"], others: Trace["holders"]): Trace["holders"] =>
  holders.filter(({ peer, hand }) => !others.some((other) => other.peer === peer && other.hand === hand));

function* handling(before: Memory, { me, view }: Situation): Generator<Happening> {
  for (const { id, holders, grips, pose, place, fixed, stuckIn } of view.entities) {
    const was = before.entities.get(id);
    if (holders.length === 0 && !was?.holders.length) continue;
    const atGrip = (type: Happening["type"], holder: Trace["holders"][number]): Happening => ({
      type,
      position: grips[holder.grip] ?? pose.position,
      hands: handsOf(me, [holder]),
    });
    for (const holder of without(holders, was?.holders ?? [])) yield atGrip("grab", holder);
    // Fastening frees the hand too, and has a sound of its own.
    if (!fixed && !stuckIn) for (const holder of without(was?.holders ?? [], holders)) yield atGrip("release", holder);
    if (place && place !== was?.place) yield { type: "snap", position: pose.position, hands: handsOf(me, holders) };
  }
}

/** The view does not say who worked a point, so it is whoever has a tool's tip at it. */
function worked(type: Happening["type"], position: Vec3, now: Situation): Happening {
  const hands = heldBy(now)
    .filter(({ entity, kind }) => kind.tool && distance(toWorld(entity.pose, kind.tool.tip), position) < 2 * reach.work)
    .map(({ hand }) => hand);
  return { type, position, hands };
}

function* drilling(before: Memory, now: Situation): Generator<Happening> {
  const known = new Map(before.holesIn);
  for (const { part, pose } of now.view.holes) {
    const left = known.get(part) ?? 0;
    if (left > 0) known.set(part, left - 1);
    else yield worked("drill", pose.position, now);
  }
}

/** A fastener that has just been put in may still be gliding to its point. */
function pointFor(part: string, shown: Vec3, { view }: Situation): Vec3 {
  const points = view.places.find((place) => place.part === part)?.points ?? [];
  const filled = points.filter(({ next }) => next === "drive").map(({ pose }) => pose.position);
  return filled.sort((a, b) => distance(a, shown) - distance(b, shown))[0] ?? shown;
}

function* fastening(before: Memory, now: Situation): Generator<Happening> {
  const driven = new Set(now.view.fasteners.filter((each) => each.driven).map(({ id }) => id));
  for (const { id, kind, pose, stuckIn } of now.view.entities) {
    const wasDriven = before.isDriven.get(id);
    if (wasDriven === undefined) {
      if (stuckIn)
        yield {
          type: "insert",
          position: pointFor(stuckIn, pose.position, now),
          hands: handsOf(now.me, before.entities.get(id)?.holders),
        };
    } else if (!stuckIn) yield worked("takeOut", pose.position, now);
    else if (driven.has(id) && !wasDriven)
      yield worked(now.scene.kinds.get(kind)?.fastener?.drivenBy === "hammer" ? "hammer" : "drive", pose.position, now);
  }
}

function landings(before: Memory, memory: Memory, { view }: Situation): Happening[] {
  // A cube that is being lowered has no holders, but is not falling.
  const borne = view.challenge && view.challenge.forces.length > 1 ? view.challenge.entity : undefined;
  return view.entities
    .filter(({ id, whole }) => id !== borne && id === (whole?.id ?? id))
    .filter(({ id }) => (before.entities.get(id)?.drop ?? 0) > AUDIBLE_DROP && memory.entities.get(id)?.drop === 0)
    .filter(isLoose)
    .map(({ pose }) => ({ type: "land", position: pose.position, hands: [] }));
}

function blockedHands({ me, body, view }: Situation): { key: string; position?: Vec3; hands: Hand[] }[] {
  const own = view.contacts.filter(({ isBlocked }) => isBlocked);
  return [
    ...own.map(({ hand }) => ({ key: me + hand, position: body[hand]?.position, hands: [hand] })),
    ...view.avatars.flatMap(({ id, blocked, ...hands }) =>
      blocked ? [{ key: id + blocked, position: hands[blocked]?.position, hands: [] }] : [],
    ),
  ];
}

const knocks = (before: Memory, now: Situation): Happening[] =>
  blockedHands(now).flatMap(({ key, ...where }) => (before.blocked.has(key) ? [] : [{ type: "knock", ...where }]));

function marking(before: Memory, { view }: Situation): Happening[] {
  return view.marks
    .filter(({ peer, ageMs }) => ageMs < (before.markAgesMs.get(peer) ?? Number.POSITIVE_INFINITY))
    .map(({ peer, position }) => ({ type: "mark", position, hands: [], peer }));
}
