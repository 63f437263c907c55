import { distance, flat, type Pose, type Vec3 } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import type { Step } from "../../guide/next-step.ts";
import { heldBy, type Situation } from "../../guide/situation.ts";
import type { ControlCue, Hint } from "../../input/device.ts";
import { type Habits, hintOn, type InputKind, type Move } from "./controls.ts";
import { FAR_RANGE, LOW_DOWN } from "./far-reach.ts";

/** Of an arm of 0.7 m, with what a part or a screw snaps in from. */
const WITHIN_REACH = 0.75;
const SHOULDER_DROP = 0.2;
const BENEATH = 0.66;
/** Nobody can aim a jump that is shorter. */
const A_STEP = 1.2;
const OVER_LOW_PLACE = 0.85;
/** What has come within reach stays so for this much further, so that the hint does not flicker. */
const LEEWAY = 0.1;

/** Says what the body must do before the hands can do a step, and shows each control until it has been used. */
export class Coach {
  /** What was last asked for. */
  move: Move | undefined;
  #shown: ControlCue | undefined;
  readonly #learnt = new Set<string>();

  hintFor(step: Step, situation: Situation, wearer: Wearer): Hint | undefined {
    const { action, target } = step;
    const goesByItself =
      wearer.kind === "gaze" || action === "letGo" || action === "changeAttachment" || action === "bear";
    this.move = action && target && !goesByItself ? (this.#approach(step, target, wearer) ?? action) : action;
    const held = heldBy(situation);
    const hint = this.move && hintOn(wearer.kind, this.move, { ...wearer, hand: step.hand, held });
    this.#shown = hint?.control && !this.#learnt.has(hint.control.label) ? hint.control : undefined;
    return hint && { text: hint.text, control: this.#shown };
  }

  /** A control has just been let up. */
  noteUse(hand: Hand, control: ControlCue["control"]): void {
    if (this.#shown?.hand === hand && this.#shown.control === control) this.#learnt.add(this.#shown.label);
  }

  #approach({ action }: Step, target: Vec3, { eyes, lift, isLaden }: Wearer): Move | undefined {
    const leeway = this.move === action ? LEEWAY : 0;
    const across = distance(flat(target), flat(eyes.position));
    const above = target[1] - eyes.position[1];
    const isPointedAt = action === "take" || action === "work";
    const isNear = isPointedAt
      ? Math.hypot(across, above) < FAR_RANGE - 2 * LEEWAY + leeway
      : Math.hypot(across, above + SHOULDER_DROP) < WITHIN_REACH + leeway ||
        (above < -LOW_DOWN && above > 2 * LEEWAY - FAR_RANGE && across < OVER_LOW_PLACE + leeway);
    if (isNear) return undefined;
    if (above < -LOW_DOWN && lift > 0 && across < 2 * OVER_LOW_PLACE) return "sink";
    if (above > 0 && across < BENEATH + (this.move === "rise" ? LEEWAY / 2 : 0)) return "rise";
    return isLaden ? "walk" : across < A_STEP ? "step" : "go";
  }
}

interface Wearer extends Habits {
  kind: InputKind;
  eyes: Pose;
  lift: number;
  isLaden: boolean;
  /** What it holds stays in it when it opens. */
  isLatched(hand: Hand): boolean;
}
