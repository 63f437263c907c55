import { createSocket } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import type { Scope } from "./waiting.ts";

/** A UDP socket on loopback that answers nothing, closed when the test ends. */
export async function udpSocket(scope: Scope, address = "127.0.0.1") {
  const received: Buffer[] = [];
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4", (bytes) => received.push(bytes));
  await once(socket.bind(0, address), "listening");
  scope.onTestFinished(() => void socket.close());
  return {
    port: socket.address().port,
    received,
    send: (bytes: Uint8Array, port: number) => new Promise((resolve) => socket.send(bytes, port, address, resolve)),
  };
}
