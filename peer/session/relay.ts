import type { Card } from "../wire/datagram.ts";
import type { Contact } from "./remote-peer.ts";

/** Four heartbeats: a peer not heard for this long is out of earshot. */
export const HEARING_MS = 1_000;

type Hears = (card: Card, peer: string) => boolean;

const hearsDirectly: Hears = (card, peer) => card.hears.includes(peer);
export const hearsAtAll: Hears = (card, peer) => card.hears.includes(peer) || card.hearsForwarded.includes(peer);

/**
 * The third peer through which to reach `target`, if that is the best way. In order: a direct link, two direct links,
 * the server, and any two links. The last is for a helper, which has a link only to the page that it runs in.
 */
export function chooseRelay(
  self: string,
  target: Contact,
  contacts: ReadonlyMap<string, Contact>,
  listenedMs: number,
): Contact | undefined {
  const cardOf = (contact: Contact): Card | undefined =>
    !contact.hasLeft && listenedMs - contact.heardMs < HEARING_MS ? contact.card : undefined;
  const targetCard = cardOf(target);
  for (const hears of [hearsDirectly, hearsAtAll]) {
    if (targetCard && hears(targetCard, self)) return undefined;
    const helpers = [...contacts.values()].filter((relay) => {
      const card = cardOf(relay);
      if (relay === target || !card || !hears(card, self)) return false;
      return targetCard ? hears(targetCard, relay.id) : hears(card, target.id);
    });
    // With no word from the target, a helper's link to it may be one-way, so each gets a turn.
    if (helpers.length > 0) return helpers[targetCard ? 0 : Math.floor(listenedMs / (HEARING_MS / 4)) % helpers.length];
  }
  return undefined;
}
