import type { Hand } from "../../peer/api.ts";
import type { Message } from "./messages.ts";
import { heldBy, type Situation } from "./situation.ts";

/** What is said in words of the task. The flat panels and the headset's both show this. */
export interface Status {
  code: string;
  title: string;
  step: string;
  message: Message | undefined;
  progress: { done: number; total: number };
  /** On the tool in your hand. */
  attachment: string | undefined;
  /** What is in each hand. A tool goes by its attachment. */
  hands: Partial<Record<Hand, string>>;
}

export const countOf = ({ done, total }: Status["progress"]): string => (total > 0 ? `${done} of ${total}` : "");

export function statusOf(situation: Situation, said: Pick<Status, "code" | "step" | "message">): Status {
  const { scene, view } = situation;
  const held = heldBy(situation);
  return {
    ...said,
    title: scene.title,
    progress: view.progress,
    attachment: held.find(({ kind }) => kind.tool)?.entity.attachment,
    hands: Object.fromEntries(held.map(({ hand, entity }) => [hand, entity.attachment ?? entity.kind])),
  };
}
