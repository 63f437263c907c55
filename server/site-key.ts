import { equalBytes } from "@noble/ciphers/utils.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** Guesses are not counted, since a whole school may share an address. So a key must be too long to guess. */
const SHORTEST_KEY = 12;

/** The digests have one length, so the time that this takes says nothing of either text. */
const isSame = (a: string, b: string): boolean => equalBytes(sha256(utf8ToBytes(a)), sha256(utf8ToBytes(b)));

/** Keeps a server for one organisation: it takes the key to be the first in a room. */
export class SiteKey {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key.trim();
    if (this.#key.length < SHORTEST_KEY) throw new Error(`--site-key needs at least ${SHORTEST_KEY} characters.`);
  }

  /** Given to all who are let in, so that they can come back after a restart, though the server stores nothing. */
  ticketFor(topic: string): string {
    return bytesToHex(hmac(sha256, utf8ToBytes(this.#key), utf8ToBytes(`ticket ${topic}`)));
  }

  allows(topic: string, { siteKey = "", ticket = "" }: { siteKey?: string; ticket?: string }): boolean {
    return isSame(siteKey.trim(), this.#key) || isSame(ticket, this.ticketFor(topic));
  }
}
