import type { RoomKeys } from "./room-keys.ts";
import {
  type IceFrame,
  publishFrame,
  type Reading,
  type RefusalFrame,
  readFrame,
  type SignallingMessage,
} from "./signalling-frames.ts";
import type { ServerState } from "./status.ts";

/** What a browser's WebSocket and the `ws` package have in common. */
export interface Socket {
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(text: string): void;
  close(): void;
  /** Only in `ws`, where closing a dead socket politely keeps the process running for half a minute. */
  terminate?(): void;
}

export interface SignallingOptions {
  openSocket(): Socket;
  keys: RoomKeys;
  /** The server has let this peer into the room. `again` is true from the second time on. */
  onAdmitted(again: boolean): void;
  onMessage(message: SignallingMessage): void;
  onChange(): void;
  dropped(cause: string): void;
}

/** The server echoes our own announcements, so a socket that is silent for two of them is dead. */
const PATIENCE_TICKS = 7;
/** How long a peer that was refused waits before it asks again. */
const REFUSED_TICKS = 3;

/** One room on one server that speaks y-webrtc's signalling protocol. It reconnects for as long as it is ticked. */
export class SignallingClient {
  state: ServerState = "connecting";
  /** The STUN and TURN servers that this server last named. */
  ice: IceFrame | undefined;
  refusal: RefusalFrame["reason"] | undefined;
  readonly #options: SignallingOptions;
  #socket: Socket | undefined;
  #isAdmitted = false;
  #admissions = 0;
  #silentTicks = 0;
  #waitTicks = 0;
  // The cipher is asynchronous, and these chains keep an offer ahead of its candidates.
  #sealing = Promise.resolve();
  #unsealing: Promise<unknown> = Promise.resolve();

  constructor(options: SignallingOptions) {
    this.#options = options;
    this.#connect();
  }

  /** Lost if the server is out of reach. */
  publish(message: SignallingMessage): void {
    this.#sealing = this.#sealing.then(async () => {
      const frame = await publishFrame(message, this.#options.keys);
      if (this.#isAdmitted) this.#socket?.send(frame);
    });
  }

  /** Gives up its place on the server, and asks again in a while. */
  standBack(reason: RefusalFrame["reason"]): void {
    this.close();
    this.#waitTicks = REFUSED_TICKS;
    this.#become("reachable", reason);
  }

  tick(): void {
    if (this.#socket && ++this.#silentTicks > PATIENCE_TICKS) this.#lose();
    if (!this.#socket && --this.#waitTicks <= 0) this.#connect();
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#isAdmitted = false;
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }

  #connect(): void {
    const socket = this.#options.openSocket();
    this.#socket = socket;
    this.#silentTicks = 0;
    // In turn with the frames, so that a refusal is read before the close that follows it.
    const lose = () => void this.#unsealing.then(() => this.#socket === socket && this.#lose());
    socket.addEventListener("close", lose);
    socket.addEventListener("error", lose);
    socket.addEventListener("open", () => {
      if (this.#socket !== socket) return;
      this.#silentTicks = 0;
      socket.send(JSON.stringify({ type: "subscribe", topics: [this.#options.keys.topic] }));
      // The server answers in order, so any refusal and the ICE servers come before the pong.
      socket.send(JSON.stringify({ type: "ping" }));
    });
    socket.addEventListener("message", ({ data }) => {
      if (this.#socket !== socket) return;
      this.#silentTicks = 0;
      const read = this.#unsealing.then(() => readFrame(data, this.#options.keys));
      this.#unsealing = read;
      // Outside the chain, so that a listener which throws cannot block the frames that follow.
      void read.then((reading) => this.#socket === socket && this.#obey(reading));
    });
  }

  #obey(reading: Reading): void {
    if (reading.type === "dropped") {
      this.#options.dropped(reading.cause);
    } else if (reading.type === "refused") {
      this.standBack(reading.reason);
    } else if (reading.type === "ice") {
      this.ice = reading;
      this.#options.onChange();
    } else if (reading.type === "pong" && !this.#isAdmitted) {
      this.#isAdmitted = true;
      this.#become("reachable", undefined);
      this.#options.onAdmitted(this.#admissions++ > 0);
    } else if (reading.type === "message" && this.#isAdmitted) {
      this.#options.onMessage(reading.message);
    }
  }

  #lose(): void {
    this.close();
    this.#become("unreachable", undefined);
  }

  #become(state: ServerState, refusal: RefusalFrame["reason"] | undefined): void {
    this.state = state;
    this.refusal = refusal;
    this.#options.onChange();
  }
}
