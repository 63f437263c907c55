import { limits } from "../limits.ts";
import type { Problem } from "../transport/status.ts";
import type { WebRtcTransport } from "../transport/webrtc.ts";
import type { Room } from "../types.ts";

/** Waits are counted in ticks, so that a stall of this process, with answers waiting unread, counts as only one. */
const TICK_MS = 25;
/** Something that is not a signalling server may take the socket and never answer. */
const SERVER_MS = 10_000;
/** Whoever is there answers a newcomer at once, through the server. One who is slower is met after joining. */
const ALONE_MS = 500;
/** Someone is there, but their copy of the room has not come. It is merged whenever it does. */
const SYNC_MS = 5_000;

export const REFUSALS: Record<Problem, string> = {
  "room is full": `This room is full: the limit is ${limits.peers} participants.`,
  "server is full": "The signalling server is full. Try again later.",
  "site key needed": "Nobody is in this room, and this server needs its site key to start one.",
  "too many from this address": "This server has as many sockets or rooms from your address as it allows.",
  "id is taken": "Someone else on the server is using this participant's id. Join again for a new one.",
  "newer version": "Someone in this room has a newer Joinery. Update joinery-xr to join them.",
};

/** Resolves once the server has let this participant in, and any others have been heard. Otherwise it says why not. */
export async function arrival(room: Room, transport: WebRtcTransport, server: string): Promise<void> {
  let connectingMs = 0;
  let admittedMs = 0;
  for (; ; await new Promise((resolve) => setTimeout(resolve, TICK_MS))) {
    const status = transport.status();
    if (status.problem) throw new Error(REFUSALS[status.problem]);
    if (admittedMs === 0 && status.server !== "reachable") {
      connectingMs += TICK_MS;
      if (status.server === "connecting" && connectingMs < SERVER_MS) continue;
      throw new Error(`Cannot reach a Joinery server at ${server}. Is \`joinery serve\` running there?`);
    }
    admittedMs += TICK_MS;
    const isAlone = status.links.length === 0 && !transport.isComparing;
    if (admittedMs >= (isAlone ? ALONE_MS : SYNC_MS)) return;
    if (transport.hasSynced && room.status().links.every(({ name }) => name !== undefined)) return;
  }
}
