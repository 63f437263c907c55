import type { Pose, Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Action, Step } from "../guide/next-step.ts";
import type { FieldOfView } from "../guide/pointer.ts";
import type { Situation } from "../guide/situation.ts";

export type Controls = readonly (readonly [control: string, action: string])[];
/** How each action is done on one kind of input, in a sentence for a newcomer. */
export type HowTo = Record<Action, string>;

/** A control to show on its controller. */
export interface ControlCue {
  hand: Hand;
  control: "trigger" | "grip" | "stick" | "lower" | "upper";
  label: string;
}

export interface Hint {
  text: string;
  control?: ControlCue;
}

/** A teleport being aimed. With no landing, it would go nowhere. */
export interface Arc {
  points: Vec3[];
  landing: Vec3 | undefined;
}

/** What a device wants shown of itself. */
export interface Cues {
  /** Where the picture is seen from. */
  eyes: Pose;
  field: FieldOfView;
  hintFor(step: Step, situation: Situation): Hint | undefined;
  /** What the hands would act on now. */
  chosen: Vec3[];
  /** The hands follow the person's own, so they are drawn just where they are. */
  areHandsTracked?: boolean;
  /** These only hang by a body that is not drawn, so they would seem to float. */
  idleHands?: Hand[];
  /** The system has covered the picture, or the headset is off. */
  isUnseen?: boolean;
  arc?: Arc;
}

export interface FrameTime {
  elapsedMs: number;
  timeMs: number;
  /** How long ago the frame's poses were true. A callback may run some milliseconds late. */
  ageMs(): number;
}

/** Turns one kind of input into the peer's calls. One device is in charge at a time. */
export interface Device {
  /** Called once for each drawn frame, with the step that is showing. Gives nothing while it has lost track of the person. */
  update(situation: Situation, time: FrameTime, step?: Step): Cues | undefined;
}
