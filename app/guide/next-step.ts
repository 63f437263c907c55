import type { EntityView } from "../../assembly/api.ts";
import { minutesAndSeconds } from "../../assembly/duration.ts";
import { needsTwo } from "../../assembly/world/entity-views.ts";
import { distance, type Vec3 } from "../../peer/math.ts";
import { attemptIn } from "./challenge.ts";
import { challengeStep } from "./challenge-words.ts";
import { freeSpots } from "./free-spots.ts";
import { freeStep } from "./free-step.ts";
import {
  carriersOf,
  freeGrips,
  type Holding,
  heldBy,
  isFinished,
  nameOf,
  type PendingPoint,
  pendingPoints,
  type Situation,
  seatsFor,
} from "./situation.ts";

/** What a step asks of the hands. Each device has its own way of doing it. */
export type Deed =
  | "take"
  | "place"
  | "carry"
  | "letGo"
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
  deed?: Deed;
  /** Where the thing to pick up is, if the step starts with picking something up. */
  fetch?: Vec3;
}

/** The most useful thing that this participant could do now, in words. */
export function nextStep(situation: Situation): Step {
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
  if (pending?.place.state === "seated") return fasten(situation, held, pending);
  return helpCarry(situation) ?? (pending ? fasten(situation, held, pending) : fetchPart(situation));
}

const stackOf = ({ view }: Situation, kind: string): Vec3 | undefined =>
  view.entities.find(({ makes }) => makes === kind)?.grips[0];

function takeOut(situation: Situation, held: Holding[]): Step {
  if (pendingPoints(situation).length + freeSpots(situation, held).length === 0)
    return { text: "There is no screw or nail to take out. Cancel under Mend.", deed: "menu" };
  if (!held.some(({ kind }) => kind.tool)) return getTool(situation, "take out a screw or nail");
  return { text: "Work the tool on the screw or nail to take out, or cancel under Mend.", deed: "work" };
}

function withPart(situation: Situation, { entity, kind }: Holding): Step {
  const { name } = kind;
  if (entity.place) {
    return carriersOf(entity) > 1
      ? { text: `The ${name} is in place. One of you keeps hold, and the other lets go to fasten it.`, deed: "letGo" }
      : { text: `Keep holding the ${name} while someone else fastens it.` };
  }
  if (entity.whole)
    return { text: `This ${name} is fastened to another part, so no place takes it. See Mend.`, deed: "menu" };
  const [first, second] = seatsFor(situation, entity);
  if (!first) return { text: `No place is ready for this ${name} yet. Put it down for now.`, deed: "letGo" };
  if (!kind.heavy) return { text: `Bring the ${name} to a bright outline.`, deed: "place" };
  if (carriersOf(entity) < 2)
    return { text: `The ${name} is too heavy for one. Wait for someone to take the other end.` };
  const upright =
    second && Math.abs(first.position[1] - second.position[1]) > distance(first.position, second.position) / 2;
  const how = upright ? "one end down and one end up" : "an end to each ring";
  return { text: `Carry the ${name} to a bright outline together, ${how}.`, deed: "carry" };
}

function helpCarry(situation: Situation): Step | undefined {
  const end = freeGrips(situation).find(
    ({ entity }) =>
      needsTwo(entity, situation.scene.kinds.get(entity.kind)) && !entity.place && carriersOf(entity) === 1,
  );
  if (!end) return undefined;
  const carrier = nameOf(situation, end.entity.whole?.carriers[0] ?? end.entity.holders[0]?.peer);
  return {
    text: `Take the other end of the ${end.entity.kind} that ${carrier} is holding.`,
    deed: "take",
    fetch: end.position,
  };
}

function fasten(situation: Situation, held: Holding[], { place, point, work }: PendingPoint): Step {
  if (point.next === "insert") {
    if (held.some(({ kind }) => kind.name === work))
      return { text: `Put the ${work} in at the ring on the ${place.kind}.`, deed: "place" };
    return {
      text: `Take one ${work} from its box, for the ${place.kind}.`,
      deed: "take",
      fetch: stackOf(situation, work),
    };
  }
  const job =
    point.next === "drill" ? `drill a hole in the ${place.kind}` : `drive the ${point.fastener} into the ${place.kind}`;
  const tool = held.find(({ kind }) => kind.tool)?.entity;
  if (!tool) return getTool(situation, job);
  return tool.attachment === work
    ? { text: `Now ${job}, at the ring.`, deed: "work" }
    : { text: `Change the attachment to the ${work}, to ${job}.`, deed: "changeAttachment" };
}

function getTool(situation: Situation, job: string): Step {
  const away = ({ pose }: EntityView): number => distance(pose.position, situation.body.head.position);
  const [tool] = situation.view.entities
    .filter(({ attachment }) => attachment)
    .sort((a, b) => a.holders.length - b.holders.length || away(a) - away(b));
  const holder = tool?.holders[0];
  const text = holder
    ? `${nameOf(situation, holder.peer)} has the tool, to ${job}. You can take it from their hand.`
    : `Pick up the tool, to ${job}.`;
  return { text, deed: "take", fetch: holder ? undefined : tool?.grips[0] };
}

function fetchPart(situation: Situation): Step {
  const { scene, view } = situation;
  const open = view.places.filter(({ state }) => state === "open");
  // What needs no partner comes first, so that someone who is alone always has something to do.
  const place = open.find(({ points }) => points.length === 0) ?? open[0];
  if (!place) return { text: "Wait for the others to finish their parts." };
  const fetch = stackOf(situation, place.kind);
  if (view.avatars.length === 0 && place.points.length > 0) {
    return {
      text: `The ${place.kind} comes next, and takes two people. Add a helper, or send someone the invitation.`,
      deed: "menu",
    };
  }
  return scene.kinds.get(place.kind)?.heavy
    ? { text: `Take one end of the top ${place.kind} on its stack. Someone else takes the other.`, deed: "take", fetch }
    : { text: `Take one ${place.kind} from its stack, and bring it to a bright outline.`, deed: "take", fetch };
}
