import SimplePeer from "simple-peer/simplepeer.min.js";
import { limits } from "../limits.ts";
import { type Connection, type ConnectionOptions, sendOrHangUp, simplePeerOptions } from "./connection.ts";

/** Whatever waits behind more than this would arrive stale. */
const BACKLOG_BYTES = 16 * limits.datagramBytes;

/** A connection of its own, because a large sync on a shared one delays poses by hundreds of milliseconds. */
export function openDatagramConnection(options: ConnectionOptions): Connection {
  const peer = new SimplePeer({
    ...simplePeerOptions(options.settings, { ordered: false, maxRetransmits: 0 }),
    initiator: options.offers,
  });
  peer.on("signal", options.onSignal);
  peer.on("data", (data: Uint8Array | string) => {
    if (typeof data === "string") return;
    if (data.length > limits.datagramBytes) options.dropped("oversized datagram");
    else options.onData(new Uint8Array(data));
  });
  return {
    peer,
    send(message) {
      if (peer.connected && peer.bufferSize < BACKLOG_BYTES) sendOrHangUp(peer, message);
    },
  };
}
