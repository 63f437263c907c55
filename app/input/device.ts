import type { Pose, Vec3 } from "../../peer/math.ts";
import type { Deed } from "../guide/next-step.ts";
import type { Situation } from "../guide/situation.ts";

export type Controls = readonly (readonly [control: string, action: string])[];
/** How each deed is done on one kind of input, in a sentence for a newcomer. */
export type HowTo = Record<Deed, string>;

/** What a device wants shown of itself. */
export interface Cues {
  /** Where the picture is seen from. */
  eyes: Pose;
  howTo: HowTo;
  /** What the hands would act on now. */
  chosen: Vec3[];
  /** For hands that are not the person's own. */
  showArms?: boolean;
  /** A teleport being aimed. It lands on the last point. */
  arc?: Vec3[];
}

/** Turns one kind of input into the peer's calls. One device is in charge at a time. */
export interface Device {
  /** Called once for each drawn frame. Gives nothing while the device has lost track of the person. */
  update(situation: Situation, elapsedMs: number): Cues | undefined;
}
