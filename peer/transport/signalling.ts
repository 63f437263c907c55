import {
  costOf,
  framesIn,
  HEADER_BYTES,
  isBatch,
  isBroadcast,
  peerIn,
  sealFrame,
  unsealFrame,
} from "./forwarded-frame.ts";
import { TokenBucket } from "./rate.ts";
import type { RoomKeys } from "./room-keys.ts";
import {
  type IceFrame,
  publishFrame,
  type Reading,
  type RefusalFrame,
  readFrame,
  type SignallingMessage,
} from "./signalling-frames.ts";
import type { Socket } from "./sockets.ts";
import type { ServerState } from "./status.ts";

export interface SignallingOptions {
  id: string;
  keys: RoomKeys;
  /** Shows the server that a new socket with this id is the same peer's. */
  token: string;
  siteKey(): string | undefined;
  /** What frames to or from that peer are sealed with, if that is known. */
  frameKey(peer: string, isBroadcast: boolean): Uint8Array | undefined;
  now(): number;
  openSocket(): Socket;
  /** The first thing to say on each socket. `returned` is true from the second on. */
  greeting(returned: boolean): SignallingMessage;
  onAdmitted(returned: boolean): void;
  onMessage(message: SignallingMessage): void;
  onForwarded(from: string, payload: Uint8Array): void;
  onBroadcast(from: string, payload: Uint8Array): void;
  /** A frame has come for which this peer lacks the key. */
  onUnreadable(from: string): void;
  onLeft(peer: string): void;
  onChange(): void;
  dropped(cause: string): void;
}

export const ANNOUNCE_MS = 3_000;
/** The server echoes our own announcements, so a socket that is quiet for longer than one is in doubt. */
export const QUIET_MS = ANNOUNCE_MS + 500;
const PING_MS = 1_000;

// Each of these waits is longer by some round trips.
const PONG_MS = 300;
const DEAD_MS = 7_000;
const OPENING_MS = 10_000;
/** An attempt that takes longer may be slow, or may be lost. It is kept, and short ones are tried beside it. */
const SECOND_ATTEMPT_MS = 2_000;

/** An offer or so, which may be waiting beside what is forwarded. */
const SIGNALS_BYTES = 1_024;

const RETRY_MS = 1_000;
const REFUSED_MS = 3_000;

/**
 * One room on one server that speaks y-webrtc's signalling protocol, and may forward. A socket that is in doubt is kept
 * while another is opened, and whichever answers first is used.
 */
export class SignallingClient {
  state: ServerState = "connecting";
  /** The STUN and TURN servers that this server last named. */
  ice: IceFrame | undefined;
  refusal: RefusalFrame["reason"] | undefined;
  roundTripMs = 0;
  readonly #options: SignallingOptions;
  #socket: Socket | undefined;
  /** At most two, each with the time at which it is given up. */
  readonly #opening = new Map<Socket, number>();
  #openedMs = 0;
  #retryAtMs = 0;
  #isAdmitted = false;
  #hasBeenAdmitted = false;
  #heardMs = 0;
  #pingedMs: number | undefined;
  #lastPongMs = Number.POSITIVE_INFINITY;
  #recentBytes = { lastTick: 0, thisTick: 0 };
  /** Half of what the server allows, so that a burst after a stall stays within that. */
  #allowance: TokenBucket | undefined;
  #ticket: string | undefined;

  constructor(options: SignallingOptions) {
    this.#options = options;
    this.#open();
  }

  /** Whether this server forwards, as it last said. */
  get offersForwarding(): boolean {
    return this.#allowance !== undefined;
  }

  get forwards(): boolean {
    return this.#isAdmitted && this.offersForwarding;
  }

  get refusesForwarding(): boolean {
    return this.#isAdmitted && !this.offersForwarding;
  }

  /** Whether a frame that cannot be dropped should be forwarded now, or wait. */
  get isReady(): boolean {
    return this.forwards && !this.#hasBacklog && (this.#allowance?.level ?? 0) > 0;
  }

  /** Lost if the server is out of reach. */
  publish(message: SignallingMessage): void {
    this.#socket?.send(publishFrame(message, this.#options.keys));
  }

  forward(to: string, payload: Uint8Array, mayDrop: boolean): void {
    const socket = this.#socket;
    const { id, frameKey } = this.#options;
    if (!socket || !this.forwards || (mayDrop && this.#hasBacklog)) return;
    const key = frameKey(to, to === id);
    if (!key) return;
    const frame = sealFrame(key, { from: id, to, mayDrop }, payload);
    if (!mayDrop) this.#allowance?.spend(costOf(frame));
    this.#recentBytes.thisTick += frame.length;
    socket.send(frame);
  }

  broadcast(payload: Uint8Array, mayDrop: boolean): void {
    this.forward(this.#options.id, payload, mayDrop);
  }

  /** Gives up its place on the server, and asks again in a while. */
  standBack(reason: RefusalFrame["reason"]): void {
    this.close();
    this.#retryAtMs = this.#options.now() + REFUSED_MS;
    this.#become("reachable", reason);
  }

  /** Unless this peer `hearsAll` the others, their silence may be its own: a sleep or a new address kills a socket quietly. */
  tick(hearsAll: boolean): void {
    const nowMs = this.#options.now();
    const { roundTripMs } = this;
    this.#recentBytes = { lastTick: this.#recentBytes.thisTick, thisTick: 0 };
    for (const [socket, untilMs] of this.#opening) if (nowMs >= untilMs) this.#lose(socket);
    const quietMs = nowMs - this.#heardMs;
    if (this.#socket && quietMs > DEAD_MS + 2 * roundTripMs) this.#lose(this.#socket);
    if (quietMs > (hearsAll ? QUIET_MS : PING_MS)) this.#ping();
    const unansweredMs = Math.min(quietMs, nowMs - (this.#pingedMs ?? nowMs));
    // Doubt costs little: if the line is only slow, the pong comes before another socket can open.
    const slowestMs = this.#isAdmitted ? Math.min(2 * roundTripMs, SECOND_ATTEMPT_MS) : SECOND_ATTEMPT_MS;
    const isInDoubt = unansweredMs > PONG_MS + slowestMs;
    if ((!this.#socket || isInDoubt) && this.#opening.size < 3 && nowMs >= this.#retryAtMs) this.#open();
  }

  /** What has been sent still goes out. */
  close(): void {
    this.#abandonOpening();
    this.#socket?.close();
    this.#socket = undefined;
    this.#isAdmitted = false;
  }

  /** Whether anything older than the last two ticks is still waiting. No fixed size would suit both fast and slow lines. */
  get #hasBacklog(): boolean {
    const { lastTick, thisTick } = this.#recentBytes;
    return (this.#socket?.bufferedAmount ?? 0) > lastTick + thisTick + SIGNALS_BYTES;
  }

  #ping(): void {
    if (!this.#socket || this.#pingedMs !== undefined) return;
    this.#pingedMs = this.#options.now();
    this.#socket.send(JSON.stringify({ type: "ping" }));
  }

  #open(): void {
    const { openSocket, now } = this.#options;
    const socket = openSocket();
    socket.binaryType = "arraybuffer";
    const handshakeMs = 4 * this.roundTripMs;
    // The third allows nothing for a slow line. The other two may have died with an address, and the line may be quick by now.
    const patienceMs =
      [OPENING_MS + handshakeMs, SECOND_ATTEMPT_MS + handshakeMs][this.#opening.size] ?? SECOND_ATTEMPT_MS;
    this.#opening.set(socket, now() + patienceMs);
    this.#openedMs = now();
    this.#retryAtMs = now() + SECOND_ATTEMPT_MS;
    socket.addEventListener("close", () => this.#lose(socket));
    socket.addEventListener("error", () => this.#lose(socket));
    socket.addEventListener("open", () => this.#opening.delete(socket) && this.#adopt(socket));
    socket.addEventListener("message", ({ data }) => this.#socket === socket && this.#receive(data));
  }

  #adopt(socket: Socket): void {
    const { id, keys, token, siteKey, now, greeting } = this.#options;
    const replaced = this.#socket;
    this.#socket = socket;
    this.#abandonOpening();
    this.#isAdmitted = false;
    this.#allowance = undefined;
    this.#heardMs = now();
    this.#pingedMs = undefined;
    if (replaced) abandon(replaced);
    const credentials = { token, siteKey: siteKey(), ticket: this.#ticket };
    socket.send(JSON.stringify({ type: "subscribe", topics: [keys.topic], peer: id, ...credentials }));
    // The server answers in order, so any refusal and its settings come before the pong.
    this.#ping();
    this.publish(greeting(this.#hasBeenAdmitted));
  }

  #receive(data: unknown): void {
    const { id, keys, now, frameKey, onForwarded, onBroadcast, onUnreadable, dropped } = this.#options;
    this.#heardMs = now();
    this.#abandonOpening();
    if (!(data instanceof ArrayBuffer)) {
      this.#obey(readFrame(data, keys));
      return;
    }
    const bytes = new Uint8Array(data);
    for (const frame of (isBatch(bytes) && framesIn(bytes)) || [bytes]) {
      const from = peerIn(frame);
      const key = frame.length > HEADER_BYTES && frameKey(from, isBroadcast(frame));
      const payload = key && unsealFrame(key, id, frame);
      // A broadcast may have been sealed just before its key was changed.
      if (key === false || (key && !payload && !isBroadcast(frame))) dropped("malformed forwarded frame");
      else if (!this.#isAdmitted) continue;
      else if (payload) (isBroadcast(frame) ? onBroadcast : onForwarded)(from, payload);
      else if (from !== id) onUnreadable(from);
    }
  }

  #obey(reading: Reading): void {
    const { now, onMessage, onLeft, onChange, dropped } = this.#options;
    if (reading.type === "dropped") dropped(reading.cause);
    else if (reading.type === "refused") this.standBack(reading.reason);
    else if (reading.type === "forwarding") this.#allowance = new TokenBucket(reading.bytesPerSecond / 2, now);
    else if (reading.type === "left") onLeft(reading.peer);
    else if (reading.type === "ticket") this.#ticket = reading.ticket;
    else if (reading.type === "pong") this.#takePong();
    else if (reading.type === "message" && this.#isAdmitted) onMessage(reading.message);
    else if (reading.type === "ice") {
      this.ice = reading;
      onChange();
    }
  }

  #takePong(): void {
    // One slow answer may only have waited out an outage, so it takes two to lengthen the timeouts.
    const tookMs = this.#heardMs - (this.#pingedMs ?? this.#heardMs);
    this.roundTripMs = Math.min(tookMs, this.#lastPongMs);
    this.#lastPongMs = tookMs;
    this.#pingedMs = undefined;
    if (tookMs > this.roundTripMs + PONG_MS) this.#ping();
    if (this.#isAdmitted) return;
    const returned = this.#hasBeenAdmitted;
    this.#isAdmitted = true;
    this.#hasBeenAdmitted = true;
    this.#options.onAdmitted(returned);
    this.#become("reachable", undefined);
  }

  #lose(socket: Socket): void {
    if (socket === this.#socket) this.#socket = undefined;
    else if (!this.#opening.delete(socket)) return;
    abandon(socket);
    if (this.#opening.size === 0) this.#retryAtMs = this.#openedMs + RETRY_MS;
    if (this.#socket || (this.#opening.size > 0 && !this.#hasBeenAdmitted)) return;
    this.#isAdmitted = false;
    this.#become("unreachable", undefined);
  }

  #abandonOpening(): void {
    if (this.#opening.size === 0) return;
    const sockets = [...this.#opening.keys()];
    this.#opening.clear();
    this.#retryAtMs = this.#openedMs + RETRY_MS;
    sockets.forEach(abandon);
  }

  #become(state: ServerState, refusal: RefusalFrame["reason"] | undefined): void {
    this.state = state;
    this.refusal = refusal;
    this.#options.onChange();
  }
}

function abandon(socket: Socket): void {
  if (socket.terminate) socket.terminate();
  else socket.close();
}
