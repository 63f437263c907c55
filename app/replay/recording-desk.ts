import type { Peer, Recorder } from "../../peer/api.ts";
import { limits } from "../../peer/limits.ts";
import { minutesAndSeconds } from "../../peer/time/duration.ts";
import type { Warning } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import type { Section } from "../menu/menu.ts";
import { whyNotStored } from "../storage/database.ts";
import { appendPiece } from "../storage/recordings.ts";

/** Starts and stops this participant's recordings, and stores each piece as it comes. Leaving stops one too. */
export class RecordingDesk {
  #recorder: Recorder | undefined;
  #problem: string | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly messages: Messages,
  ) {}

  /** Why the last recording stopped by itself. */
  get warnings(): Warning[] {
    const isFull = this.#recorder?.state === "full";
    const why = isFull ? `The limit for a recording is ${limits.recordingBytes / 2 ** 20} MB` : this.#problem;
    return why ? [{ text: `${why}, so recording has stopped.`, urgent: true }] : [];
  }

  sections(): Section[] {
    if (!this.peer.scene) return [];
    const running = this.#recorder?.state === "recording" ? this.#recorder : undefined;
    const label = running ? "Stop recording" : "Record this room";
    const text = running
      ? `${minutesAndSeconds(running.durationMs)} so far.`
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

  #start(): void {
    const { id: me, scene } = this.peer;
    if (!scene || this.#recorder?.state === "recording") return;
    const startedAtMs = Date.now();
    const summary = { id: `${me}-${startedAtMs}`, name: scene.name, title: scene.title, startedAtMs };
    let [pieces, bytes] = [0, 0];
    let recorder: Recorder | undefined;
    recorder = this.peer.record((piece) => {
      bytes += piece.length;
      appendPiece({ ...summary, durationMs: recorder?.durationMs ?? 0, bytes }, pieces++, piece).catch((error) => {
        this.#problem = whyNotStored(error);
        recorder?.stop();
      });
    });
    this.#recorder = recorder;
    this.#problem = undefined;
  }

  #stop(recorder: Recorder): void {
    recorder.stop();
    this.messages.say("the recording is in the lobby", "news");
  }
}
