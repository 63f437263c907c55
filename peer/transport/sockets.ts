// All the I/O under the mesh. `webrtc.ts` has the real sockets, and a simulation replaces only these.

/** A WebSocket to the server. It is what a browser's and the `ws` package's have in common. */
export interface Socket {
  binaryType: string;
  readonly bufferedAmount: number;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  send(data: string | Uint8Array<ArrayBuffer>): void;
  close(): void;
  /** Only in `ws`, where closing a dead socket politely keeps the process running. */
  terminate?(): void;
}

export type ConnectionName = "document" | "datagrams";
/** An offer, an answer or a candidate, as simple-peer gives it. */
export type Signal = { type: string; [field: string]: unknown };
export type Path = "direct" | "turn";

export interface IceSettings {
  iceServers: RTCIceServer[];
  /** Offers only TURN's addresses, so that the others never learn this machine's. */
  relayOnly: boolean;
}

export interface DirectLinkOptions {
  remoteId: string;
  offers: boolean;
  ice: IceSettings;
  hasVoice: boolean;
  onSignal(connection: ConnectionName, signal: Signal): void;
  /** Called before anything arrives, and again whenever the path changes. */
  onUp(path: Path): void;
  onDatagram(bytes: Uint8Array): void;
  onMessage(message: Uint8Array): void;
  /** Called at most once. `left` is true when the other peer said goodbye. */
  onClosed(left: boolean): void;
  dropped(cause: string): void;
}

/** One attempt at a link to one other peer that does not go through the server. */
export interface DirectLink {
  signal(connection: ConnectionName, signal: Signal): void;
  sendDatagram(bytes: Uint8Array): void;
  /** Reliable and ordered, for as long as the link lasts. */
  sendMessage(message: Uint8Array): void;
  /** Says goodbye, behind all that was sent. */
  leave(): void;
  close(): void;
}

export interface Sockets {
  openSocket(url: string): Socket;
  /** Undefined where WebRTC is missing or turned off. */
  openLink(options: DirectLinkOptions): DirectLink | undefined;
}
