import { distance, type Vec3 } from "../../peer/pose.ts";
import {
  carriersOf,
  freeGrips,
  type Holding,
  heldBy,
  type PendingPoint,
  pendingPoints,
  type Situation,
  seatsFor,
} from "./situation.ts";

/** What a step asks of the hands. Each device has its own way of doing it. */
export type Deed = "take" | "place" | "carry" | "letGo" | "work" | "changeAttachment" | "menu";

export interface Step {
  text: string;
  deed?: Deed;
  /** Where the thing to pick up is, if the step starts with picking something up. */
  fetch?: Vec3;
}

/** The most useful thing that this participant could do now, in words. */
export function nextStep(situation: Situation): Step {
  const { view } = situation;
  if (view.progress.total === 0) return { text: "There is no plan here. Walk about, and carry what you like." };
  if (view.progress.done === view.progress.total) return { text: "It is finished. Well built!" };
  const held = heldBy(situation);
  const part = held.find(({ kind }) => !kind.tool && !kind.fastener);
  if (part) return { text: withPart(situation, part) };
  const [pending] = pendingPoints(situation);
  if (pending?.place.state === "seated") return fasten(situation, held, pending);
  return helpCarry(situation) ?? (pending ? fasten(situation, held, pending) : fetchPart(situation));
}

const stackOf = ({ view }: Situation, kind: string): Vec3 | undefined =>
  view.entities.find(({ makes }) => makes === kind)?.grips[0];

const nameOf = ({ view }: Situation, peer: string | undefined): string =>
  view.avatars.find(({ id }) => id === peer)?.name ?? "someone";

function withPart(situation: Situation, { entity, kind }: Holding): string {
  const { name } = kind;
  if (entity.place) {
    return carriersOf(entity) > 1
      ? `The ${name} is in place. One of you keeps hold, and the other lets go to fasten it.`
      : `Keep holding the ${name} while someone else fastens it.`;
  }
  const [first, second] = seatsFor(situation, entity);
  if (!first) return `No place is ready for this ${name} yet. Put it down for now.`;
  if (!kind.heavy) return `Bring the ${name} to a bright outline.`;
  if (carriersOf(entity) < 2) return `The ${name} is too heavy for one. Wait for someone to take the other end.`;
  const upright =
    second && Math.abs(first.position[1] - second.position[1]) > distance(first.position, second.position) / 2;
  return `Carry the ${name} to a bright outline together, ${upright ? "one end down and one end up" : "an end to each ring"}.`;
}

function helpCarry(situation: Situation): Step | undefined {
  const end = freeGrips(situation).find(
    ({ entity }) => situation.scene.kinds.get(entity.kind)?.heavy && !entity.place && carriersOf(entity) === 1,
  );
  if (!end) return undefined;
  const carrier = nameOf(situation, end.entity.holders[0]?.peer);
  return { text: `Take the other end of the ${end.entity.kind} that ${carrier} is holding.`, fetch: end.position };
}

function fasten(situation: Situation, held: Holding[], { place, point, work }: PendingPoint): Step {
  if (point.next === "insert") {
    if (held.some(({ kind }) => kind.name === work))
      return { text: `Put the ${work} in at the ring on the ${place.kind}.` };
    return { text: `Take one ${work} from its box, for the ${place.kind}.`, fetch: stackOf(situation, work) };
  }
  const job =
    point.next === "drill" ? `drill a hole in the ${place.kind}` : `drive the ${point.fastener} into the ${place.kind}`;
  const tool = held.find(({ kind }) => kind.tool)?.entity;
  if (tool)
    return {
      text: tool.attachment === work ? `Now ${job}, at the ring.` : `Change the attachment to the ${work}, to ${job}.`,
    };
  const elsewhere = situation.view.entities.find(({ attachment }) => attachment);
  const holder = elsewhere?.holders[0];
  if (holder)
    return { text: `${nameOf(situation, holder.peer)} has the tool, to ${job}. You can take it from their hand.` };
  return { text: `Pick up the tool, to ${job}.`, fetch: elsewhere?.grips[0] };
}

function fetchPart(situation: Situation): Step {
  const { scene, view } = situation;
  const open = view.places.filter(({ state }) => state === "open");
  // What needs no partner comes first, so that someone who is alone always has something to do.
  const place = open.find(({ points }) => points.length === 0) ?? open[0];
  if (!place) return { text: "Wait for the others to finish their parts." };
  const fetch = stackOf(situation, place.kind);
  if (view.avatars.length === 0 && place.points.length > 0) {
    return { text: `The ${place.kind} comes next, and takes two people. Send someone the invitation.` };
  }
  return scene.kinds.get(place.kind)?.heavy
    ? { text: `Take one end of the top ${place.kind} on its stack. Someone else takes the other.`, fetch }
    : { text: `Take one ${place.kind} from its stack, and bring it to a bright outline.`, fetch };
}
