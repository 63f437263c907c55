import type { Step } from "./next-step.ts";
import { carriersOf, heldBy, isFinished, type Situation } from "./situation.ts";

/** On a first visit the helper follows, so the person is told to take the part of each job that teaches the most. */
export function guided(step: Step, situation: Situation): Step {
  const { view } = situation;
  if (isFinished(situation)) {
    return { text: "That is all there is to it. Now start the gazebo, and send a friend its code.", deed: "menu" };
  }
  if (view.elapsedMs === 0) return { ...step, text: `Welcome! The outline shows what to build. ${step.text}` };
  const part = heldBy(situation).find(({ entity }) => entity.place && carriersOf(entity) > 1);
  if (part)
    return { text: `The ${part.kind.name} is in place. Let go to fasten it: the helper keeps hold.`, deed: "letGo" };
  return step;
}
