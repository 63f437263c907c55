export type ServerState = "connecting" | "reachable" | "unreachable";

/**
 * `direct` and `turn` are both up: `turn` is relayed by a TURN server. `failed` lasts through the retries, until one
 * succeeds or the other peer is gone.
 */
export type LinkState = "connecting" | "direct" | "turn" | "failed";

/**
 * With `room is full` or `server is full` this peer is kept out, has no links, and gets in by itself once there is
 * space. With `newer version`, someone in the room runs a later Joinery, and no link is made to them.
 */
export type Problem = "room is full" | "server is full" | "newer version";

export interface TransportStatus {
  /** `reachable` when any of the servers is. Links that are up do not need one. */
  server: ServerState;
  /** Whether there is a TURN server to fall back on. Without one, a link that cannot be direct fails. */
  turnOffered: boolean;
  problem: Problem | undefined;
  /** Every other peer known to be in the room. */
  links: { peer: string; state: LinkState }[];
}

export const isUp = (state: LinkState): boolean => state === "direct" || state === "turn";

/** Someone who is there answers at once, and otherwise announces twice in this time. */
export const EMPTY_ROOM_MS = 8_000;
