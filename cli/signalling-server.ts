import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { limits } from "../peer/limits.ts";
import { Signalling, type SignallingOptions, TICK_MS } from "../server/signalling.ts";

export type { ServerLimits } from "../server/signalling.ts";

/** Signalling and forwarding, on real WebSockets. */
export class SignallingServer extends Signalling {
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: limits.signalBytes, clientTracking: false });

  constructor(
    options: Omit<SignallingOptions, "now">,
    private readonly addressOf: (request: IncomingMessage) => string | undefined,
  ) {
    super({ ...options, now: () => performance.now() });
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      // For a frame that is oversized or not WebSocket, ws has already closed the socket with a code that says so.
      socket.on("error", ({ code }: NodeJS.ErrnoException) =>
        this.count(code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH" ? "oversized frame" : "malformed frame"),
      );
      const session = this.accept(socket, randomUUID(), request.headers.host, this.addressOf(request));
      if (!session) return;
      const timer = setInterval(() => session.tick(), TICK_MS);
      socket.on("message", (data: Buffer, isBinary) => session.receive(isBinary ? data : data.toString()));
      socket.on("pong", () => session.noteAnswer());
      socket.on("close", () => {
        clearInterval(timer);
        session.close();
      });
    });
  }
}
