import type { EntityView, PlaceView } from "../../assembly/api.ts";
import { minutesAndSeconds } from "../../assembly/duration.ts";
import type { Carry, Lift } from "../../assembly/scene/challenge.ts";
import { isWrongWayRound, seatedPose } from "../../assembly/world/assembly.ts";
import { needsTwo } from "../../assembly/world/entity-views.ts";
import { reach, snapFor } from "../../assembly/world/reach.ts";
import { distance, type Vec3 } from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import { type Attempt, attemptIn, pressesIn } from "./challenge.ts";
import { emptyHoles, freeSpots } from "./free-spots.ts";
import {
  carriersOf,
  freeGrips,
  type Holding,
  heldBy,
  isFinished,
  labelOf,
  nameOf,
  type PendingPoint,
  pendingPoints,
  type Situation,
  seatsFor,
} from "./situation.ts";

/** What a step asks of the hands. Each device has its own way of doing it. */
export type Action =
  | "take"
  | "place"
  | "carry"
  | "letGo"
  | "turn"
  | "work"
  | "changeAttachment"
  | "menu"
  | "press"
  | "raise"
  | "bear"
  | "lay"
  | "drill"
  | "pin";

export interface Step {
  text: string;
  action?: Action;
  /** Where it is done, if that is anywhere but in the hand. An arrow shows it. */
  target?: Vec3;
  /** The one to let go with. */
  hand?: Hand;
  /** The place of the plan that it is for, and the index of the point there. */
  toward?: { place: string; point?: number };
}

/** The most useful thing that this participant could do now, in words. */
export function nextStep(situation: Situation): Step {
  if (situation.restriction) return { text: situation.restriction };
  const step = usefulStep(situation);
  if (situation.isTest && situation.view.places.length > 0 && !isFinished(situation) && step.action !== "menu")
    return { text: "This is a test. Build it with no hints.", toward: step.toward };
  const held = heldBy(situation);
  const spare = held.find(({ kind }) => !kind.tool) ?? held[0];
  if (step.action !== "take" || held.length < HANDS.length || !spare) return step;
  return {
    text: `Let go of the ${spare.kind.label}, to free a hand.`,
    action: "letGo",
    hand: spare.hand,
    toward: step.toward,
  };
}

function usefulStep(situation: Situation): Step {
  const { view } = situation;
  const attempt = attemptIn(situation);
  if (attempt) return challengeStep(situation, attempt);
  const hasPlan = view.progress.total > 0;
  if (!hasPlan && situation.scene.tools.length === 0)
    return { text: "There is no plan here. Walk about, and carry what you like." };
  const held = heldBy(situation);
  if (situation.isReversed) return takeOut(situation, held);
  if (!hasPlan)
    return (
      (held.length === 0 ? helpCarry(situation) : undefined) ??
      freeStep(situation, held, (job) => getTool(situation, job))
    );
  if (isFinished(situation)) return { text: `It is finished, in ${minutesAndSeconds(view.elapsedMs)}. Well built!` };
  const part = held.find(({ kind }) => !kind.tool && !kind.fastener);
  if (part) return withPart(situation, part);
  const [pending] = pendingPoints(situation);
  const fastening = pending && {
    ...fasten(situation, held, pending),
    toward: { place: pending.place.id, point: pending.index },
  };
  if (fastening && pending.place.state === "seated") return fastening;
  return helpCarry(situation) ?? fastening ?? fetchPart(situation);
}

const nearest = ({ body }: Situation, spots: Vec3[]): Vec3 | undefined =>
  [...spots].sort((a, b) => distance(a, body.head.position) - distance(b, body.head.position))[0];

/** Its stack, or once that is empty, one that lies about. */
function sourceOf(situation: Situation, kind: string): { target: Vec3 | undefined; isStray: boolean } {
  const stacked = situation.view.entities.flatMap(({ makes, grips }) => (makes === kind ? grips : []));
  const strays = (): Vec3[] =>
    freeGrips(situation).flatMap(({ entity, position }) => (entity.kind === kind ? [position] : []));
  return { target: nearest(situation, stacked.length > 0 ? stacked : strays()), isStray: stacked.length === 0 };
}

const noneLeft = (name: string): Step => ({
  text: `No ${name} is left to take. Someone is holding it, or it is fastened in the wrong place: see Mend.`,
  action: "menu",
});

/** Where this hand's grip should go. Of a part that two carry: in the place that a helper would choose, and at its own end. */
function seatFor(
  situation: Situation,
  { entity, kind, hand, grip }: Holding,
): { place: PlaceView; position: Vec3 } | undefined {
  const seats = seatsFor(situation, entity);
  const places = [...new Set(seats.map(({ place }) => place))];
  const cost = (place: PlaceView): number =>
    distance(place.pose.position, entity.pose.position) + places.indexOf(place) / 25;
  const [place] = [...places].sort((a, b) => cost(a) - cost(b));
  const mine = entity.holders.find((holder) => holder.peer === situation.me && holder.hand === hand)?.grip;
  const theirs = entity.grips[entity.holders.find(({ peer }) => peer !== situation.me)?.grip ?? -1];
  // The low end of what stands upright needs no lift.
  const effort = (seat: Vec3): number => distance(seat, grip) - (theirs ? distance(seat, theirs) : 0) + seat[1] / 2;
  return seats
    .filter((seat) => seat.place === place && (kind.reversible || seat.index === mine))
    .sort((a, b) => effort(a.position) - effort(b.position))[0];
}

function takeOut(situation: Situation, held: Holding[]): Step {
  const spots = [...pendingPoints(situation).map(({ point }) => point), ...freeSpots(situation, held)];
  const target = nearest(
    situation,
    spots.map(({ pose }) => pose.position),
  );
  if (!target) return { text: "There is no screw or nail to take out. Cancel under Mend.", action: "menu" };
  if (!held.some(({ kind }) => kind.tool)) return getTool(situation, "take out a screw or nail");
  return { text: "Work the tool on the screw or nail to take out, or cancel under Mend.", action: "work", target };
}

function withPart(situation: Situation, holding: Holding): Step {
  const { entity, kind, hand } = holding;
  const { label: name } = kind;
  if (entity.place) {
    return carriersOf(entity) > 1
      ? {
          text: `The ${name} is in place. One of you keeps hold, and the other lets go to fasten it.`,
          action: "letGo",
          hand,
        }
      : { text: `Keep holding the ${name} while someone else fastens it.` };
  }
  if (entity.whole)
    return { text: `This ${name} is fastened to another part, so no place takes it. See Mend.`, action: "menu" };
  const [first, second] = seatsFor(situation, entity);
  const seat = seatFor(situation, holding);
  if (!first) return { text: `No place is ready for this ${name} yet. Put it down for now.`, action: "letGo", hand };
  const [target, toward] = [seat?.position, seat && { place: seat.place.id }];
  const place = situation.scene.places.get(toward?.place ?? "");
  const isThere = target && distance(target, holding.grip) < snapFor(kind, reach.seat);
  if (
    place &&
    isThere &&
    [false, kind.reversible].every((flipped) => isWrongWayRound(kind, entity.pose, seatedPose(place, flipped)))
  )
    return { text: `Turn the ${name} the right way round.`, action: "turn", target, toward };
  if (!kind.heavy) return { text: `Bring the ${name} to a bright outline.`, action: "place", target, toward };
  if (carriersOf(entity) < 2)
    return { text: `The ${name} is too heavy for one. Wait for someone to take the other end.` };
  const upright =
    second && Math.abs(first.position[1] - second.position[1]) > distance(first.position, second.position) / 2;
  const how = upright ? "one end down and one end up" : "an end to each ring";
  return { text: `Carry the ${name} to a bright outline together, ${how}.`, action: "carry", target, toward };
}

function helpCarry(situation: Situation): Step | undefined {
  const end = freeGrips(situation).find(
    ({ entity }) =>
      needsTwo(entity, situation.scene.kinds.get(entity.kind)) && !entity.place && carriersOf(entity) === 1,
  );
  if (!end) return undefined;
  const carrier = nameOf(situation, end.entity.whole?.carriers[0] ?? end.entity.holders[0]?.peer);
  return {
    text: `Take the other end of the ${labelOf(situation, end.entity.kind)} that ${carrier} is holding.`,
    action: "take",
    target: end.position,
  };
}

function fasten(situation: Situation, held: Holding[], { place, point, work }: PendingPoint): Step {
  const target = point.pose.position;
  const [part, fastener] = [labelOf(situation, place.kind), labelOf(situation, point.fastener)];
  if (point.next === "insert") {
    if (held.some(({ kind }) => kind.name === point.fastener))
      return { text: `Put the ${fastener} in at the ring on the ${part}.`, action: "place", target };
    const source = sourceOf(situation, point.fastener);
    if (!source.target) return noneLeft(fastener);
    const text = source.isStray ? `Pick up a loose ${fastener}` : `Take one ${fastener} from its box`;
    return { text: `${text}, for the ${part}.`, action: "take", target: source.target };
  }
  const job = point.next === "drill" ? `drill a hole in the ${part}` : `drive the ${fastener} into the ${part}`;
  const tool = held.find(({ kind }) => kind.tool);
  if (!tool) return getTool(situation, job, work);
  if (tool.kind.tool?.attachments.includes(work)) return withTool(tool.entity, work, job, target);
  return { text: `Let go of the ${tool.kind.label}: this takes the ${work}.`, action: "letGo", hand: tool.hand };
}

const withTool = (tool: EntityView, attachment: string, job: string, target: Vec3): Step =>
  tool.attachment === attachment
    ? { text: `Now ${job}, at the ring.`, action: "work", target }
    : { text: `Change the attachment to the ${attachment}, to ${job}.`, action: "changeAttachment", target };

function getTool(situation: Situation, job: string, wanted?: string): Step {
  const { kinds } = situation.scene;
  const away = ({ pose }: EntityView): number => distance(pose.position, situation.body.head.position);
  const [tool] = situation.view.entities
    .filter(({ attachment, kind }) => attachment && (!wanted || kinds.get(kind)?.tool?.attachments.includes(wanted)))
    .sort((a, b) => a.holders.length - b.holders.length || away(a) - away(b));
  const holder = tool?.holders[0];
  const name = tool ? labelOf(situation, tool.kind) : "tool";
  const text = holder
    ? `Take the ${name} from ${nameOf(situation, holder.peer)}'s hand, to ${job}.`
    : `Pick up the ${name}, to ${job}.`;
  return { text, action: "take", target: tool?.grips[0] };
}

function fetchPart(situation: Situation): Step {
  const { scene, view } = situation;
  const open = view.places.filter(({ state }) => state === "open");
  const rests = ({ id }: PlaceView): boolean => scene.places.get(id)?.rests ?? false;
  // What needs no partner comes first, so that someone who is alone always has something to do.
  const place = open.find(rests) ?? open[0];
  if (!place) return { text: "Wait for the others to finish their parts." };
  const { target, isStray } = sourceOf(situation, place.kind);
  const [name, isHeavy] = [labelOf(situation, place.kind), scene.kinds.get(place.kind)?.heavy];
  if (view.avatars.length === 0 && (!rests(place) || isHeavy)) {
    const ways = situation.isTest ? "Send" : "Add a helper, or send";
    return { text: `The ${name} comes next, and takes two people. ${ways} someone the invitation.`, action: "menu" };
  }
  if (!target) return noneLeft(name);
  const text = isHeavy
    ? `Take one end of ${isStray ? `a loose ${name}` : `the top ${name} on its stack`}. Someone else takes the other.`
    : `${isStray ? `Pick up a loose ${name}` : `Take one ${name} from its stack`}, and bring it to a bright outline.`;
  return { text, action: "take", target, toward: { place: place.id } };
}

/** What to do with what is in hand, where there is no plan. */
function freeStep(situation: Situation, held: Holding[], getTool: (job: string) => Step): Step {
  const { scene, view } = situation;
  const part = held.find(({ kind }) => !kind.tool && !kind.fastener);
  if (part) return withFreePart(situation, part);
  const tool = held.find(({ kind }) => kind.tool)?.entity;
  const spots = freeSpots(situation, held);
  const standing = spots.find(({ next }) => next === "drive");
  if (standing) {
    const job = `drive the ${labelOf(situation, standing.fastener)}`;
    return tool ? withTool(tool, standing.work, job, standing.pose.position) : getTool(job);
  }
  const fastener = held.find(({ kind }) => kind.fastener)?.kind;
  if (fastener && !fastener.fastener?.needsHole)
    return { text: `Put the ${fastener.label} in where one part lies against another.`, action: "pin" };
  const hole = nearest(
    situation,
    spots.map(({ pose }) => pose.position),
  );
  if (fastener && hole)
    return { text: `Put the ${fastener.label} in a hole, at its ring.`, action: "place", target: hole };
  if (fastener && !tool) return getTool(`drill a hole for the ${fastener.label}`);
  if (fastener && tool?.attachment !== "drill")
    return {
      text: `Change the attachment to the drill: a ${fastener.label} needs a hole.`,
      action: "changeAttachment",
    };

  const screws = scene.stacks.find(({ makes }) => makes.fastener?.needsHole);
  if (!fastener && screws && emptyHoles(situation).length > 0)
    return {
      text: `Take one ${screws.makes.label} from its box, for the hole.`,
      action: "take",
      target: screws.offered.position,
    };
  if (tool?.attachment === "drill") return { text: "Drill where one part lies against another.", action: "drill" };
  const text = view.fasteners.some(({ driven }) => driven)
    ? "What is fastened moves as one. Add to it, or take it apart under Mend."
    : "Build what you like. Lay one wooden part on another, then nail it, or drill it and screw it.";
  const wood = scene.stacks.find(({ makes }) => makes.isWooden && !makes.heavy);
  return {
    text,
    action: "take",
    target: view.entities.some(({ kind }) => kind === wood?.makes.name) ? undefined : wood?.offered.position,
  };
}

function withFreePart({ view }: Situation, { entity, kind, isHeavy }: Holding): Step {
  if (isHeavy && carriersOf(entity) < 2) {
    const load = entity.whole
      ? `Together these weigh ${Math.round(entity.whole.massKg)} kg, which`
      : `The ${kind.label}`;
    return { text: `${load} is too heavy for one. Drag it, or have someone take the other end.` };
  }
  if (view.avatars.length === 0)
    return { text: `Lay the ${kind.label} on other wood and let go, then nail it.`, action: "lay" };
  return {
    text: `Hold the ${kind.label} still against other wood for someone to fasten, or lay it on top and let go.`,
    action: "lay",
  };
}

/** One handle this far above the other is about half of the tilt at which things slide. */
const TILTED_METRES = 0.4;
const STRAYED_METRES = 0.8;

function challengeStep(situation: Situation, attempt: Attempt): Step {
  const { rules, body, ending } = attempt;
  if (ending) {
    const how = ending.succeeded ? `It is finished, in ${minutesAndSeconds(ending.durationMs)}.` : "Time ran out.";
    return { text: `${how} To try again, choose Start again in the menu.`, action: "menu" };
  }
  if (situation.view.avatars.length === 0)
    return { text: `The ${body.kind} takes two people. Add a helper, or send someone the invitation.`, action: "menu" };
  return rules.type === "lift" ? liftStep(situation, attempt, rules) : carryStep(situation, attempt, rules);
}

function liftStep(situation: Situation, { body, aloftMs, forces }: Attempt, { holdMs }: Lift): Step {
  const { mine, theirs, isPaired } = pressesIn(situation);
  if (!mine && forces.length > 1) return { text: `Two others are pressing on the ${body.kind}. Give them room.` };
  if (aloftMs > 0) return { text: `Keep pressing, and hold it above the line for ${holdMs / 1000} seconds.` };
  if (isPaired) return { text: `Raise the ${body.kind} together, until all of it is above the line.`, action: "raise" };
  if (theirs)
    return {
      text: `Press on the side opposite ${nameOf(situation, theirs.peer)}.`,
      action: "press",
      target: body.pose.position,
    };
  if (mine) return { text: "Touch it lightly, until someone presses on the opposite side." };
  return {
    text: `Nobody can grab the ${body.kind}. Press on one side, while someone else presses on the opposite one.`,
    action: "press",
    target: body.pose.position,
  };
}

function carryStep(situation: Situation, { body }: Attempt, { path }: Carry): Step {
  const [mine] = heldBy(situation);
  if (!mine) {
    const [free] = freeGrips(situation);
    if (!free) return { text: `Others have both handles of the ${body.kind}. Show them the way.` };
    const [holder] = body.holders;
    const text = holder
      ? `Take the other handle of the ${body.kind} that ${nameOf(situation, holder.peer)} is holding.`
      : `Take a handle at one end of the ${body.kind}. Someone else takes the other.`;
    return { text, action: "take", target: free.position };
  }
  if (carriersOf(body) < 2) return { text: "Keep it level, and wait for someone to take the other handle." };
  const above = 2 * (mine.grip[1] - body.pose.position[1]);
  if (Math.abs(above) > TILTED_METRES)
    return { text: `${above > 0 ? "Lower" : "Raise"} your end, or the load will slide off.` };
  const { along, away } = path.nearest(body.pose.position);
  if (away > STRAYED_METRES)
    return { text: "Go back to the blue path with the arrows.", action: "bear", target: path.at(along) };
  return { text: "Carry it level along the blue path, to the red square inside the building.", action: "bear" };
}

/** On a first visit the helper follows, so the person is told to take the part of each job that teaches the most. */
export function guided(step: Step, situation: Situation): Step {
  const { view } = situation;
  if (situation.restriction) return step;
  if (isFinished(situation)) {
    return { text: "That is all there is to it. Now start the gazebo, and send a friend its code.", action: "menu" };
  }
  if (view.elapsedMs === 0) return { ...step, text: `Welcome! The outline shows what to build. ${step.text}` };
  const part = heldBy(situation).find(({ entity }) => entity.place && carriersOf(entity) > 1);
  if (part)
    return {
      text: `The ${part.kind.label} is in place. Let go to fasten it: the helper keeps hold.`,
      action: "letGo",
      hand: part.hand,
    };
  return step;
}
