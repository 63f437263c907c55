import {
  NO_PROGRESS,
  type Piece,
  type Plan,
  type Progress,
  progressAfter,
  type State,
  type StudyEvent,
} from "../../assembly/experiment/protocol.ts";
import { digestOf } from "../../peer/digest.ts";
import { createRoom } from "../../peer/room.ts";
import { realHost } from "../../peer/transport/real-host.ts";
import { createWebRtcTransport } from "../../peer/transport/webrtc.ts";
import type { Room } from "../../peer/types.ts";
import { Outbox } from "./outbox.ts";

/** Pieces that may be on their way at once. */
const WINDOW = 8;
/** What has not been stored after this long is sent again. */
const RESEND_MS = 10_000;

/** Sorts as it was made, among a participant's files. */
export const newStamp = (): string => Date.now().toString(36);

/** A participant's end of the room that they share with the experimenter alone. */
export class ExperimenterLink {
  plan: Plan | undefined;
  /** Undefined until the experimenter has all that an earlier page left unsent. */
  state: State | undefined;
  /** It runs ahead of the experimenter's, who may be away. */
  progress: Progress = NO_PROGRESS;
  readonly outbox: Outbox;
  readonly room: Room;
  /** Who they are in every run. The key that this browser keeps would tie their data to their other rooms. */
  readonly key: string;
  #eventsFile = `events.${newStamp()}.jsonl`;
  /** Whoever last sent the state, and so is listening, and when each piece is due to go to them again. */
  #experimenter = { id: "", dueMs: new WeakMap<Piece, number>() };
  #isLoaded = false;

  constructor(code: string, signalling: string, signal: AbortSignal) {
    this.outbox = new Outbox(code);
    this.key = digestOf(`joinery participant ${code}`);
    const transport = createWebRtcTransport({ code, signalling: [signalling] });
    this.room = createRoom({ host: realHost(), transport, code, name: "Participant" });
    void this.outbox.load().then(() => {
      this.#isLoaded = true;
    });
    this.room.on("message", ({ from, type, data }) => this.#hear(from, type, data));
    this.room.on("frame", () => this.#send());
    signal.addEventListener("abort", () => this.room.leave());
  }

  note(event: StudyEvent): void {
    if (this.progress.hasWithdrawn) return;
    if (event.type === "withdrew") {
      this.outbox.clear();
      this.#eventsFile = `events.${newStamp()}.jsonl`;
    }
    this.progress = progressAfter(this.progress, event);
    this.outbox.append(this.#eventsFile, new TextEncoder().encode(`${JSON.stringify(event)}\n`));
  }

  /** Only the experimenter has this room's code, so what it says is taken as it comes. */
  #hear(from: string, type: string, data: unknown): void {
    if (type === "plan") this.plan = data as Plan;
    if (type === "stored") this.outbox.remove(data as Piece);
    if (type !== "state") return;
    if (from !== this.#experimenter.id) this.#experimenter = { id: from, dueMs: new WeakMap() };
    if (!this.plan) this.room.send("hello", null);
    if (!this.state && (!this.#isLoaded || this.outbox.pieces.length > 0)) return;
    if (!this.state) this.progress = (data as State).progress;
    this.state = data as State;
  }

  #send(): void {
    const { id, dueMs } = this.#experimenter;
    if (!id) return;
    const [nowMs, pieces] = [performance.now(), this.outbox.pieces.slice(0, WINDOW)];
    for (const piece of pieces) {
      if (nowMs < (dueMs.get(piece) ?? 0)) continue;
      const keptFrom = (pieces.find(({ file }) => file === piece.file) ?? piece).offset;
      // Pieces go in order, or not at all.
      if (!this.room.send("piece", { ...piece, keptFrom }, { to: id }).ok) return;
      dueMs.set(piece, nowMs + RESEND_MS);
    }
  }
}
