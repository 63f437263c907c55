import { distance, ORIGIN, rotate, subtract, UNTURNED } from "../../peer/math.ts";
import type { EntityView, PointView } from "../api.ts";
import type { Sight } from "./sight.ts";
import type { Worker } from "./worker.ts";

// The jobs open to a bot with no part in its hands. Each returns whether the bot is busy with it.

const AT_POINT = 0.06;
/** A tool that lies further off than this is called back, as a person would do from the menu. */
const LOST_TOOL_METRES = 50;
/** Someone who holds the tool or a screw and does nothing with it is worked around after these. */
const IDLE_TOOL_MS = 15_000;
const WANDERING_TOOL_MS = 60_000;
const IDLE_FASTENER_MS = 8_000;
/** The tool is more use free than holding a part, so its holder leaves the next part to others for this long. */
const TOOL_HOLDER_WAITS_MS = 3_000;

function nearest(worker: Worker, points: PointView[]): PointView | undefined {
  const away = (point: PointView): number => distance(point.pose.position, worker.peer.body.head.position);
  return [...points].sort((a, b) => away(a) - away(b))[0];
}

function attachmentFor({ scene }: Sight, point: PointView): string | undefined {
  return point.next === "drill" ? "drill" : scene.kinds.get(point.fastener)?.fastener?.drivenBy;
}

const canWork = (sight: Sight, tool: EntityView, point: PointView): boolean =>
  sight.kindOf(tool)?.tool?.attachments.some((each) => each === attachmentFor(sight, point)) ?? false;

/** Points that want work now, or will as soon as a part that is on its way is seated. */
function comingPoints(sight: Sight): PointView[] {
  const onTheirWay = sight.heldParts.filter((part) => !part.place && !sight.lacksPartner(part));
  return [...sight.chores, ...onTheirWay.flatMap((part) => sight.openPlaces(part.kind)[0]?.points ?? [])];
}

export function workTool(worker: Worker): boolean {
  const { sight, peer } = worker;
  const { tool } = sight.mine;
  const ready = sight.chores.filter((point) => tool && point.next !== "insert" && canWork(sight, tool.entity, point));
  const point = nearest(worker, ready);
  if (!tool || !point) return false;
  const tip = rotate(tool.kind.tool?.tip ?? ORIGIN, peer.body[tool.hand]?.orientation ?? UNTURNED);
  const away = worker.moveHand(tool.hand, subtract(point.pose.position, tip));
  if (tool.entity.attachment !== attachmentFor(sight, point)) peer.changeAttachment(tool.hand);
  else if (away < AT_POINT) peer.use(tool.hand);
  return true;
}

export function putInFastener(worker: Worker): boolean {
  const { fastener } = worker.sight.mine;
  const ready = worker.sight.chores.filter((each) => each.next === "insert" && each.fastener === fastener?.kind.name);
  const point = nearest(worker, ready);
  if (fastener && point) worker.moveHand(fastener.hand, point.pose.position);
  return point !== undefined;
}

export function helpCarry(worker: Worker): boolean {
  const { sight } = worker;
  return sight.heldParts.some((part) => {
    // No place takes joined parts, so there is nowhere to carry them to.
    if (part.whole || !sight.lacksPartner(part)) return false;
    const theirs = part.grips[part.holders[0]?.grip ?? 0] ?? ORIGIN;
    const spans = part.grips.map((grip) => distance(grip, theirs));
    return worker.fetch(part, spans.indexOf(Math.max(...spans)));
  });
}

/** A tool is taken from a hand only when its holder is busy holding a part, or has long made no use of it. */
export function getTool(worker: Worker): boolean {
  const { sight } = worker;
  const points = comingPoints(sight);
  const mine = sight.mine.tool;
  if (points.length === 0 || (mine && points.some((point) => canWork(sight, mine.entity, point)))) return false;
  const tool = sight.entities.find((entity) => {
    if (!entity.attachment || !points.some((point) => canWork(sight, entity, point))) return false;
    const holder = sight.holderOf(entity);
    const isOffered = holder?.holdsPart && sight.stalledMs > 2_000;
    const isIdle = sight.unworkedMs > (holder && holder.stillMs > 3_000 ? IDLE_TOOL_MS : WANDERING_TOOL_MS);
    return entity.holders.length === 0 || (sight.chores.length > 0 && (isOffered || isIdle));
  });
  if (tool && mine) worker.peer.release(mine.hand);
  if (tool?.holders.length === 0 && worker.groundDistanceTo(tool.pose.position) > LOST_TOOL_METRES)
    return worker.peer.recallTool(sight.mine.fastener?.hand === "right" ? "left" : "right").ok;
  return tool !== undefined && worker.fetch(tool, 0);
}

export function getFastener(worker: Worker): boolean {
  const { sight } = worker;
  const mine = sight.mine.fastener;
  const empty = comingPoints(sight).filter(({ next }) => next === "drill" || next === "insert");
  // What is wanted now comes before what will be.
  const kind = empty[0]?.fastener;
  if (!kind || mine?.kind.name === kind) return false;
  const isOnItsWay = (entity: EntityView): boolean =>
    entity.kind === kind && sight.holderOf(entity)?.holdsPart === false && sight.unworkedMs < IDLE_FASTENER_MS;
  const lacking = empty.filter((point) => point.fastener === kind).length - sight.entities.filter(isOnItsWay).length;
  const source = lacking > 0 && worker.sourceOf(kind);
  if (!source) return false;
  if (mine) worker.peer.release(mine.hand);
  return worker.fetch(source, 0, lacking);
}

/** Follows the work with the tool or a fastener, so as to be there when it is wanted. */
export function standBy(worker: Worker): boolean {
  const { sight } = worker;
  const { tool, fastener } = sight.mine;
  const point = nearest(
    worker,
    sight.chores.filter((each) => tool || each.fastener === fastener?.kind.name),
  );
  const hand = (tool ?? fastener)?.hand;
  if (!point || !hand) return false;
  if (worker.groundDistanceTo(point.pose.position) > 1.4) worker.moveHand(hand, point.pose.position);
  return true;
}

/** One part is fastened while the next is fetched. Any more would leave nobody free to fasten. */
function hasRoomForAnother(sight: Sight): boolean {
  const needsFastening = (part: EntityView): boolean =>
    part.place !== undefined || !sight.rests(sight.openPlaces(part.kind)[0]);
  const underWay = sight.heldParts.filter(needsFastening);
  if (sight.chores.length > 0 && sight.unworkedMs > IDLE_FASTENER_MS) return false;
  if (sight.mine.tool) return underWay.length === 0 && sight.stalledMs > TOOL_HOLDER_WAITS_MS;
  const someoneCanFasten = sight.entities.some(
    (entity) => entity.attachment && sight.holderOf(entity)?.holdsPart === false,
  );
  return (
    underWay.length === 0 ||
    (underWay.length === 1 && someoneCanFasten && !underWay.some((part) => sight.lacksPartner(part)))
  );
}

export function startPart(worker: Worker): boolean {
  const { sight } = worker;
  const kinds = new Set(sight.places.filter(({ state }) => state === "open").map(({ kind }) => kind));
  for (const kind of kinds) {
    const open = sight.openPlaces(kind);
    const unclaimed = open.length - sight.heldParts.filter((part) => part.kind === kind && !part.place).length;
    const standsAlone = open.every((place) => sight.rests(place));
    const source = unclaimed > 0 && (standsAlone || hasRoomForAnother(sight)) && worker.sourceOf(kind);
    if (!source) continue;
    if (sight.mine.tool && sight.goingTo(source.grips[0] ?? ORIGIN, Number.POSITIVE_INFINITY) > 0) return false;
    const pair = sight.scene.kinds.get(kind)?.heavy ? 2 : 1;
    if (worker.fetch(source, 0, standsAlone ? unclaimed : pair)) return true;
    if (!standsAlone) return false;
  }
  return false;
}
