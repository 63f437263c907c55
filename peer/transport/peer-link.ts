import type SimplePeer from "simple-peer";
import { type Connection, type ConnectionSettings, GOODBYE, HEARTBEAT } from "./connection.ts";
import { openDatagramConnection } from "./datagram-connection.ts";
import type { Detours } from "./detour.ts";
import { asDocumentMessage } from "./document-messages.ts";
import type { DocumentRoom } from "./document-room.ts";
import { checkForTurn } from "./selected-path.ts";
import { addVoiceLine, type VoiceListener } from "./voice-line.ts";

export type ConnectionName = "document" | "datagrams";
type Path = "direct" | "turn";

/** How long a connection may take to open, or stay silent. In ticks, so that our own stall is not held against it. */
const PATIENCE_TICKS = 9;
/** ICE may move a connection to a better path after it has opened. */
const PATH_CHECK_TICKS = 5;
/** How long a goodbye waits for what is still on its way, and how many times over while the other end is still heard. */
const LINGER_MS = 2_000;
const MOST_LINGERS = 10;

export interface PeerLinkOptions {
  remoteId: string;
  offers: boolean;
  room: DocumentRoom;
  settings: ConnectionSettings;
  detours: Detours;
  onSignal(connection: ConnectionName, signal: SimplePeer.SignalData): void;
  /** Called when both connections have opened, and again whenever their path changes. */
  onUp(path: Path): void;
  onDatagram(bytes: Uint8Array): void;
  /** Without it the link has no audio. */
  onVoice?: VoiceListener;
  /** Called once. `left` is true when the other peer said goodbye. */
  onClosed(left: boolean): void;
  dropped(cause: string): void;
}

interface Watched extends Connection {
  silentTicks: number;
  heardGoodbye: boolean;
}

/** One attempt at the two connections to one other peer. They stand and fall together. */
export class PeerLink {
  state: "connecting" | "connected" | "closed" = "connecting";
  readonly #options: PeerLinkOptions;
  readonly #connections: Record<ConnectionName, Watched>;
  #path: Path | undefined;
  #ticks = 0;
  #heard = 0;
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(options: PeerLinkOptions) {
    this.#options = options;
    const { remoteId, offers, room, settings, detours, dropped } = options;
    const document = room.openConnection({
      remoteId,
      offers,
      settings,
      detours,
      dropped,
      onDatagram: options.onDatagram,
      onSignal: (signal) => options.onSignal("document", signal),
    });
    const datagrams = openDatagramConnection({
      settings,
      offers,
      dropped,
      onSignal: (signal) => options.onSignal("datagrams", signal),
      onDatagram: (bytes) =>
        detours.in.datagram(bytes.length, () => this.state === "connected" && options.onDatagram(bytes)),
    });
    if (options.onVoice) addVoiceLine(datagrams.peer, remoteId, offers, options.onVoice);
    this.#connections = { document: this.#watch(document), datagrams: this.#watch(datagrams) };
  }

  signal(connection: ConnectionName, signal: SimplePeer.SignalData): void {
    try {
      this.#connections[connection].peer.signal(signal);
    } catch {
      this.#options.dropped("malformed signal");
    }
  }

  sendDatagram(bytes: Uint8Array): void {
    this.#options.detours.out.datagram(bytes.length, () => this.#connections.datagrams.send(bytes));
  }

  sendInOrder(bytes: Uint8Array): void {
    this.#connections.document.send(asDocumentMessage(bytes));
  }

  tick(): void {
    for (const connection of this.#both) {
      if (++connection.silentTicks > PATIENCE_TICKS) this.close();
      else if (connection.peer.connected) connection.send(HEARTBEAT);
    }
    if (++this.#ticks % PATH_CHECK_TICKS === 0 || !this.#path) this.#checkPath();
  }

  /** The goodbye queues behind all that was sent, and the other side hangs up once it has read it. */
  leave(): void {
    if (!this.#connections.document.peer.connected) {
      this.close();
      return;
    }
    for (const connection of this.#both) connection.send(GOODBYE);
    this.#closeSoon();
  }

  close(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    clearTimeout(this.#linger);
    for (const { peer } of this.#both) peer.destroy();
    this.#options.onClosed(this.#both.some((connection) => connection.heardGoodbye));
  }

  get #both(): Watched[] {
    return Object.values(this.#connections);
  }

  #checkPath(): void {
    const { peer } = this.#connections.datagrams;
    if (this.state !== "connected" || !peer.connected) return;
    checkForTurn(peer, (usesTurn) => {
      const path = usesTurn ? "turn" : "direct";
      if (this.state !== "connected" || path === this.#path) return;
      this.#path = path;
      this.#options.onUp(path);
    });
  }

  #closeSoon(lingers = 1): void {
    if (this.state === "closed" || this.#linger) return;
    const heard = this.#heard;
    this.#linger = setTimeout(() => {
      this.#linger = undefined;
      if (this.#heard > heard && lingers < MOST_LINGERS) this.#closeSoon(lingers + 1);
      else this.close();
    }, LINGER_MS);
  }

  #watch(connection: Connection): Watched {
    const watched = { ...connection, silentTicks: 0, heardGoodbye: false };
    connection.peer.on("error", () => this.close());
    connection.peer.on("close", () => this.close());
    connection.peer.on("connect", () => {
      watched.silentTicks = 0;
      if (this.state !== "connecting" || !this.#both.every(({ peer }) => peer.connected)) return;
      this.state = "connected";
      this.#checkPath();
    });
    connection.peer.on("data", (data: unknown) => {
      watched.silentTicks = 0;
      this.#heard++;
      if (data !== GOODBYE) return;
      watched.heardGoodbye = true;
      if (this.#both.every(({ heardGoodbye }) => heardGoodbye)) this.close();
      else if (watched === this.#connections.document) this.#closeSoon();
    });
    return watched;
  }
}
