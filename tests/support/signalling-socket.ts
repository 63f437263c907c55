import { once } from "node:events";
import { expect } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { THIS_TEST, until } from "./waiting.ts";

/** A bare client of the signalling protocol, closed when the test ends. */
export async function signallingSocket(url: string, { onTestFinished } = THIS_TEST, options?: ClientOptions) {
  const socket = new WebSocket(url, options);
  const frames: Record<string, unknown>[] = [];
  const forwarded: Buffer[] = [];
  socket.on("message", (data, isBinary) =>
    isBinary ? forwarded.push(data) : frames.push(JSON.parse(data.toString())),
  );
  await once(socket, "open");
  onTestFinished(() => socket.terminate());

  const send = (frame: unknown) => socket.send(JSON.stringify(frame));
  const ofType = (type: string) => frames.filter((frame) => frame.type === type);
  return {
    socket,
    send,
    ofType,
    forwarded,
    /** Resolves once the server has dealt with all that was sent, and all that it had sent here has arrived. */
    async settled() {
      const pongs = ofType("pong").length;
      send({ type: "ping" });
      await until(() => expect(ofType("pong")).toHaveLength(pongs + 1));
    },
  };
}
