import type SimplePeer from "simple-peer";
import { type Connection, GOODBYE, type Wrtc } from "./connection.ts";
import { openDatagramConnection } from "./datagram-connection.ts";
import { openDocumentConnection } from "./document-connection.ts";
import { checkForTurn } from "./selected-path.ts";
import type { ConnectionName, DirectLink, DirectLinkOptions, Path, Signal } from "./sockets.ts";
import type { VoiceListener } from "./voice-line.ts";

/** ICE may move a connection to a better path after it has opened. */
const PATH_CHECK_MS = 5_000;
/** How long a goodbye waits for what is still on its way, and how many times over while the other end is still heard. */
const LINGER_MS = 2_000;
const MOST_LINGERS = 10;

interface Watched extends Connection {
  heardGoodbye: boolean;
  /** Resolves when the offer has its answer. */
  answered: Promise<void>;
}

/** A direct link over WebRTC: two connections, which stand and fall together. */
export class PeerLink implements DirectLink {
  readonly #options: DirectLinkOptions;
  readonly #connections: Record<ConnectionName, Watched>;
  /** The other end may be up first. */
  readonly #early: Uint8Array[] = [];
  #isClosed = false;
  #path: Path | undefined;
  #heard = 0;
  #pathTimer: ReturnType<typeof setInterval> | undefined;
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(options: DirectLinkOptions, wrtc: Wrtc | undefined, onVoice: VoiceListener | undefined) {
    this.#options = options;
    const { remoteId, offers, ice, dropped } = options;
    const shared = { settings: { ...ice, wrtc }, offers, dropped };
    const document = openDocumentConnection({
      ...shared,
      onSignal: (signal) => this.#sendSignal("document", signal),
      onData: (message) => (this.#path ? options.onMessage(message) : this.#early.push(message)),
    });
    const datagrams = openDatagramConnection({
      ...shared,
      onSignal: (signal) => this.#sendSignal("datagrams", signal),
      onData: (bytes) => this.#path && options.onDatagram(bytes),
    });
    if (options.hasVoice && onVoice) addVoiceLine(datagrams.peer, remoteId, offers, onVoice);
    this.#connections = { document: this.#watch(document), datagrams: this.#watch(datagrams) };
  }

  signal(connection: ConnectionName, signal: Signal): void {
    try {
      this.#connections[connection].peer.signal(signal as SimplePeer.SignalData);
    } catch {
      this.#options.dropped("malformed signal");
    }
  }

  sendDatagram(bytes: Uint8Array): void {
    this.#connections.datagrams.send(bytes);
  }

  sendMessage(message: Uint8Array): void {
    this.#connections.document.send(message);
  }

  /** The other side hangs up once it has read the goodbye. */
  leave(): void {
    if (!this.#path) {
      this.close();
      return;
    }
    for (const connection of this.#both) connection.send(GOODBYE);
    this.#closeSoon();
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#pathTimer);
    clearTimeout(this.#linger);
    for (const { peer } of this.#both) peer.destroy();
    this.#options.onClosed(this.#both.some((connection) => connection.heardGoodbye));
  }

  get #both(): Watched[] {
    return Object.values(this.#connections);
  }

  /**
   * Chromium looks up an mDNS name only once, and Firefox answers to its own only after its offer has been answered.
   * So such a candidate waits until then.
   */
  #sendSignal(connection: ConnectionName, signal: SimplePeer.SignalData): void {
    const { offers, onSignal } = this.#options;
    const send = () => onSignal(connection, { ...signal });
    const isNamed = signal.type === "candidate" && signal.candidate.candidate.includes(".local ");
    if (offers && isNamed) void this.#connections[connection].answered.then(send);
    else send();
  }

  #checkPath(): void {
    checkForTurn(this.#connections.datagrams.peer, (usesTurn) => {
      const path = usesTurn ? "turn" : "direct";
      if (this.#isClosed || path === this.#path) return;
      this.#path = path;
      this.#options.onUp(path);
      for (const message of this.#early.splice(0)) this.#options.onMessage(message);
    });
  }

  #closeSoon(lingers = 1): void {
    if (this.#isClosed || this.#linger) return;
    const heard = this.#heard;
    this.#linger = setTimeout(() => {
      this.#linger = undefined;
      if (this.#heard > heard && lingers < MOST_LINGERS) this.#closeSoon(lingers + 1);
      else this.close();
    }, LINGER_MS);
  }

  #watch(connection: Connection): Watched {
    const answered = new Promise<void>((resolve) => {
      connection.peer.on("signalingStateChange", (state: RTCSignalingState) => state === "stable" && resolve());
    });
    const watched = { ...connection, heardGoodbye: false, answered };
    connection.peer.on("error", () => this.close());
    connection.peer.on("close", () => this.close());
    connection.peer.on("connect", () => {
      if (this.#isClosed || this.#pathTimer || !this.#both.every(({ peer }) => peer.connected)) return;
      this.#pathTimer = setInterval(() => this.#checkPath(), PATH_CHECK_MS);
      this.#checkPath();
    });
    connection.peer.on("data", (data: unknown) => {
      this.#heard++;
      if (data !== GOODBYE) return;
      watched.heardGoodbye = true;
      if (this.#both.every(({ heardGoodbye }) => heardGoodbye)) this.close();
      else if (watched === this.#connections.document) this.#closeSoon();
    });
    return watched;
  }
}

/** Call before the connection has made or read an offer. An offer with no audio gives no line. */
function addVoiceLine(connection: SimplePeer.Instance, peer: string, offers: boolean, onLine: VoiceListener) {
  // simple-peer hides transceivers, and reports no track that comes without a stream.
  const { _pc: native } = connection as SimplePeer.Instance & { _pc: RTCPeerConnection | null };
  if (!native) return;
  const closing = new AbortController();
  connection.once("close", () => closing.abort());
  if (offers) native.addTransceiver("audio");

  const onTrack = ({ track, transceiver }: RTCTrackEvent): void => {
    if (track.kind !== "audio") return;
    native.removeEventListener("track", onTrack);
    // This event comes before the answer is written, which would otherwise only listen.
    transceiver.direction = "sendrecv";
    // It rejects only on a connection that has closed, and `closed` tells of that.
    const send = (own: MediaStreamTrack | null) => void transceiver.sender.replaceTrack(own).catch(() => {});
    onLine({ peer, heard: track, send, closed: closing.signal });
  };
  native.addEventListener("track", onTrack, { signal: closing.signal });
}
