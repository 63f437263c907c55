import { minutesAndSeconds } from "../../assembly/duration.ts";
import type { Hand } from "../../peer/types.ts";
import { attemptIn, pressesIn } from "./challenge.ts";
import { challengeStatus } from "./challenge-words.ts";
import type { Message } from "./messages.ts";
import { canTurn, heldBy, isFinished, type Situation } from "./situation.ts";

/** What is said in words of the task. The flat panels and the headset's both show this. */
export interface Status {
  code: string;
  title: string;
  step: string;
  /** How the step is done on the device in use, unless hints are off. */
  hint: string | undefined;
  /** The team's time, as minutes and seconds. Empty until the first part is taken. A challenge gives what is left. */
  time: string;
  isFinished: boolean;
  /** How it ended, in a few words, once it has. */
  verdict: string | undefined;
  /** Of a carry. */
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

export function statusOf(situation: Situation, said: Pick<Status, "code" | "step" | "hint" | "message">): Status {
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
    score: "",
    count: countOf(view.progress),
    attachment: held.find(({ kind }) => kind.tool)?.entity.attachment,
    canTurn: held.some(canTurn),
    hands: mine
      ? { [mine.hand]: attempt?.body.kind }
      : Object.fromEntries(held.map(({ hand, entity }) => [hand, entity.attachment ?? entity.kind])),
    ...(attempt && challengeStatus(situation, attempt)),
  };
}
