import { epochAfter } from "../../peer/log/epoch.ts";
import { packPose } from "../../peer/log/record.ts";
import { distance, toWorld, type Vec3 } from "../../peer/math.ts";
import { refuse } from "../../peer/types.ts";
import type { Outcome, PointView } from "../api.ts";
import type { Point } from "../scene/scene.ts";
import { pointOnPart, type Seating } from "../world/assembly.ts";
import { lodgingAt, seatingAt } from "../world/plan.ts";
import { reach } from "../world/reach.ts";
import { isHeldBy } from "../world/world.ts";
import type { Site } from "./context.ts";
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

const wantsWork = (next: PointView["next"]): boolean => next !== "done";
const isFilled = (next: PointView["next"]): boolean => next === "drive" || next === "done";

/** The nearest fastening point on a seated or fixed part. One that suits comes before any that does not. */
function nearestSpot({ room: { world, places } }: Site, to: Vec3, within: number, suits = wantsWork): Spot | undefined {
  let best: Spot | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const place of places) {
    place.points.forEach(({ pose, next }, index) => {
      const away = distance(pose.position, to);
      const score = away + (suits(next) ? 0 : within);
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
function spotUnderTip(site: Site, tip: Vec3, suits = wantsWork): Spot | undefined {
  const spot = nearestSpot(site, tip, reach.work, suits);
  return spot && freeFastenerNear(site, tip, Math.min(reach.wood, spot.away - 0.01))?.isFree ? undefined : spot;
}

/** Puts a held screw or nail into the point that it is at. Undefined if it is at none. */
export function insertIfNear(site: Site, { thing }: Held): Outcome | undefined {
  const spot = nearestSpot(site, site.animator.solve(thing).position, reach.insert);
  if (!spot) return undefined;
  const { seating, point, next } = spot;
  if (isFilled(next)) return refuse(`there is a ${point.fastener.name} here already`);
  if (point.fastener !== thing.kind) return refuse(`this takes a ${point.fastener.name}`);
  if (next === "drill") return refuse("drill a hole first");
  const pose = packPose(pointOnPart(point, seating.flipped));
  site.room.write({ type: "insert", fastener: thing.id, part: seating.part, pose });
  return { ok: true, entity: thing.id };
}

export function use(site: Site, held: Held): Outcome {
  const { kind, attachment } = held.thing;
  const hasPlan = site.room.places.length > 0;
  if (kind.fastener) {
    const outcome = insertIfNear(site, held) ?? insertFreely(site, held.thing);
    return outcome ?? refuse(`bring the ${kind.name} to ${hasPlan ? "a fastening point" : "a wooden part"}`);
  }
  if (!kind.tool) return refuse(`a ${kind.name} is not a tool`);
  const { world, self } = site.room;
  const spot = spotUnderTip(site, toWorld(site.animator.solve(held.thing), kind.tool.tip));
  const part = spot && world?.things.get(spot.seating.part);
  if (!world || !spot || !part) {
    const wanted = hasPlan ? "a fastening point of a seated part" : "a wooden part";
    return workFreely(site, held.thing) ?? refuse(`bring the tip to ${wanted}`);
  }
  const { seating, point, index, next } = spot;
  const { name, fastener } = point.fastener;
  if (next === "done") return refuse(`this ${name} is already driven`);
  if (isHeldBy(part, self)) return refuse("needs a second person");

  if (next === "drill") {
    if (attachment !== "drill") return refuse("drill a hole first");
    site.room.write({ type: "hole", part: part.id, pose: packPose(pointOnPart(point, seating.flipped)) });
    return { ok: true, entity: part.id };
  }
  const lodging = lodgingAt(world, seating, point);
  if (!lodging)
    return refuse(
      attachment === "drill" && !fastener?.needsHole ? `a ${name} needs no hole` : `put a ${name} in first`,
    );
  if (attachment !== fastener?.drivenBy) return refuse(`change to the ${fastener?.drivenBy}`);
  const by = { fastener: lodging.fastener, point: index };
  site.room.write({ type: "fasten", part: part.id, place: seating.place.id, flipped: seating.flipped, by });
  return { ok: true, entity: lodging.fastener };
}

export function useInReverse(site: Site, { thing }: Held): Outcome {
  const { tool } = thing.kind;
  if (!tool) return refuse("taking a fastener out needs the tool");
  const tip = toWorld(site.animator.solve(thing), tool.tip);
  const spot = spotUnderTip(site, tip, isFilled);
  const planned = spot && site.room.world && lodgingAt(site.room.world, spot.seating, spot.point);
  const lodging = planned ?? freeFastenerNear(site, tip, reach.wood);
  return lodging ? takeOut(site, lodging) : refuse("bring the tip to a screw or nail that is in");
}

export function changeAttachment({ room }: Site, { thing: { id, kind, account, attachment } }: Held): Outcome {
  const attachments = kind.tool?.attachments ?? [];
  const next = attachment && attachments[(attachments.indexOf(attachment) + 1) % attachments.length];
  if (!next) return refuse(`a ${kind.name} has no attachments`);
  room.write({ type: "attach", entity: id, turn: epochAfter(account.attach?.turn), attachment: next });
  return { ok: true, entity: id };
}
