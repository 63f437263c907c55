import type SimplePeer from "simple-peer";
import { Awareness } from "y-protocols/awareness";
import { Room, type SignalingConn, WebrtcConn, type WebrtcProvider } from "y-webrtc";
import type * as Y from "yjs";
import { limits } from "../limits.ts";
import { reassembler, splitIntoChunks } from "./chunks.ts";
import { type Connection, type ConnectionSettings, sendOrHangUp, simplePeerOptions } from "./connection.ts";
import type { Detours } from "./detour.ts";
import { documentReader } from "./document-messages.ts";
import { rateLimit } from "./rate.ts";

/** A channel that is handed 16 MB more than it has sent closes. */
const HIGH_WATER_BYTES = 1024 * 1024;
const DRAIN_CHECK_MS = 10;

export interface DocumentConnectionOptions {
  remoteId: string;
  offers: boolean;
  settings: ConnectionSettings;
  detours: Detours;
  onSignal(signal: SimplePeer.SignalData): void;
  onDatagram(bytes: Uint8Array): void;
  dropped(cause: string): void;
}

/**
 * y-webrtc's room and connections, which keep the document in step, without its provider. The provider holds rooms and
 * sockets in globals, offers from both sides at once, and leaves a BroadcastChannel open that stops Node from exiting.
 */
export class DocumentRoom extends Room {
  constructor(doc: Y.Doc) {
    const awareness = new Awareness(doc);
    // With no state and no timer it sends nothing.
    awareness.destroy();
    const provider: Partial<WebrtcProvider> = {
      doc,
      awareness,
      // The mesh decides whom to link with, so y-webrtc must never announce.
      maxConns: 0,
      emit: () => {},
    };
    super(doc, provider as WebrtcProvider, "joinery", null);
    // Removes the listener for unloading that the base class has just added to the window or the process.
    this.destroy();
  }

  override connect(): void {
    this.doc.on("update", this._docUpdateHandler);
  }

  override disconnect(): void {
    this.doc.off("update", this._docUpdateHandler);
  }

  openConnection({
    remoteId,
    offers,
    settings,
    detours,
    onSignal,
    onDatagram,
    dropped,
  }: DocumentConnectionOptions): Connection {
    const signalling: Partial<SignalingConn> = {
      send: (frame: { data: { signal: SimplePeer.SignalData } }) => onSignal(frame.data.signal),
    };
    // y-webrtc removes a closed connection by this key, a moment later: it must not be the replacement's key too.
    const key = `${remoteId} ${crypto.randomUUID()}`;
    this.provider.peerOpts = simplePeerOptions(settings, { ordered: true });
    const connection = new WebrtcConn(signalling as SignalingConn, offers, key, this);
    this.webrtcConns.set(key, connection);

    const peer: SimplePeer.Instance = connection.peer;
    const sendInChunks = chunkedSender(peer);
    const send: Connection["send"] = (message) => detours.out.reliable(message.length, () => sendInChunks(message));
    peer.send = send;

    const readers = peer.listeners("data");
    const apply = (message: Uint8Array): void => {
      for (const read of readers) read(message);
    };
    const receive = reassembler(documentReader(apply, dropped, onDatagram), dropped);
    peer.removeAllListeners("data");
    const isWithinRate = rateLimit(limits.messagesPerSecond);
    peer.on("data", (data: Uint8Array | string) => {
      if (peer.destroyed) return;
      if (!isWithinRate()) {
        // Skipping a message would leave a gap in the document. The next link starts with a sync.
        dropped("too many messages");
        peer.destroy();
      } else if (typeof data !== "string") detours.in.reliable(data.length, () => receive(data));
    });
    return { peer, send };
  }
}

/** Sends in order, in chunks, and no faster than the channel drains. */
function chunkedSender(peer: SimplePeer.Instance): Connection["send"] {
  const sendOnChannel = peer.send;
  const queue: (Uint8Array | string)[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;

  function drain(): void {
    clearTimeout(timer);
    while (peer.connected && peer.bufferSize < HIGH_WATER_BYTES) {
      const next = queue.shift();
      if (next === undefined) return;
      sendOrHangUp(peer, next, sendOnChannel);
    }
    if (peer.connected) timer = setTimeout(drain, DRAIN_CHECK_MS);
  }

  peer.on("connect", drain);
  return (message) => {
    queue.push(...(typeof message === "string" ? [message] : splitIntoChunks(message)));
    drain();
  };
}
