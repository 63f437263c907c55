import type { Pose, Vec3 } from "../../peer/pose.ts";
import type { Situation } from "../guide/situation.ts";

/** What a device wants shown of itself. */
export interface Cues {
  /** Where the picture is seen from. */
  eyes: Pose;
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
