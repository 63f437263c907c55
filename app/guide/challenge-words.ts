import type { Ending } from "../../assembly/api.ts";
import { minutesAndSeconds } from "../../assembly/duration.ts";
import type { Carry, Lift } from "../../assembly/world/challenge.ts";
import { type Attempt, pressesIn } from "./challenge.ts";
import type { Step } from "./next-step.ts";
import { carriersOf, freeGrips, heldBy, nameOf, type Situation } from "./situation.ts";
import type { Status } from "./status.ts";

/** One handle this far above the other is about half of the tilt at which things slide. */
const TILTED_METRES = 0.4;
const STRAYED_METRES = 0.8;

export function challengeStep(situation: Situation, attempt: Attempt): Step {
  const { rules, body, ending } = attempt;
  if (ending) {
    const how = ending.succeeded ? `It is finished, in ${minutesAndSeconds(ending.durationMs)}.` : "Time ran out.";
    return { text: `${how} To try again, choose Start again in the menu.`, deed: "menu" };
  }
  if (situation.view.avatars.length === 0)
    return { text: `The ${body.kind} takes two people. Add a helper, or send someone the invitation.`, deed: "menu" };
  return rules.type === "lift" ? liftStep(situation, attempt, rules) : carryStep(situation, attempt, rules);
}

function liftStep(situation: Situation, { body, aloftMs, forces }: Attempt, { holdMs }: Lift): Step {
  const { mine, theirs, isPaired } = pressesIn(situation);
  if (!mine && forces.length > 1) return { text: `Two others are pressing on the ${body.kind}. Give them room.` };
  if (aloftMs > 0) return { text: `Keep pressing, and hold it above the line for ${holdMs / 1000} seconds.` };
  if (isPaired) return { text: `Raise the ${body.kind} together, until all of it is above the line.`, deed: "raise" };
  if (theirs) return { text: `Press on the side opposite ${nameOf(situation, theirs.peer)}.`, deed: "press" };
  if (mine) return { text: "Touch it lightly, until someone presses on the opposite side." };
  return {
    text: `Nobody can grab the ${body.kind}. Press on one side, while someone else presses on the opposite one.`,
    deed: "press",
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
    return { text, deed: "take", fetch: free.position };
  }
  if (carriersOf(body) < 2) return { text: "Keep it level, and wait for someone to take the other handle." };
  const above = 2 * (mine.grip[1] - body.pose.position[1]);
  if (Math.abs(above) > TILTED_METRES)
    return { text: `${above > 0 ? "Lower" : "Raise"} your end, or the load will slide off.` };
  if (path.nearest(body.pose.position).away > STRAYED_METRES)
    return { text: "Go back to the blue path with the arrows.", deed: "bear" };
  return { text: "Carry it level along the blue path, to the red square inside the building.", deed: "bear" };
}

function scoreOf({ rules }: Attempt, { offPathMetres, dropped }: Pick<Ending, "offPathMetres" | "dropped">): string {
  if (rules.type === "lift") return "";
  const names = rules.bodies.filter(({ id }) => dropped.includes(id)).map(({ kind }) => kind.name);
  return `Off the path by ${Math.round(100 * offPathMetres)} cm on average. Dropped: ${names.join(", ") || "nothing"}.`;
}

/** What a challenge says in place of a plan's count and time. */
export function challengeStatus({ view, scene }: Situation, attempt: Attempt): Partial<Status> {
  const { rules, body, ending } = attempt;
  const [done, total, unit] =
    rules.type === "lift"
      ? [(ending ?? attempt).aloftMs / 1000, rules.holdMs / 1000, "s"]
      : [rules.path.nearest(body.pose.position).along, Math.round(rules.path.metres), "m"];
  const progress = { done: ending?.succeeded ? total : Math.floor(done), total };
  const leftMs = 1000 * Math.ceil(Math.max(0, rules.limitMs - view.elapsedMs) / 1000);
  return {
    progress,
    count: `${progress.done} of ${total} ${unit}`,
    time: ending ? minutesAndSeconds(ending.durationMs) : `${minutesAndSeconds(leftMs)} left`,
    score: view.elapsedMs === 0 ? "" : scoreOf(attempt, ending ?? attempt),
    verdict: ending && (ending.succeeded ? `${scene.title} finished!` : "Time ran out"),
  };
}
