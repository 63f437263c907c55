import type { Contact } from "./contact.ts";

/** Four heartbeats: a peer not heard for this long is out of earshot. */
export const HEARING_MS = 1_000;

/** The third peer through which to reach `target`, when it does not hear us directly and one can help. */
export function chooseRelay(
  self: string,
  target: Contact,
  contacts: ReadonlyMap<string, Contact>,
  listenedMs: number,
): Contact | undefined {
  const heardBy = (contact: Contact): string[] | undefined =>
    !contact.hasLeft && listenedMs - contact.heardMs < HEARING_MS ? contact.card?.hears : undefined;
  const targetHears = heardBy(target);
  if (targetHears?.includes(self)) return undefined;
  const helpers = [...contacts.values()].filter((relay) => {
    const relayHears = heardBy(relay);
    if (relay === target || !relayHears?.includes(self)) return false;
    return targetHears ? targetHears.includes(relay.id) : relayHears.includes(target.id);
  });
  // With no word from the target, a helper's link to it may be one-way, so each gets a turn.
  return helpers[targetHears ? 0 : Math.floor(listenedMs / (HEARING_MS / 4)) % helpers.length];
}
