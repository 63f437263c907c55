import type { Ending } from "../../assembly/api.ts";
import { minutesAndSeconds } from "../../assembly/duration.ts";
import type { Hand } from "../../peer/types.ts";
import { type Attempt, attemptIn, pressesIn } from "./challenge.ts";
import type { Instructions } from "./instructions.ts";
import type { Message } from "./messages.ts";
import { canTurn, heldBy, isFinished, type Situation } from "./situation.ts";

/** What is said in words of the task. The flat panels and the headset's both show this. */
export interface Status {
  code: string;
  title: string;
  step: string;
  /** How the step is done on the device in use, unless hints are off. */
  hint: string | undefined;
  instructions?: Instructions;
  /** The team's time, as minutes and seconds. Empty until the first part is taken. A challenge gives what is left. */
  time: string;
  isFinished: boolean;
  /** How it ended, in a few words, once it has. */
  verdict: string | undefined;
  /** Who did the work, once it is finished. */
  credits: string;
  /** Of a carry, or of a lesson. */
  score: string;
  message: Message | undefined;
  progress: { done: number; total: number };
  count: string;
  /** On the tool in your hand. */
  attachment: string | undefined;
  /** A wooden part is in hand, and can be turned against other wood. */
  canTurn: boolean;
  /** What is in each hand. A tool goes by its attachment. */
  hands: Partial<Record<Hand, string>>;
}

const countOf = ({ done, total }: Status["progress"]): string => (total > 0 ? `${done} of ${total}` : "");

/** More names than this are counted instead. */
const MOST_NAMED = 6;

function creditsOf({ builders = [], scene }: Situation): string {
  const team =
    builders.length > MOST_NAMED ? `a team of ${builders.length}` : new Intl.ListFormat("en-GB").format(builders);
  return team && `${scene.challenge ? "Done" : "Built"} by ${team}.`;
}

export function statusOf(
  situation: Situation,
  said: Pick<Status, "code" | "step" | "hint" | "instructions" | "message">,
): Status {
  const { scene, view } = situation;
  const held = heldBy(situation);
  const attempt = attemptIn(situation);
  const { mine } = pressesIn(situation);
  return {
    ...said,
    title: scene.title,
    progress: view.progress,
    time: view.elapsedMs > 0 && view.progress.total > 0 ? minutesAndSeconds(view.elapsedMs) : "",
    isFinished: isFinished(situation),
    verdict: isFinished(situation) ? `${scene.title} finished!` : undefined,
    credits: isFinished(situation) ? creditsOf(situation) : "",
    score: "",
    count: countOf(view.progress),
    attachment: held.find(({ kind }) => kind.tool)?.entity.attachment,
    canTurn: held.some(canTurn),
    hands: mine
      ? { [mine.hand]: attempt?.body.kind }
      : Object.fromEntries(held.map(({ hand, entity, kind }) => [hand, entity.attachment ?? kind.label])),
    ...(attempt && challengeStatus(situation, attempt)),
  };
}

function scoreOf({ rules }: Attempt, { offPathMetres, dropped }: Pick<Ending, "offPathMetres" | "dropped">): string {
  if (rules.type === "lift") return "";
  const names = rules.bodies.filter(({ id }) => dropped.includes(id)).map(({ kind }) => kind.name);
  return `Off the path by ${Math.round(100 * offPathMetres)} cm on average. Dropped: ${names.join(", ") || "nothing"}.`;
}

/** What a challenge says in place of a plan's count and time. */
function challengeStatus({ view, scene }: Situation, attempt: Attempt): Partial<Status> {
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
