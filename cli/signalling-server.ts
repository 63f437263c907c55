import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import * as v from "valibot";
import { type WebSocket, WebSocketServer } from "ws";
import { limits } from "../peer/limits.ts";
import { rateLimit } from "../peer/transport/rate.ts";
import type { RefusalFrame } from "../peer/transport/signalling-frames.ts";
import type { IceIssuer } from "./ice.ts";
import type { Listener, Rooms } from "./rooms.ts";

/** Silence is counted in ticks, so that a stall of this process, with answers waiting unread, counts as only one. */
const TICK_MS = 1_000;
const PING_AFTER_TICKS = 5;
/** Short, since a dead socket holds a place in its room until it is dropped. */
const DROP_AFTER_TICKS = 10;
/** A listener this far behind has stopped reading. */
const BACKLOG_BYTES = 64 * limits.signalBytes;
/** What the server adds to a published frame must not take it past what peers accept. */
const ENVELOPE_BYTES = 32;
// WebSocket close codes.
const POLICY_VIOLATION = 1008;
const TRY_AGAIN_LATER = 1013;

const topic = v.pipe(v.string(), v.maxLength(limits.topicLength));
const frameSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("type", [
    v.object({ type: v.literal("subscribe"), topics: v.array(topic) }),
    v.object({ type: v.literal("unsubscribe"), topics: v.array(topic) }),
    v.object({ type: v.literal("publish"), topic, data: v.unknown() }),
    v.object({ type: v.literal("ping") }),
  ]),
);

export type ServerLimits = Record<"peers" | "serverSockets" | "signalsPerSecond", number>;

interface Parts {
  rooms: Rooms;
  ice: IceIssuer;
  limits: ServerLimits;
}

/** y-webrtc's signalling protocol, with two frames more: the ICE servers, and a refusal. */
export class SignallingServer {
  /** How much has been thrown away or refused, by cause. */
  readonly dropped: Record<string, number> = {};
  socketCount = 0;
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: limits.signalBytes, clientTracking: false });

  constructor(private readonly parts: Parts) {}

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const count = (cause: string): void => {
      this.dropped[cause] = (this.dropped[cause] ?? 0) + 1;
    };
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      // For a frame that is oversized or not WebSocket, ws has already closed the socket with a code that says so.
      socket.on("error", ({ code }: NodeJS.ErrnoException) =>
        count(code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH" ? "oversized frame" : "malformed frame"),
      );
      if (this.socketCount >= this.parts.limits.serverSockets) {
        count("server is full");
        socket.send(refusal("server is full"));
        socket.close(TRY_AGAIN_LATER, "server is full");
        return;
      }
      this.socketCount++;
      socket.on("close", () => this.socketCount--);
      attend(socket, request.headers.host, this.parts, count);
      dropWhenSilent(socket);
    });
  }
}

function attend(
  socket: WebSocket,
  host: string | undefined,
  { rooms, ice, limits: { signalsPerSecond } }: Parts,
  count: (cause: string) => void,
): void {
  const subscribed = new Set<string>();
  const listener: Listener = { id: randomUUID(), send };
  const isWithinRate = rateLimit(signalsPerSecond);
  let iceTimer: ReturnType<typeof setInterval> | undefined;
  // Subscribing may wait for Redis, and what follows it must wait too.
  let inTurn = Promise.resolve();

  function send(text: string): void {
    if (socket.readyState !== socket.OPEN) return;
    if (socket.bufferedAmount > BACKLOG_BYTES) {
      count("not reading");
      socket.terminate();
    } else socket.send(text);
  }

  function complain(cause: string, detail: string): void {
    count(cause);
    send(JSON.stringify({ type: "error", reason: `${cause}: ${detail}` }));
  }

  async function subscribe(name: string): Promise<void> {
    if (subscribed.has(name)) return;
    if (!(await rooms.enter(name, listener))) {
      count("room is full");
      return send(refusal("room is full"));
    }
    subscribed.add(name);
    if (iceTimer) return;
    const sendIce = () => send(JSON.stringify(ice.issue(host)));
    sendIce();
    iceTimer = setInterval(sendIce, ice.refreshMs);
  }

  function unsubscribe(name: string): void {
    subscribed.delete(name);
    rooms.leave(name, listener);
  }

  async function obey(text: string): Promise<void> {
    const frame = v.parse(frameSchema, text);
    if (frame.type === "ping") {
      send(JSON.stringify({ type: "pong" }));
    } else if (frame.type === "publish") {
      const bytes = Buffer.byteLength(JSON.stringify(frame)) + ENVELOPE_BYTES;
      if (bytes > limits.signalBytes) complain("oversized frame", `the limit is ${limits.signalBytes} bytes`);
      else rooms.publish(frame.topic, frame.data);
    } else if (frame.type === "unsubscribe") {
      frame.topics.forEach(unsubscribe);
    } else if (new Set([...subscribed, ...frame.topics]).size > limits.topicsPerSocket) {
      complain("too many topics", `a socket may subscribe to at most ${limits.topicsPerSocket} topics`);
    } else {
      for (const name of frame.topics) await subscribe(name);
    }
  }

  socket.on("message", (data) => {
    if (socket.readyState !== socket.OPEN) return;
    if (!isWithinRate()) {
      complain("too many frames", `the limit is ${signalsPerSecond} a second`);
      return socket.close(POLICY_VIOLATION, "too many frames");
    }
    // Obeying is inside the guard too, since JSON that is nested deeply enough parses but cannot be written again.
    inTurn = inTurn
      .then(() => obey(data.toString()))
      .catch((error: unknown) =>
        complain("malformed frame", error instanceof Error ? error.message.slice(0, 200) : "unreadable"),
      );
  });
  socket.on("close", () => {
    inTurn = inTurn.then(() => {
      clearInterval(iceTimer);
      subscribed.forEach(unsubscribe);
    });
  });
}

function refusal(reason: RefusalFrame["reason"]): string {
  return JSON.stringify({ type: "refused", reason } satisfies RefusalFrame);
}

function dropWhenSilent(socket: WebSocket): void {
  let silentTicks = 0;
  const timer = setInterval(() => {
    silentTicks++;
    if (silentTicks === PING_AFTER_TICKS) socket.ping();
    if (silentTicks === DROP_AFTER_TICKS) socket.terminate();
  }, TICK_MS);
  const noteAnswer = (): void => {
    silentTicks = 0;
  };
  socket.on("pong", noteAnswer).on("message", noteAnswer);
  socket.on("close", () => clearInterval(timer));
}
