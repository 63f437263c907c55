import type { Presence } from "../wire/datagram.ts";
import type { RemotePeer } from "./remote-peer.ts";

/** Four heartbeats: a peer not heard for this long is out of earshot. */
export const HEARING_MS = 1_000;

type Hears = (presence: Presence, peer: string) => boolean;

const hearsDirectly: Hears = (presence, peer) => presence.hears.includes(peer);
export const hearsAtAll: Hears = (presence, peer) =>
  presence.hears.includes(peer) || presence.hearsForwarded.includes(peer);

/**
 * The third peer through which to reach `target`, if that is the best way. In order: a direct link, two direct links,
 * the server, and any two links. The last is for a helper, which has a link only to the page that it runs in.
 */
export function chooseRelay(
  self: string,
  target: RemotePeer,
  known: ReadonlyMap<string, RemotePeer>,
  listenedMs: number,
): RemotePeer | undefined {
  const presenceOf = (peer: RemotePeer): Presence | undefined =>
    !peer.hasLeft && listenedMs - peer.heardMs < HEARING_MS ? peer.presence : undefined;
  const targetPresence = presenceOf(target);
  for (const hears of [hearsDirectly, hearsAtAll]) {
    if (targetPresence && hears(targetPresence, self)) return undefined;
    const helpers = [...known.values()].filter((relay) => {
      const presence = presenceOf(relay);
      if (relay === target || !presence || !hears(presence, self)) return false;
      return targetPresence ? hears(targetPresence, relay.id) : hears(presence, target.id);
    });
    // With no word from the target, a helper's link to it may be one-way, so each gets a turn.
    if (helpers.length > 0)
      return helpers[targetPresence ? 0 : Math.floor(listenedMs / (HEARING_MS / 4)) % helpers.length];
  }
  return undefined;
}
