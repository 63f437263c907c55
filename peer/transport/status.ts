export type ServerState = "connecting" | "reachable" | "unreachable";

/**
 * `direct`, `turn` and `forwarded` are all up: `turn` is relayed by a TURN server, and `forwarded` goes through
 * Joinery's own, with no voice. `failed` has no route, and lasts through the retries, until one succeeds or the other
 * peer is gone.
 */
export type LinkState = "connecting" | "forwarded" | "direct" | "turn" | "failed";

/** Why an attempt at WebRTC failed. "Here" is this peer's browser or network, and "there" the other's. */
export type Obstacle =
  "turn refused" | "turn unreachable" | "no stun" | "blocked here" | "blocked there" | "same network" | "routers";

export const SERVER_REFUSALS = [
  "room is full",
  "server is full",
  "site key needed",
  "too many from this address",
  "id is taken",
] as const;

/**
 * With `newer version`, someone in the room runs a later Joinery, and no link is made to them. With any other, this
 * peer is kept out by the server, has no links, and gets in by itself once the cause has gone.
 */
export type Problem = (typeof SERVER_REFUSALS)[number] | "newer version";

export interface LinkStatus {
  peer: string;
  state: LinkState;
  /** Once an attempt at WebRTC has failed, until one succeeds. */
  obstacle?: Obstacle;
  /** R5: the room is large, and this peer is not one of the few that get a direct link. */
  isDistant?: boolean;
}

export interface TransportStatus {
  /** `reachable` when any of the servers is. Only forwarded links need one to stay up. */
  server: ServerState;
  /** Whether the server passes on what cannot go directly. */
  forwards: boolean;
  /** Whether there is a TURN server to fall back on. */
  turnOffered: boolean;
  problem: Problem | undefined;
  /** Someone in the room runs an earlier Joinery, and no link is made to them. */
  hasOlderPeer: boolean;
  /** Someone with this code takes the room to have another host, or none, and no link is made to them. */
  hasRival?: boolean;
  /** Every other peer known to be in the room. */
  links: LinkStatus[];
}

export const isUp = (state: LinkState): boolean => state !== "connecting" && state !== "failed";

/** Someone who is there answers at once, and otherwise announces twice in this time. */
export const EMPTY_ROOM_MS = 8_000;
