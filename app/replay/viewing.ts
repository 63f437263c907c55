import type { Recording } from "../../assembly/recording/recording.ts";
import type { Body } from "../../peer/types.ts";
import type { Graphics } from "../graphics.ts";
import type { Messages } from "../guide/messages.ts";
import type { Cues, FrameTime } from "../input/device.ts";
import type { Stance } from "../input/stance.ts";
import type { Settings } from "../menu/settings.ts";
import type { FrameState } from "../session-events.ts";
import type { Playhead } from "./playhead.ts";

/** One viewing of a recording. Everything that it starts is stopped by `signal`. */
export interface Viewing extends Graphics {
  recording: Recording;
  playhead: Playhead;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  /** Goes back to the lobby. */
  close(): void;
  signal: AbortSignal;
}

/** One kind of device, for someone who only watches. */
export interface Viewer {
  /** Gives nothing while the device has lost track of the person. */
  move(time: FrameTime): { body: Body; cues: Cues } | undefined;
  show(frame: FrameState, elapsedMs: number): void;
}
