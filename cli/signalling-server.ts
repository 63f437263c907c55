import * as v from "valibot";
import { type WebSocket, WebSocketServer } from "ws";
import { limits } from "../peer/limits.ts";

const PING_MS = 15_000;
/** A listener this far behind has stopped reading. */
const BACKLOG_BYTES = 64 * limits.signalBytes;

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

/** y-webrtc's signalling protocol: it passes frames among the listeners to a topic, and keeps none. */
export function createSignallingServer(): WebSocketServer {
  const server = new WebSocketServer({ noServer: true, maxPayload: limits.signalBytes });
  const listeners = new Map<string, Set<WebSocket>>();

  server.on("connection", (socket) => {
    const subscribed = new Set<string>();
    const refuse = (reason: string) => send(socket, JSON.stringify({ type: "error", reason }));

    function subscribe(name: string): void {
      subscribed.add(name);
      listeners.set(name, (listeners.get(name) ?? new Set()).add(socket));
    }

    function unsubscribe(name: string): void {
      subscribed.delete(name);
      listeners.get(name)?.delete(socket);
      if (listeners.get(name)?.size === 0) listeners.delete(name);
    }

    function obey(frame: v.InferOutput<typeof frameSchema>): void {
      if (frame.type === "ping") {
        send(socket, JSON.stringify({ type: "pong" }));
      } else if (frame.type === "publish") {
        const receivers = listeners.get(frame.topic) ?? new Set();
        const text = JSON.stringify({ ...frame, clients: receivers.size });
        for (const receiver of receivers) send(receiver, text);
      } else if (frame.type === "unsubscribe") {
        frame.topics.forEach(unsubscribe);
      } else if (new Set([...subscribed, ...frame.topics]).size > limits.topicsPerSocket) {
        refuse(`a socket may subscribe to at most ${limits.topicsPerSocket} topics`);
      } else {
        frame.topics.forEach(subscribe);
      }
    }

    socket.on("message", (data) => {
      // Obeying is inside the guard too, since JSON that is nested deeply enough parses but cannot be written again.
      try {
        obey(v.parse(frameSchema, data.toString()));
      } catch (error) {
        refuse(`malformed frame: ${error instanceof Error ? error.message.slice(0, 200) : "unreadable"}`);
      }
    });
    socket.on("close", () => subscribed.forEach(unsubscribe));
    // For a frame that is oversized or not WebSocket, ws has already closed the socket with a code that says so.
    socket.on("error", () => subscribed.forEach(unsubscribe));
    dropWhenSilent(socket);
  });
  return server;
}

function send(socket: WebSocket, text: string): void {
  if (socket.bufferedAmount > BACKLOG_BYTES) socket.terminate();
  else socket.send(text);
}

function dropWhenSilent(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (answered) socket.ping();
    else socket.terminate();
    answered = false;
  }, PING_MS);
  socket.on("pong", () => {
    answered = true;
  });
  socket.on("close", () => clearInterval(timer));
}
