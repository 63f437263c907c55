import type { Network, NetworkName } from "../../modules/emulation/networks.ts";

export type Link = Network | NetworkName | "down";

export interface Traffic {
  count: number;
  bytes: number;
}

/**
 * Real peers and a real server's forwarding, on a simulated network and a virtual clock. A lost datagram is gone. A
 * lost reliable message arrives a retransmission later, and holds up those behind it.
 */
export interface NetworkControls<Peer> {
  readonly now: number;
  advance(ms: number): void;
  /** Advances until the condition holds, or throws with what each peer showed. It waits a minute by default. */
  until(condition: () => boolean, timeoutMs?: number): void;
  /** Sets both directions between two peers, on every route: "down" cuts them off through the server too. */
  setLink(a: Peer, b: Peer, link: Link): void;
  setOneWay(from: Peer, to: Peer, link: Link): void;
  /** Lets two peers make a direct link, or keeps them from it, as some routers do. */
  setDirect(a: Peer, b: Peer, isPossible: boolean): void;
  /** Sets every peer's link to the server, which at first is the room's network. */
  setServer(link: Link): void;
  /** As a device sleeps: from now, its loop, its clock and its links stop for that long. */
  suspend(peer: Peer, ms: number): void;
  /** The peer stops, and tells nobody. */
  crash(peer: Peer): void;
  /** Payload that the peer has sent so far, to peers and to the server. Signalling counts with `datagrams`. */
  traffic(peer: Peer): { datagrams: Traffic; reliable: Traffic };
}
