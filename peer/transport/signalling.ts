import * as v from "valibot";
import { limits } from "../limits.ts";
import type { RoomKeys } from "./room-keys.ts";
import type { ServerState } from "./status.ts";

const peerId = v.pipe(v.string(), v.regex(/^[0-9a-f]{8}$/));

const messageSchema = v.variant("type", [
  v.object({ type: v.literal("announce"), from: peerId, to: v.optional(peerId) }),
  v.object({
    type: v.literal("signal"),
    from: peerId,
    to: peerId,
    /** Counted by the side that offers, so that the remains of one try cannot spoil the next. */
    attempt: v.pipe(v.number(), v.safeInteger()),
    connection: v.picklist(["document", "datagrams"]),
    signal: v.looseObject({ type: v.string() }),
  }),
]);

const frameSchema = v.looseObject({ type: v.string() });

export type SignallingMessage = v.InferOutput<typeof messageSchema>;

/** What a browser's WebSocket and the `ws` package have in common. */
export interface Socket {
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(text: string): void;
  close(): void;
}

export interface SignallingOptions {
  openSocket(): Socket;
  keys: RoomKeys;
  onState(state: ServerState): void;
  onMessage(message: SignallingMessage): void;
  dropped(cause: string): void;
}

/** The server echoes our own announcements, so a socket that is silent for two of them is dead. */
const PATIENCE_TICKS = 7;

/** One room on one server that speaks y-webrtc's signalling protocol. It reconnects for as long as it is ticked. */
export class SignallingClient {
  state: ServerState = "connecting";
  readonly #options: SignallingOptions;
  #socket: Socket | undefined;
  #silentTicks = 0;
  // The cipher is asynchronous, and these chains keep an offer ahead of its candidates.
  #sealing = Promise.resolve();
  #unsealing: Promise<unknown> = Promise.resolve();

  constructor(options: SignallingOptions) {
    this.#options = options;
    this.#connect();
  }

  /** Lost if the server is out of reach. */
  publish(message: SignallingMessage): void {
    const { keys } = this.#options;
    this.#sealing = this.#sealing.then(async () => {
      const data = await keys.seal(message);
      if (this.state === "reachable") this.#socket?.send(JSON.stringify({ type: "publish", topic: keys.topic, data }));
    });
  }

  tick(): void {
    if (this.#socket && ++this.#silentTicks > PATIENCE_TICKS) this.#lose();
    if (!this.#socket) this.#connect();
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }

  #connect(): void {
    const socket = this.#options.openSocket();
    this.#socket = socket;
    this.#silentTicks = 0;
    const lose = () => {
      if (this.#socket === socket) this.#lose();
    };
    socket.addEventListener("close", lose);
    socket.addEventListener("error", lose);
    socket.addEventListener("open", () => {
      if (this.#socket !== socket) return;
      this.#silentTicks = 0;
      socket.send(JSON.stringify({ type: "subscribe", topics: [this.#options.keys.topic] }));
      this.#become("reachable");
    });
    socket.addEventListener("message", ({ data }) => {
      if (this.#socket !== socket) return;
      this.#silentTicks = 0;
      const read = this.#unsealing
        .then(() => this.#read(data))
        .catch(() => this.#options.dropped("malformed signalling frame"));
      this.#unsealing = read;
      // Outside the chain, so that a listener which throws cannot block the frames that follow.
      void read.then((message) => {
        if (message && this.#socket === socket) this.#options.onMessage(message);
      });
    });
  }

  async #read(text: unknown): Promise<SignallingMessage | undefined> {
    const { keys } = this.#options;
    const frame = v.parse(frameSchema, JSON.parse(v.parse(v.pipe(v.string(), v.maxLength(limits.signalBytes)), text)));
    if (frame.type !== "publish" || frame.topic !== keys.topic) return undefined;
    return v.parse(messageSchema, await keys.unseal(v.parse(v.string(), frame.data)));
  }

  #lose(): void {
    this.close();
    this.#become("unreachable");
  }

  #become(state: ServerState): void {
    if (state === this.state) return;
    this.state = state;
    this.#options.onState(state);
  }
}
