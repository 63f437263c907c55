import { emptyHoles, freeSpots } from "./free-spots.ts";
import type { Step } from "./next-step.ts";
import { carriersOf, type Holding, type Situation } from "./situation.ts";

/** What to do with what is in hand, where there is no plan. */
export function freeStep(situation: Situation, held: Holding[], getTool: (job: string) => Step): Step {
  const { scene, view } = situation;
  const part = held.find(({ kind }) => !kind.tool && !kind.fastener);
  if (part) return withPart(part);
  const tool = held.find(({ kind }) => kind.tool)?.entity;
  const spots = freeSpots(situation, held);
  const standing = spots.find(({ next }) => next === "drive");
  if (standing) {
    const job = `drive the ${standing.fastener}`;
    if (!tool) return getTool(job);
    return tool.attachment === standing.work
      ? { text: `Now ${job}, at the ring.`, deed: "work" }
      : { text: `Change the attachment to the ${standing.work}, to ${job}.`, deed: "changeAttachment" };
  }
  const fastener = held.find(({ kind }) => kind.fastener)?.kind;
  if (fastener && !fastener.fastener?.needsHole)
    return { text: `Put the ${fastener.name} in where one part lies against another.`, deed: "pin" };
  if (fastener && spots.length > 0) return { text: `Put the ${fastener.name} in a hole, at its ring.`, deed: "work" };
  if (fastener && !tool) return getTool(`drill a hole for the ${fastener.name}`);
  if (fastener && tool?.attachment !== "drill")
    return { text: `Change the attachment to the drill: a ${fastener.name} needs a hole.`, deed: "changeAttachment" };

  const screws = scene.stacks.find(({ makes }) => makes.fastener?.needsHole);
  if (!fastener && screws && emptyHoles(situation).length > 0)
    return {
      text: `Take one ${screws.makes.name} from its box, for the hole.`,
      deed: "take",
      fetch: screws.offered.position,
    };
  if (tool?.attachment === "drill") return { text: "Drill where one part lies against another.", deed: "drill" };
  const text = view.fasteners.some(({ driven }) => driven)
    ? "What is fastened moves as one. Add to it, or take it apart under Mend."
    : "Build what you like. Lay one wooden part on another, then nail it, or drill it and screw it.";
  return { text, deed: "take" };
}

function withPart({ entity, kind, isHeavy }: Holding): Step {
  if (isHeavy && carriersOf(entity) < 2) {
    const load = entity.whole
      ? `Together these weigh ${Math.round(entity.whole.massKg)} kg, which`
      : `The ${kind.name}`;
    return { text: `${load} is too heavy for one. Drag it, or have someone take the other end.` };
  }
  return {
    text: `Hold the ${kind.name} against other wood for someone to fasten, or lay it on top and let go.`,
    deed: "lay",
  };
}
