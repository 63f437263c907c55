import type { Peer, Recorder } from "../../assembly/api.ts";
import { minutesAndSeconds } from "../../assembly/duration.ts";
import { limits } from "../../peer/limits.ts";
import { whyNotStored } from "../../peer/storage/database.ts";
import type { Warning } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import { recordedRoom, rememberRecordedRoom } from "../lobby/visit.ts";
import type { Section } from "../menu/menu.ts";
import { appendPiece } from "../storage/recordings.ts";

const RESUMED = "The page was reloaded, so recording goes on in a new part. The earlier part is in the lobby.";
/** Longer than a message, since the garden is still appearing. */
const RESUMED_SHOWN_MS = 20_000;

/**
 * Starts and stops this participant's recordings, and stores each piece as it comes. Leaving stops one too. After a
 * reload, another starts.
 */
export class RecordingController {
  #recorder: Recorder | undefined;
  #problem: string | undefined;
  #isResumed = false;

  constructor(
    private readonly peer: Peer,
    private readonly messages: Messages,
    private readonly code: string,
  ) {
    const recorded = recordedRoom();
    if (recorded === code) this.#resume();
    else if (recorded) {
      rememberRecordedRoom(undefined);
      messages.say("recording has stopped, and the last room's is in the lobby", "news");
    }
  }

  get isRecording(): boolean {
    return this.#recorder?.state === "recording";
  }

  /** Why the last recording stopped or started by itself. */
  get warnings(): Warning[] {
    if (this.#isResumed && this.isRecording && (this.#recorder?.durationMs ?? 0) < RESUMED_SHOWN_MS)
      return [{ text: RESUMED, urgent: false }];
    const isFull = this.#recorder?.state === "full";
    const why = isFull ? `The limit for a recording is ${limits.recordingBytes / 2 ** 20} MB` : this.#problem;
    return why ? [{ text: `${why}, so recording has stopped.`, urgent: true }] : [];
  }

  sections(): Section[] {
    if (!this.peer.scene) return [];
    const running = this.isRecording ? this.#recorder : undefined;
    const label = running ? "Stop recording" : "Record this room";
    const text = running
      ? `${minutesAndSeconds(running.durationMs)} so far.${this.#isResumed ? ` ${RESUMED}` : ""}`
      : "Everyone is told. Voice and chat are left out. Play it from the lobby.";
    const press = (): void => (running ? this.#stop(running) : this.#start());
    return [
      {
        heading: "Recording",
        items: [
          { type: "button", label, press, closes: true },
          { type: "note", text },
        ],
      },
    ];
  }

  #resume(): void {
    if (this.peer.scene) {
      this.#start();
      this.#isResumed = true;
      return;
    }
    const stopWaiting = this.peer.on("scene", () => {
      stopWaiting();
      queueMicrotask(() => this.#resume());
    });
  }

  #start(): void {
    const { id: me, scene } = this.peer;
    if (!scene || this.isRecording) return;
    const startedAtMs = Date.now();
    const summary = { id: `${me}-${startedAtMs}`, name: scene.name, title: scene.title, startedAtMs };
    let [pieces, bytes] = [0, 0];
    let recorder: Recorder | undefined;
    recorder = this.peer.record((piece) => {
      bytes += piece.length;
      if (recorder?.state === "full") rememberRecordedRoom(undefined);
      appendPiece({ ...summary, durationMs: recorder?.durationMs ?? 0, bytes }, pieces++, piece).catch((error) => {
        this.#problem = whyNotStored(error);
        recorder?.stop();
        rememberRecordedRoom(undefined);
      });
    });
    this.#recorder = recorder;
    this.#problem = undefined;
    this.#isResumed = false;
    rememberRecordedRoom(this.code);
  }

  #stop(recorder: Recorder): void {
    recorder.stop();
    rememberRecordedRoom(undefined);
    this.messages.say("the recording is in the lobby", "news");
  }
}
