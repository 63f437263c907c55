import type { Doc } from "yjs";

/** H1 to H3: what a transport must know of identity and the door. */
export interface Gatekeeper {
  readonly certificate: string;
  readonly hostKey: string | undefined;
  /** The latest of the hosts' decisions, and a digest of those. With none there is no digest. */
  readonly heads: string[];
  readonly policyDigest: string | undefined;
  /** This participant's name, while they are not let in. */
  readonly knock: string | undefined;
  /** Checks that a certificate is that peer's, and keeps it. */
  identify(peer: string, certificate: string): boolean;
  knows(peer: string): boolean;
  /** A key that only this peer and that one have. */
  secretWith(peer: string): Uint8Array | undefined;
  admits(peer: string): boolean;
  mayWrite(peer: string): boolean;
  isHost(peer: string): boolean;
  decisionsAfter(heads: string[]): string[];
  hearHost(hostKey: string): void;
  hearDecisions(texts: string[]): void;
  /** With no name, they have gone. */
  hearKnock(peer: string, name: string | undefined): void;
  /** Calls `listener` whenever any of the answers above may have changed. */
  onReview(listener: () => void): void;
}

export interface TransportEvents {
  gatekeeper: Gatekeeper;
  /** Datagrams can now be sent to this peer, by some route. */
  linked(peer: string): void;
  unlinked(peer: string): void;
  /** `isForwarded` if it came through the server. */
  datagram(from: string, bytes: Uint8Array, isForwarded?: boolean): void;
  /** R5: what a peer has sent to everyone. This peer's own comes back too. */
  broadcast?(from: string, bytes: Uint8Array): void;
  /** Whether datagrams will take this update of our own to that peer, so that it need not go reliably too. */
  isSentInDatagrams?(peer: string, update: Uint8Array): boolean;
  /** Something malformed arrived and was thrown away. `cause` is one of a fixed set of short phrases. */
  dropped(cause: string): void;
  /** For measuring: a message about the document has been sent to one peer. */
  documentSent?(bytes: number): void;
}

/** Stands in the way of one direction of a link, to delay or lose what passes. */
export interface LinkConditioner {
  datagram(bytes: number, deliver: () => void): void;
  reliable(bytes: number, deliver: () => void): void;
}

export type LinkConditioners = Partial<Record<"out" | "in", LinkConditioner>>;

/** R5: in a large room a peer has links to a few others, and the server fans out what it says to the rest. */
export interface FanOut {
  readonly isBounded: boolean;
  /** Whether that peer is in the room with no link of its own. Undefined for one that the server has not told of. */
  isDistant(peer: string): boolean | undefined;
  /** Everyone else becomes distant. Datagrams still reach them, through the server. */
  setLinks(peers: ReadonlySet<string>): void;
  /** Unreliable. */
  broadcast(bytes: Uint8Array): void;
}

/** All that a peer needs of a network: a document kept in step, and datagrams to each other peer. */
export interface Transport {
  /** `id` is this peer's id, eight hexadecimal digits. Other peers are named by theirs. */
  open(id: string, doc: Doc, events: TransportEvents): void;
  /** Unreliable and unordered. Without a link, or when the link is backed up, the datagram is dropped. */
  send(to: string, bytes: Uint8Array): void;
  /** A datagram on the document's channel: it arrives, and holds up what is behind it until it does. */
  sendInOrder(to: string, bytes: Uint8Array): void;
  /** Asks that peer for what the document lacks. */
  pull(from: string): void;
  readonly fanOut?: FanOut;
  /** What was sent just before, datagrams and document updates alike, still gets its chance to arrive. */
  close(): void;
}
