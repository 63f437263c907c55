import {
  add,
  addScaled,
  capLength,
  distance,
  dot,
  flat,
  length,
  mix,
  normalise,
  ORIGIN,
  stepToward,
  subtract,
  toWorld,
  type Vec3,
} from "../../peer/math.ts";
import type { PlaceView } from "../api.ts";
import { gripOf, handTurning } from "../world/carry.ts";
import type { InHand } from "./sight.ts";
import type { Worker } from "./worker.ts";

/** How far a bot pulls ahead of the part. Well short of a slip, so that it waits for a partner who stops. */
const LEAD = 0.17;
/** Of something that two carry. */
export const CARRYING_HEIGHT = 1;
/** Nearer to its place than this, a part is raised and turned to fit. */
const APPROACH = 1.5;
const AT_SEAT = 0.3;
const WAITING_HEIGHT = 0.8;

/** The nearest, with a nudge by order so that two carriers between two places pick the same one. */
export function placeFor({ sight }: Worker, { entity, kind }: InHand): PlaceView | undefined {
  const theirs = entity.grips[entity.holders.find(({ peer }) => peer !== sight.self)?.grip ?? -1];
  // A partner who has brought their end to a seat has chosen.
  const isChosen = ({ pose }: PlaceView): boolean =>
    theirs !== undefined && kind.grips.some((grip) => distance(toWorld(pose, grip), theirs) < AT_SEAT);
  const cost = (place: PlaceView, order: number): number =>
    distance(place.pose.position, entity.pose.position) + order / 25 - (isChosen(place) ? APPROACH / 2 : 0);
  const open = sight.openPlaces(entity.kind);
  const costs = open.map(cost);
  return open[costs.indexOf(Math.min(...costs))];
}

/** Takes a part that one can carry to a place, turned to fit if it must be. */
export function bringToPlace(worker: Worker, { entity, kind, hand, grip }: InHand, place: PlaceView): void {
  const palm = worker.peer.body[hand];
  const orientation = kind.isOneWay && palm ? handTurning(palm, entity.pose, place.pose) : undefined;
  worker.figure.goal = { hand, position: toWorld(place.pose, gripOf(kind, grip)), orientation };
}

export function waitForPartner(worker: Worker, { hand }: InHand): void {
  const [x, , z] = worker.figure.handAt(hand);
  worker.moveHand(hand, [x, WAITING_HEIGHT, z]);
}

/** Moves one end of a heavy part: toward its place if it has one, but never away from the partner. */
export function carryTogether(worker: Worker, held: InHand, place: PlaceView | undefined): void {
  const { entity, kind, hand, grip } = held;
  const partner = entity.holders.find((holder) => holder.peer !== worker.sight.self);
  if (!partner) return;
  const [mine = ORIGIN, theirs = ORIGIN] = [entity.grips[grip], entity.grips[partner.grip]];
  const half = distance(mine, theirs) / 2;
  const middle = mix(mine, theirs, 0.5);
  const axis = normalise(subtract(mine, theirs));
  const level = length(flat(axis)) > 0.01 ? normalise(flat(axis)) : axis;
  let goal = { middle: [middle[0], theirs[1], middle[2]] as Vec3, axis: level };

  if (place) {
    const [to, theirsTo] = [toWorld(place.pose, gripOf(kind, grip)), toWorld(place.pose, gripOf(kind, partner.grip))];
    const there = mix(to, theirsTo, 0.5);
    const way = flat(subtract(there, middle));
    const straight = normalise(subtract(to, theirsTo));
    // A partner who has brought their end to a seat has chosen which way round it goes.
    const hasChosen = Math.min(distance(theirs, to), distance(theirs, theirsTo)) < AT_SEAT;
    const isReversed = hasChosen ? distance(theirs, to) < distance(theirs, theirsTo) : dot(straight, axis) < -0.15;
    const fitted = kind.reversible && isReversed ? subtract(ORIGIN, straight) : straight;
    const partnerWalk = worker.sight.mates.find((mate) => mate.id === partner.peer)?.velocity ?? ORIGIN;
    if (length(way) < APPROACH) goal = { middle: there, axis: fitted };
    else if (dot(partnerWalk, normalise(way)) > -0.5) {
      goal = {
        middle: [there[0], CARRYING_HEIGHT, there[2]],
        axis: length(flat(fitted)) > 0.5 ? normalise(flat(fitted)) : level,
      };
    }
  }
  const nextAxis = normalise(add(axis, capLength(subtract(goal.axis, axis), LEAD / half)));
  const [x, y, z] = addScaled(stepToward(middle, goal.middle, LEAD), nextAxis, half);
  worker.figure.goal = { hand, position: [x, Math.max(0.1, y), z], isUrgent: true };
}
