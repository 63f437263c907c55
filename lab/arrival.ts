import type { Peer } from "../assembly/api.ts";
import { REFUSALS } from "../peer/join/arrival.ts";
import { limits } from "../peer/limits.ts";
import { EMPTY_ROOM_MS, isUp, type TransportStatus } from "../peer/transport/status.ts";
import type { WebRtcTransport } from "../peer/transport/webrtc.ts";

/** Time for three attempts at a link. */
const SCENE_MS = 35_000;
/** Waits are counted in ticks, so that a stall of this process, with answers waiting unread, counts as only one. */
const TICK_MS = 250;

export const REMOVED = "A host has removed you from this room.";

/** Resolves once the peer is let in, and has the scene if that is wanted. Otherwise the peer leaves, and this says why. */
export function arrival(
  peer: Peer,
  transport: WebRtcTransport,
  options: { waitForScene: boolean; onKnock?(): void },
): Promise<void> {
  const { waitForScene, onKnock } = options;
  return new Promise((resolve, reject) => {
    let hasKnocked = false;
    let waitedMs = 0;
    let aloneMs = 0;
    const timer = setInterval(tick, TICK_MS);
    const listeners = [peer.on("scene", check), peer.on("access", check), transport.onStatus(check)];

    function tick(): void {
      const status = transport.status();
      const isKnocking = peer.access.role === undefined;
      waitedMs = isKnocking ? 0 : waitedMs + TICK_MS;
      // Without the server, an empty room cannot be told from one with people in it.
      aloneMs = status.server === "reachable" && status.links.length === 0 && !isKnocking ? aloneMs + TICK_MS : 0;
      if (waitedMs >= SCENE_MS || aloneMs >= EMPTY_ROOM_MS) settle(whyNoScene(status, peer));
    }

    function check(): void {
      const { server, problem } = transport.status();
      // Whoever will wait for an empty room can also outwait a newer peer.
      if (problem && (waitForScene || problem !== "newer version")) settle(REFUSALS[problem]);
      else if (!waitForScene && server !== "connecting") settle();
      else if (waitForScene && peer.access.isRemoved) settle(REMOVED);
      else if (peer.access.role === undefined) {
        if (!hasKnocked) onKnock?.();
        hasKnocked = true;
      } else if (server !== "connecting" && peer.scene) settle();
    }

    function settle(failure?: string): void {
      clearInterval(timer);
      for (const stopListening of listeners) stopListening();
      if (failure) {
        reject(new Error(failure));
        peer.leave();
      } else resolve();
    }
  });
}

function whyNoScene({ server, links, forwards, hasOlderPeer, hasRival }: TransportStatus, peer: Peer): string {
  const { dropped } = peer.status();
  if (dropped["newer version"]) return REFUSALS["newer version"];
  if (dropped["oversized document message"]) {
    return `This room is too large: the limit is ${limits.roomBytes / 2 ** 20} MB.`;
  }
  if (links.some(({ state }) => isUp(state))) return "Others are waiting here too, but nobody has a scene.";
  if (links.length > 0) {
    const remedy = `${forwards ? "" : "The server does not forward. "}\`joinery doctor\` says what its host can change.`;
    return `Someone is in this room, but no connection to them could be made. ${remedy}`;
  }
  if (hasOlderPeer) return "Those in this room have an older Joinery. They must update it to be joined.";
  if (hasRival) return "Those in this room do not have the host that this link names. Ask them for a new link.";
  if (server !== "reachable") return "The signalling server stopped answering.";
  return "Nobody is here. Check the room code, or add ?scene=gazebo before the # to start the room.";
}
