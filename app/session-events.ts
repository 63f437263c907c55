import type { Emitter } from "nanoevents";
import type { Company } from "./guide/company.ts";
import type { Step } from "./guide/next-step.ts";
import type { Situation } from "./guide/situation.ts";
import type { Status } from "./guide/status.ts";
import type { ControlCue, Cues } from "./input/device.ts";

/** One drawn frame, after the device has acted. */
export interface FrameState {
  situation: Situation;
  step: Step;
  status: Status;
  cues: Cues;
  control?: ControlCue;
  /** Toward the step's target while that is out of view, in radians from the right, anticlockwise. */
  way?: number;
  /** How far through the step a ghost is, from 0 to 1, while one shows it being done. */
  ghost?: number;
  elapsedMs: number;
  timeMs: number;
}

export type SessionEvents = Emitter<{
  frame: (frame: FrameState) => void;
  /** A few times a second, from before the room has a scene. */
  company: (company: Company) => void;
}>;
