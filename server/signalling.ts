import * as v from "valibot";
import { limits } from "../peer/limits.ts";
import { PEER_ID } from "../peer/peer-id.ts";
import { costOf, HEADER_BYTES, isBatch, isBroadcast, isDroppable } from "../peer/transport/forwarded-frame.ts";
import { rateLimit, TokenBucket } from "../peer/transport/rate.ts";
import type {
  ForwardingFrame,
  IceFrame,
  LeftFrame,
  RefusalFrame,
  TicketFrame,
} from "../peer/transport/signalling-frames.ts";
import { Broadcaster } from "./broadcaster.ts";
import { type Address, Forwarder } from "./forwarder.ts";
import { type Quota, type QuotaLimits, Quotas } from "./quotas.ts";
import type { Entry, Listener, Rooms } from "./rooms.ts";
import type { SiteKey } from "./site-key.ts";

/** Silence is counted in ticks, so that a stall of this process, with answers waiting unread, counts as only one. */
export const TICK_MS = 1_000;
const PING_AFTER_TICKS = 5;
/** Short, since a dead socket holds a place in its room until it is dropped. */
const DROP_AFTER_TICKS = 10;
/** What the server adds to a published frame must not take it past what peers accept. */
const ENVELOPE_BYTES = 32;
// WebSocket close codes.
const POLICY_VIOLATION = 1008;
const TRY_AGAIN_LATER = 1013;

const topic = v.pipe(v.string(), v.maxLength(limits.topicLength));
const peerId = v.pipe(v.string(), v.regex(PEER_ID));
const subscriptionSchema = v.object({
  type: v.literal("subscribe"),
  topics: v.array(topic),
  /** The id under which it is forwarded frames in the first of the topics, and a secret by which it keeps that id. */
  peer: v.optional(peerId),
  token: v.optional(v.pipe(v.string(), v.maxLength(limits.idLength)), ""),
  siteKey: v.optional(v.string()),
  ticket: v.optional(v.string()),
});
type Subscription = v.InferOutput<typeof subscriptionSchema>;
const frameSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("type", [
    subscriptionSchema,
    v.object({ type: v.literal("unsubscribe"), topics: v.array(topic) }),
    /** With `to`, it is of no use to any other peer. */
    v.object({ type: v.literal("publish"), topic, data: v.unknown(), to: v.optional(peerId) }),
    v.object({ type: v.literal("ping") }),
  ]),
);

export type ServerLimits = Record<"peers" | "serverSockets" | "signalsPerSecond" | "forwardBytesPerSecond", number> &
  QuotaLimits;

/** The server's end of a WebSocket. */
export interface ServerSocket {
  readonly bufferedAmount: number;
  send(data: string | Uint8Array): void;
  ping(): void;
  close(code: number, reason: string): void;
  terminate(): void;
}

export interface SignallingOptions {
  rooms: Rooms;
  ice: { issue(host?: string): IceFrame; refreshMs: number };
  limits: ServerLimits;
  forwards: boolean;
  siteKey?: SiteKey;
  now(): number;
}

/** y-webrtc's signalling protocol, with ICE servers, refusals and forwarding. It does no I/O, so a simulation runs it too. */
export class Signalling {
  /** How much has been thrown away or refused, by cause. */
  readonly dropped: Record<string, number> = {};
  readonly forwarder: Forwarder;
  readonly broadcaster: Broadcaster;
  readonly sessions = new Set<Session>();
  readonly forwarded = { frames: 0, bytes: 0 };
  readonly #quotas: Quotas;

  constructor(readonly options: SignallingOptions) {
    this.#quotas = new Quotas(options.limits);
    this.forwarder = new Forwarder(options.rooms.bridge);
    this.broadcaster = new Broadcaster(options.now, options.rooms.bridge);
  }

  get socketCount(): number {
    return this.sessions.size;
  }

  /** How many peers are sending through this server now, and what it has passed on since it started. */
  get forwarding(): { peers: number; frames: number; bytes: number } {
    return { peers: [...this.sessions].filter(({ isForwarding }) => isForwarding).length, ...this.forwarded };
  }

  /**
   * `id` is unique among all servers, and `host` is the name by which the peer reached this one. With no `address`, it
   * is counted by itself.
   */
  accept(socket: ServerSocket, id: string, host?: string, address = id): Session | undefined {
    const isFull = this.socketCount >= this.options.limits.serverSockets;
    const quota = !isFull && this.#quotas.open(address);
    if (!quota) {
      const reason = isFull ? "server is full" : "too many from this address";
      this.count(reason);
      socket.send(refusal(reason));
      socket.close(TRY_AGAIN_LATER, reason);
      return undefined;
    }
    const session = new Session(this, socket, id, host, quota);
    this.sessions.add(session);
    return session;
  }

  count(cause: string): void {
    this.dropped[cause] = (this.dropped[cause] ?? 0) + 1;
  }
}

/** One socket. Call `tick` every `TICK_MS`, and `close` when the socket has closed. */
export class Session implements Listener {
  readonly #subscribed = new Set<string>();
  /** Subscribing may wait for Redis, and what follows it must wait too. */
  readonly #steps: (() => unknown)[] = [];
  readonly #isWithinRate: () => boolean;
  readonly #allowance: TokenBucket;
  readonly #broadcastAllowance: TokenBucket;
  #address: Address | undefined;
  #isWaiting = false;
  #isOpen = true;
  #wasRefused = false;
  #silentTicks = 0;
  #iceMs: number | undefined;
  #forwardedMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly server: Signalling,
    private readonly socket: ServerSocket,
    readonly id: string,
    private readonly host: string | undefined,
    private readonly quota: Quota,
  ) {
    const { limits: own, now } = server.options;
    this.#isWithinRate = rateLimit(own.signalsPerSecond, now);
    this.#allowance = new TokenBucket(own.forwardBytesPerSecond, now);
    this.#broadcastAllowance = new TokenBucket(limits.broadcastBytesPerSecond, now);
  }

  get peer(): string | undefined {
    return this.#address?.peer;
  }

  get isForwarding(): boolean {
    return this.server.options.now() - this.#forwardedMs < 2 * TICK_MS;
  }

  send(data: string | Uint8Array): void {
    if (!this.#isOpen) return;
    if (this.socket.bufferedAmount > limits.socketBacklogBytes) {
      this.server.count("not reading");
      this.#terminate();
    } else this.socket.send(data);
  }

  noteAnswer(): void {
    this.#silentTicks = 0;
  }

  receive(data: string | Uint8Array): void {
    if (!this.#isOpen) return;
    this.noteAnswer();
    const { forwards, limits } = this.server.options;
    if (typeof data !== "string" && forwards && this.#address && data.length > HEADER_BYTES) {
      this.#forward(this.#address, data);
    } else if (this.#isWithinRate()) {
      this.#inTurn(() => this.#obey(typeof data === "string" ? data : new TextDecoder().decode(data)));
    } else {
      this.#complain("too many frames", `the limit is ${limits.signalsPerSecond} a second`);
      this.socket.close(POLICY_VIOLATION, "too many frames");
      this.close();
    }
  }

  tick(): void {
    const { ice, now } = this.server.options;
    if (this.#address) this.server.broadcaster.flushIfDue(this.#address.topic);
    this.#silentTicks++;
    if (this.#silentTicks === PING_AFTER_TICKS) this.socket.ping();
    if (this.#silentTicks === DROP_AFTER_TICKS) this.#terminate();
    if (this.#iceMs !== undefined && now() - this.#iceMs > ice.refreshMs - TICK_MS / 2) this.#sendIce();
  }

  close(): void {
    this.#isOpen = false;
    if (this.server.sessions.delete(this)) this.quota.close();
    this.#inTurn(() => {
      for (const name of this.#subscribed) this.#unsubscribe(name);
    });
  }

  #terminate(): void {
    this.socket.terminate();
    this.close();
  }

  #inTurn(step: () => unknown): void {
    this.#steps.push(step);
    this.#takeSteps();
  }

  #takeSteps(): void {
    while (!this.#isWaiting && this.#steps.length > 0) {
      try {
        const result = this.#steps.shift()?.();
        if (!(result instanceof Promise)) continue;
        this.#isWaiting = true;
        void result.then(() => {
          this.#isWaiting = false;
          this.#takeSteps();
        });
      } catch (error) {
        // Obeying is inside the guard too, since JSON that is nested deeply enough parses but cannot be written again.
        this.#complain("malformed frame", error instanceof Error ? error.message.slice(0, 200) : "unreadable");
      }
    }
  }

  #obey(text: string): void {
    const frame = v.parse(frameSchema, text);
    if (frame.type === "ping") {
      this.send(JSON.stringify({ type: "pong" }));
    } else if (frame.type === "publish") {
      const bytes = new TextEncoder().encode(JSON.stringify(frame)).length + ENVELOPE_BYTES;
      if (bytes > limits.signalBytes) this.#complain("oversized frame", `the limit is ${limits.signalBytes} bytes`);
      // A peer announces itself before it knows that it is in, and one that is not must go unseen.
      else if (this.#subscribed.has(frame.topic) || !(this.#wasRefused || this.server.options.siteKey)) {
        this.server.options.rooms.publish(frame.topic, frame.data, frame.to);
      }
    } else if (frame.type === "unsubscribe") {
      for (const name of frame.topics) this.#unsubscribe(name);
    } else if (new Set([...this.#subscribed, ...frame.topics]).size > limits.topicsPerSocket) {
      this.#complain("too many topics", `a socket may subscribe to at most ${limits.topicsPerSocket} topics`);
    } else {
      const steps = frame.topics.map((name, index) => () => this.#subscribe(name, frame, index === 0));
      this.#steps.unshift(...steps);
    }
  }

  #subscribe(name: string, subscription: Subscription, isFirst: boolean): unknown {
    if (this.#subscribed.has(name)) return undefined;
    const { rooms, siteKey } = this.server.options;
    const peer = isFirst && !this.#address ? subscription.peer : undefined;
    const { token } = subscription;
    if (peer && !this.server.forwarder.evict(name, peer, token)) return this.#refuse("id is taken");
    if (!this.quota.enter(name)) return this.#refuse("too many from this address");
    const answer = (entry: Entry): void => {
      if (entry === "in") this.#admit(name, peer, token);
      else {
        this.quota.leave(name);
        this.#refuse(entry);
      }
    };
    const entry = rooms.enter(name, this, siteKey?.allows(name, subscription) ?? true);
    return entry instanceof Promise ? entry.then(answer) : answer(entry);
  }

  #admit(name: string, peer: string | undefined, token: string): void {
    const { forwards, limits, siteKey } = this.server.options;
    this.#subscribed.add(name);
    if (this.#iceMs === undefined) this.#sendIce();
    if (siteKey) this.send(JSON.stringify({ type: "ticket", ticket: siteKey.ticketFor(name) } satisfies TicketFrame));
    if (!peer) return;
    const end = (): void => {
      this.#dropAddress();
      this.#terminate();
    };
    this.#address = {
      ...{ peer, token },
      topic: name,
      deliver: (frame) => this.#deliver(frame),
      onReplaced: end,
      onTaken: () => {
        this.#refuse("id is taken");
        end();
      },
    };
    this.server.forwarder.add(this.#address);
    this.server.broadcaster.add(this.#address);
    const offer: ForwardingFrame = { type: "forwarding", bytesPerSecond: limits.forwardBytesPerSecond };
    if (forwards) this.send(JSON.stringify(offer));
  }

  #refuse(reason: RefusalFrame["reason"]): void {
    this.#wasRefused = true;
    this.server.count(reason);
    this.send(refusal(reason));
  }

  #unsubscribe(name: string): void {
    const { rooms } = this.server.options;
    if (this.#subscribed.delete(name)) this.quota.leave(name);
    rooms.leave(name, this);
    if (this.#address?.topic !== name) return;
    const left: LeftFrame = { type: "left", peer: this.#address.peer };
    this.#dropAddress();
    rooms.broadcast(name, left);
  }

  #dropAddress(): void {
    if (!this.#address) return;
    this.server.forwarder.remove(this.#address);
    this.server.broadcaster.remove(this.#address);
    this.#address = undefined;
  }

  #sendIce(): void {
    const { ice, now } = this.server.options;
    this.#iceMs = now();
    this.send(JSON.stringify(ice.issue(this.host)));
  }

  #forward(from: Address, frame: Uint8Array): void {
    const { forwarder, broadcaster, forwarded, options } = this.server;
    if (isBatch(frame) || (isBroadcast(frame) && frame.length > 2 * limits.broadcastUpdateBytes)) {
      this.server.count("malformed frame");
      return;
    }
    const allowance = isBroadcast(frame) ? this.#broadcastAllowance : this.#allowance;
    // Half is kept for what is worst to lose: on a link a chunk, which would cost a sync, and of broadcasts the stream.
    if (allowance.level <= (isDroppable(frame) === isBroadcast(frame) ? 0 : 0.5)) {
      this.server.count("forwarding too fast");
      return;
    }
    allowance.spend(costOf(frame));
    this.#forwardedMs = options.now();
    forwarded.frames++;
    forwarded.bytes += frame.length;
    if (isBroadcast(frame)) broadcaster.broadcast(from, frame);
    else forwarder.forward(from, frame);
  }

  #deliver(frame: Uint8Array): void {
    if (!this.server.options.forwards) return;
    if (isDroppable(frame) && this.socket.bufferedAmount > limits.droppableBacklogBytes) this.server.count("backlog");
    else this.send(frame);
  }

  #complain(cause: string, detail: string): void {
    this.server.count(cause);
    this.send(JSON.stringify({ type: "error", reason: `${cause}: ${detail}` }));
  }
}

function refusal(reason: RefusalFrame["reason"]): string {
  return JSON.stringify({ type: "refused", reason } satisfies RefusalFrame);
}
