import { epochAfter } from "../../peer/log/epoch.ts";
import { packPose } from "../../peer/log/record.ts";
import { distance, toWorld, type Vec3 } from "../../peer/math.ts";
import { refuse } from "../../peer/types.ts";
import type { Outcome, PointView } from "../api.ts";
import type { Point } from "../scene/places.ts";
import { BY_HAND } from "../scene/schema.ts";
import { pointOnPart, type Seating } from "../world/assembly.ts";
import { lodgingAt, seatingAt } from "../world/plan.ts";
import { reach, snapFor } from "../world/reach.ts";
import { isHeldBy } from "../world/world.ts";
import type { PhysicsContext, WorldContext } from "./context.ts";
import { freeFastenerNear, insertFreely, workFreely } from "./free-building.ts";
import type { Held } from "./hands.ts";
import { takeOut } from "./mending.ts";

interface Spot {
  seating: Seating;
  point: Point;
  index: number;
  next: PointView["next"];
  away: number;
}

type Suits = (point: Pick<PointView, "next" | "fastener">) => boolean;

const wantsWork: Suits = ({ next }) => next !== "done";
const isFilled = ({ next }: Pick<PointView, "next">): boolean => next === "drive" || next === "done";

/** The nearest fastening point on a seated or fixed part. One that suits comes before any that does not. */
function nearestSpot(
  { room: { world, places } }: Pick<WorldContext, "room">,
  to: Vec3,
  within: number,
  suits = wantsWork,
): Spot | undefined {
  let best: Spot | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const place of places) {
    place.points.forEach((view, index) => {
      const { pose, next } = view;
      const away = distance(pose.position, to);
      const score = away + (suits(view) ? 0 : within);
      if (away > within || score >= bestScore || !world) return;
      const seating = seatingAt(world, place.id);
      const point = seating?.place.points[index];
      if (!seating || !point) return;
      best = { seating, point, index, next, away };
      bestScore = score;
    });
  }
  return best;
}

/** The point of the plan that a tool works on, unless a fastener that is no part of the plan is nearer. */
function spotUnderTip(context: WorldContext, tip: Vec3, suits = wantsWork): Spot | undefined {
  const spot = nearestSpot(context, tip, reach.work, suits);
  return spot && freeFastenerNear(context, tip, Math.min(reach.wood, spot.away - 0.01))?.isFree ? undefined : spot;
}

/** Puts a held screw or nail into the point that it is at. Undefined if it is at none. */
export function insertIfNear(context: WorldContext, { entity }: Held): Outcome | undefined {
  const takesIt: Suits = (point) => point.fastener === entity.kind.name && !isFilled(point);
  const spot = nearestSpot(context, context.animator.solve(entity).position, reach.insert, takesIt);
  if (!spot || spot.away > snapFor(spot.seating.place.kind, reach.insert)) return undefined;
  const { seating, point, index, next } = spot;
  if (isFilled(spot)) return refuse(`there is a ${point.fastener.label} here already`);
  if (point.fastener !== entity.kind) return refuse(`this takes a ${point.fastener.label}`);
  if (next === "drill") return refuse("drill a hole first");
  const { room } = context;
  const { part, place, flipped } = seating;
  const holder = room.world?.entities.get(part);
  if (point.fastener.fastener?.drivenBy !== BY_HAND)
    room.write({ type: "insert", fastener: entity.id, part, pose: packPose(pointOnPart(point, flipped)) });
  else if (holder && isHeldBy(holder, room.self)) return refuse("needs a second person");
  else room.write({ type: "fasten", part, place: place.id, flipped, by: { fastener: entity.id, point: index } });
  return { ok: true, entity: entity.id };
}

export function use(context: PhysicsContext, held: Held): Outcome {
  const { kind, attachment } = held.entity;
  const hasPlan = context.room.places.length > 0;
  if (kind.fastener) {
    const outcome =
      insertIfNear(context, held) ??
      (kind.fastener.drivenBy === BY_HAND ? undefined : insertFreely(context, held.entity));
    return outcome ?? refuse(`bring the ${kind.label} to ${hasPlan ? "a fastening point" : "a wooden part"}`);
  }
  if (!kind.tool) return refuse(`a ${kind.label} is not a tool`);
  const { world, self } = context.room;
  const spot = spotUnderTip(context, toWorld(context.animator.solve(held.entity), kind.tool.tip));
  const part = spot && world?.entities.get(spot.seating.part);
  if (!world || !spot || !part) {
    const wanted = hasPlan ? "a fastening point of a seated part" : "a wooden part";
    return workFreely(context, held.entity) ?? refuse(`bring the tip to ${wanted}`);
  }
  const { seating, point, index, next } = spot;
  const { label: name, fastener } = point.fastener;
  if (next === "done") return refuse(`this ${name} is already driven`);
  if (isHeldBy(part, self)) return refuse("needs a second person");

  if (next === "drill") {
    if (attachment !== "drill") return refuse("drill a hole first");
    context.room.write({ type: "hole", part: part.id, pose: packPose(pointOnPart(point, seating.flipped)) });
    return { ok: true, entity: part.id };
  }
  const lodging = lodgingAt(world, seating, point);
  if (!lodging)
    return refuse(
      attachment === "drill" && !fastener?.needsHole ? `a ${name} needs no hole` : `put a ${name} in first`,
    );
  if (attachment !== fastener?.drivenBy) return refuse(`change to the ${fastener?.drivenBy}`);
  const by = { fastener: lodging.fastener, point: index };
  context.room.write({ type: "fasten", part: part.id, place: seating.place.id, flipped: seating.flipped, by });
  return { ok: true, entity: lodging.fastener };
}

export function useInReverse(context: PhysicsContext, { entity }: Held): Outcome {
  const { tool } = entity.kind;
  if (!tool) return refuse("taking a fastener out needs the tool");
  const tip = toWorld(context.animator.solve(entity), tool.tip);
  const spot = spotUnderTip(context, tip, isFilled);
  const planned = spot && context.room.world && lodgingAt(context.room.world, spot.seating, spot.point);
  const lodging = planned ?? freeFastenerNear(context, tip, reach.wood);
  return lodging ? takeOut(context, lodging) : refuse("bring the tip to a screw or nail that is in");
}

export function changeAttachment(
  { room }: Pick<WorldContext, "room">,
  { entity: { id, kind, records, attachment } }: Held,
): Outcome {
  const attachments = kind.tool?.attachments ?? [];
  const next = attachment && attachments[(attachments.indexOf(attachment) + 1) % attachments.length];
  if (!next) return refuse(`a ${kind.label} has no attachments`);
  room.write({ type: "attach", entity: id, turn: epochAfter(records.attach?.turn), attachment: next });
  return { ok: true, entity: id };
}
