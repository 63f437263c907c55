import type SimplePeer from "simple-peer";
import { type Room, type SignalingConn, WebrtcConn } from "y-webrtc";
import { limits } from "../limits.ts";
import { reassembler, splitIntoChunks } from "./chunks.ts";
import { type Connection, type ConnectionOptions, sendOrHangUp, simplePeerOptions } from "./connection.ts";
import { rateLimit } from "./rate.ts";

/** A channel that is handed 16 MB more than it has sent closes. */
const HIGH_WATER_BYTES = 1024 * 1024;
const DRAIN_CHECK_MS = 10;

/**
 * y-webrtc's connection, without its provider or its room. The provider holds rooms and sockets in globals, offers from
 * both sides at once, and leaves a BroadcastChannel open that stops Node from exiting. The room can sync only over
 * WebRTC, so `DocumentSync` speaks its protocol on every route. The provider also shows the room's name to the server,
 * throws on a malformed message, never reconnects, and has a random limit on peers. Both libraries are pinned: run
 * `tests/real/transport*.test.ts` before changing either version.
 */
export function openDocumentConnection({ settings, offers, onSignal, onData, dropped }: ConnectionOptions): Connection {
  const signalling: Partial<SignalingConn> = {
    send: (frame: { data: { signal: SimplePeer.SignalData } }) => onSignal(frame.data.signal),
  };
  const room = { provider: { peerOpts: simplePeerOptions(settings, { ordered: true }) } };
  const peer: SimplePeer.Instance = new WebrtcConn(signalling as SignalingConn, offers, "", room as Room).peer;
  for (const event of ["connect", "data", "close"]) peer.removeAllListeners(event);

  const receive = reassembler(onData, dropped);
  const isWithinRate = rateLimit(limits.messagesPerSecond);
  peer.on("data", (data: Uint8Array | string) => {
    if (peer.destroyed) return;
    if (!isWithinRate()) {
      // Skipping a message would leave a gap in the document. The next route starts with a sync.
      dropped("too many messages");
      peer.destroy();
    } else if (typeof data !== "string") receive(data);
  });
  return { peer, send: chunkedSender(peer) };
}

/** Sends in order, in chunks, and no faster than the channel drains. */
function chunkedSender(peer: SimplePeer.Instance): Connection["send"] {
  const queue: (Uint8Array | string)[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;

  function drain(): void {
    clearTimeout(timer);
    while (peer.connected && peer.bufferSize < HIGH_WATER_BYTES) {
      const next = queue.shift();
      if (next === undefined) return;
      sendOrHangUp(peer, next);
    }
    if (peer.connected) timer = setTimeout(drain, DRAIN_CHECK_MS);
  }

  return (message) => {
    queue.push(...(typeof message === "string" ? [message] : splitIntoChunks(message)));
    drain();
  };
}
