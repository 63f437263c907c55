import type { Hand } from "../../peer/api.ts";
import type { Message } from "./messages.ts";
import { clockTime, heldBy, isFinished, type Situation } from "./situation.ts";

/** What is said in words of the task. The flat panels and the headset's both show this. */
export interface Status {
  code: string;
  title: string;
  step: string;
  /** How the step is done on the device in use, unless hints are off. */
  hint: string | undefined;
  /** The team's time, as minutes and seconds. Empty until the first part is taken. */
  time: string;
  isFinished: boolean;
  message: Message | undefined;
  progress: { done: number; total: number };
  /** On the tool in your hand. */
  attachment: string | undefined;
  /** What is in each hand. A tool goes by its attachment. */
  hands: Partial<Record<Hand, string>>;
}

export const countOf = ({ done, total }: Status["progress"]): string => (total > 0 ? `${done} of ${total}` : "");

export function statusOf(situation: Situation, said: Pick<Status, "code" | "step" | "hint" | "message">): Status {
  const { scene, view } = situation;
  const held = heldBy(situation);
  return {
    ...said,
    title: scene.title,
    progress: view.progress,
    time: view.elapsedMs > 0 && view.progress.total > 0 ? clockTime(view.elapsedMs) : "",
    isFinished: isFinished(situation),
    attachment: held.find(({ kind }) => kind.tool)?.entity.attachment,
    hands: Object.fromEntries(held.map(({ hand, entity }) => [hand, entity.attachment ?? entity.kind])),
  };
}
