import { minutesAndSeconds } from "../../assembly/duration.ts";
import { RecordingError } from "../../assembly/recording/chunks.ts";
import { type Recording, readRecording } from "../../assembly/recording/recording.ts";
import { add, FORWARD, scale } from "../../peer/math.ts";
import { openGraphics } from "../graphics.ts";
import { Messages } from "../guide/messages.ts";
import type { Situation } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import { Stance } from "../input/stance.ts";
import { Settings } from "../menu/settings.ts";
import { startFlatViewer } from "./flat-viewer.ts";
import { startHeadsetViewer } from "./headset-viewer.ts";
import { Playhead } from "./playhead.ts";
import type { Viewing } from "./viewing.ts";

/** The viewer starts this far behind where people did, so as to see them. */
const STAND_BACK_METRES = 3;
const NOBODY: ReadonlySet<string> = new Set();

/** Plays a recording until `signal`, with no peer and no network. Resolves once it plays, or to why it is refused. */
export async function playRecording(
  file: Uint8Array,
  close: () => void,
  signal: AbortSignal,
): Promise<RecordingError | undefined> {
  let recording: Recording;
  try {
    recording = readRecording(file);
  } catch (error) {
    if (error instanceof RecordingError) return error;
    throw error;
  }
  const graphics = await openGraphics();
  if (signal.aborted) return undefined;
  const stance = new Stance();
  stance.shift(add(recording.sceneAt(0).start, scale(FORWARD, -STAND_BACK_METRES)));
  const playhead = new Playhead(recording.durationMs);
  const [messages, settings] = [new Messages(), new Settings()];
  const viewing = { ...graphics, recording, playhead, stance, messages, settings, close, signal };
  window.joineryReplay = viewing;
  signal.addEventListener("abort", () => {
    window.joineryReplay = undefined;
    graphics.picture.clear();
  });
  graphics.stage.run(signal);
  play(viewing);
  return undefined;
}

function captionOf({ recorder, isCutShort, durationMs }: Recording): string {
  const cut = isCutShort ? ` It was cut short at ${minutesAndSeconds(durationMs)}.` : "";
  return `A recording by ${recorder.name}.${cut}`;
}

function play(viewing: Viewing): void {
  const { recording, playhead, stage, stance, picture, messages, settings } = viewing;
  const viewers = { flat: startFlatViewer(viewing), headset: startHeadsetViewer(viewing) };
  const step = { text: captionOf(recording) };
  stage.onFrame((time) => {
    const { elapsedMs: realMs, timeMs } = time;
    messages.age(realMs);
    const elapsedMs = playhead.advance(realMs);
    const viewer = viewers[stage.inHeadset ? "headset" : "flat"];
    const seen = viewer.move(time);
    if (!seen) return;
    const { body, cues } = seen;
    const [scene, view] = [recording.sceneAt(playhead.atMs), recording.viewAt(playhead.atMs)];
    const situation: Situation = { me: "", body, scene, view, isReversed: false, pointing: undefined };
    const status = statusOf(situation, { code: "", step: step.text, hint: undefined, message: messages.current });
    const frame = { situation, step, status, cues, elapsedMs, timeMs };
    stage.viewFrom(stance.pose, cues.eyes);
    viewing.scenery.show(scene);
    const onlooker = { lift: stance.lift, showsGhosts: settings.values.ghost, speaking: NOBODY, hidden: NOBODY };
    picture.draw(frame, {
      ...onlooker,
      said: [],
      isWatching: true,
      detailedAvatars: stage.governor.quality.detailedAvatars,
    });
    viewer.show(frame, realMs);
  });
}
