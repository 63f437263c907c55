import type * as Y from "yjs";
import { Contacts, idOfSession } from "./contacts.ts";
import { CURVE, type Curve, HASH, KeyPair, keyPairOf } from "./keys.ts";
import { MOST_LIMITED_FIRST } from "./policy.ts";
import { foundingIn, PolicyStore } from "./policy-store.ts";
import { roomHashOf } from "./stored-state.ts";

export interface IdentityOptions {
  code?: string;
  /** The person's secret key. Of several, the one with the most rights in the room is used. By default it is a new one. */
  key?: string | string[];
  hostKey?: string;
  /** Unless the room is known to have a host already. */
  startsAsHost?: boolean;
  curve?: Curve;
}

/** Who a peer is, and whose room it takes itself to be in. */
export interface Identity {
  self: string;
  contacts: Contacts;
  /** A hash of the room's code. */
  room: string;
  curve: Curve;
  /** Undefined while the room has no host. */
  store: PolicyStore | undefined;
}

/** Throws if a key is malformed. */
export function identityIn(doc: Y.Doc, newSecret: () => Uint8Array, options: IdentityOptions): Identity {
  const { code = "", key = [], hostKey: invited, startsAsHost, curve = CURVE } = options;
  if (invited !== undefined && !(typeof invited === "string" && HASH.test(invited)))
    throw new RangeError("a hostKey is 32 hexadecimal digits, as `access.hostKey` gives them");
  const keys = [key].flat().map(keyPairOf);
  const [latest = new KeyPair(newSecret())] = keys;
  const stored = foundingIn(doc)?.hostKey;
  // An invitation corrects a host who was only trusted, but no link can take someone's own room from them.
  const isOwn = keys.some(({ fingerprint }) => fingerprint === stored);
  const hostKey = (isOwn ? stored : (invited ?? stored)) ?? (startsAsHost ? latest.fingerprint : undefined);
  const room = roomHashOf(code);
  const store = hostKey === undefined ? undefined : new PolicyStore(doc, { hostKey, room }, curve);

  const rankOf = ({ fingerprint }: KeyPair): number =>
    MOST_LIMITED_FIRST.indexOf(store?.policy.standingOf(fingerprint) ?? "removed");
  const person = keys.reduce((best, each) => (rankOf(each) > rankOf(best) ? each : best), latest);
  let session: KeyPair;
  do session = new KeyPair(newSecret());
  while (doc.store.clients.has(Number.parseInt(idOfSession(session.publicKey), 16)));
  const contacts = new Contacts(person, session, curve);
  return { self: contacts.self, contacts, room, curve, store };
}
