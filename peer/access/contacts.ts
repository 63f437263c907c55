import { equalBytes } from "@noble/ciphers/utils.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { limits } from "../limits.ts";
import { peerIdOf } from "../peer-id.ts";
import { RELAY_TAG_BYTES } from "../wire/datagram.ts";
import { type Curve, hashOf, isSigned, type KeyPair, publicKeySchema } from "./keys.ts";

/** A helper runs inside another peer's page, and has one of the ids that follow that peer's. */
const HELPER_IDS = 4_096;

const certificateSchema = v.strictTuple([publicKeySchema, publicKeySchema, v.string()]);
const statementOf = (sessionKey: string): string => `joinery session ${sessionKey}`;

export const idOfSession = (sessionKey: string): string => hashOf(sessionKey).slice(0, 8);
const numberOf = (id: string): number => Number.parseInt(id, 16);
const isHelperOf = (id: string, sponsor: string): boolean => (numberOf(id) - numberOf(sponsor) - 1) >>> 0 < HELPER_IDS;

interface Contact {
  certificate: string;
  /** The person's fingerprint. */
  key: string;
  sessionKey: string;
  /** For what goes through the server, and through a third peer. They are worked out when first needed. */
  secrets?: { server: Uint8Array; relay: Uint8Array };
}

/**
 * H1: whose each peer id is. A peer makes a key pair for its session, and its id is a hash of that. Its certificate is
 * the person's signature on the session's key, and only the session's secret gives the keys that its links use.
 */
export class Contacts {
  readonly self: string;
  readonly certificate: string;
  readonly #all = new Map<string, Contact>();
  #helpers = 0;

  constructor(
    readonly person: KeyPair,
    private readonly session: KeyPair,
    private readonly curve: Curve,
  ) {
    this.self = idOfSession(session.publicKey);
    this.certificate = [person.publicKey, session.publicKey, person.sign(statementOf(session.publicKey))].join(" ");
  }

  nextHelperId(): string {
    return peerIdOf((numberOf(this.self) + ++this.#helpers) >>> 0);
  }

  /** False if the certificate is not that peer's. An id stays with the first that proves it. */
  add(id: string, certificate: string, isInUse: (id: string) => boolean): boolean {
    const known = this.certificateOf(id);
    if (known !== undefined) return known === certificate;
    const parts = certificate.split(" ");
    if (!v.is(certificateSchema, parts)) return false;
    const [publicKey, sessionKey, signature] = parts;
    if (idOfSession(sessionKey) !== id || !isSigned(this.curve, statementOf(sessionKey), signature, publicKey))
      return false;
    const spare = this.#all.size >= limits.knownPeers && [...this.#all.keys()].find((other) => !isInUse(other));
    if (spare) this.#all.delete(spare);
    this.#all.set(id, { certificate, sessionKey, key: hashOf(publicKey) });
    return true;
  }

  certificateOf(id: string): string | undefined {
    return id === this.self ? this.certificate : this.#all.get(id)?.certificate;
  }

  /** The peer itself, or the one that it is a helper of. Undefined for a stranger. */
  sponsorOf(id: string): string | undefined {
    if (id === this.self || this.#all.has(id)) return id;
    return [this.self, ...this.#all.keys()].find((sponsor) => isHelperOf(id, sponsor));
  }

  keyOf(id: string): string | undefined {
    const sponsor = this.sponsorOf(id);
    return sponsor === this.self ? this.person.fingerprint : this.#all.get(sponsor ?? "")?.key;
  }

  idsOf(key: string): string[] {
    return [...this.#all].flatMap(([id, contact]) => (contact.key === key ? [id] : []));
  }

  /** What only this peer and that one know. */
  secretsWith(id: string): Contact["secrets"] {
    const contact = this.#all.get(id);
    if (!contact || contact.secrets) return contact?.secrets;
    try {
      const shared = this.curve.getSharedSecret(this.session.secret, hexToBytes(contact.sessionKey));
      const derive = (purpose: string): Uint8Array => hmac(sha256, shared, utf8ToBytes(purpose));
      contact.secrets = { server: derive("server"), relay: derive("relay") };
    } catch {
      // Its session's key is no point on the curve, so it has no secret either.
      this.#all.delete(id);
    }
    return contact.secrets;
  }

  /** Fills in the end of a datagram that a third peer will pass on. */
  tag(destination: string, datagram: Uint8Array): void {
    const tag = this.#tagOf(destination, datagram);
    if (tag) datagram.set(tag, datagram.length - RELAY_TAG_BYTES);
  }

  /** Whether a datagram that `relay` passed on was made by `origin`. A page answers for its helpers. */
  isFrom(origin: string, relay: string, datagram: Uint8Array): boolean {
    const tag = this.#tagOf(origin, datagram);
    return tag
      ? equalBytes(tag, datagram.subarray(-RELAY_TAG_BYTES))
      : this.sponsorOf(origin) === (this.sponsorOf(relay) ?? relay);
  }

  #tagOf(other: string, datagram: Uint8Array): Uint8Array | undefined {
    const secret = this.secretsWith(other)?.relay;
    return secret && hmac(sha256, secret, datagram.subarray(0, -RELAY_TAG_BYTES)).subarray(0, RELAY_TAG_BYTES);
  }
}
