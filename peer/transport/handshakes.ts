import { randomBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "lib0/buffer";
import { limits } from "../limits.ts";
import { FORGET_MS } from "./neighbour.ts";
import type { Gatekeeper } from "./port.ts";
import type { RoomKeys } from "./room-keys.ts";
import { ANNOUNCE_MS, type SignallingClient } from "./signalling.ts";
import {
  type Announcement,
  type PrivateMessage,
  type SignallingMessage,
  type SignalMessage,
  sealMessage,
  unsealMessage,
} from "./signalling-frames.ts";

/** Between two questions of one kind to one peer. */
const ASK_MS = 1_000;
const UNASKED_SENDERS = 2;
const NEVER = Number.NEGATIVE_INFINITY;

/** Another peer on the server, whether or not it is let in. */
interface Contact {
  server: SignallingClient;
  heardMs: number;
  hailedMs: number;
  /** As it last announced them. Undefined until it has. */
  claims?: Pick<Announcement, "host" | "policy">;
  /** What it seals its broadcasts with, and the last such key of this peer's that it was given. */
  broadcastKey?: Uint8Array;
  wasGiven?: Uint8Array;
}

interface HandshakesOptions {
  id: string;
  keys: RoomKeys;
  gatekeeper: Gatekeeper;
  now(): number;
  isNeighbour(peer: string): boolean;
  /** The fields that the mesh adds. */
  announcement(): Pick<Announcement, "voice" | "bounded">;
  dropped(cause: string): void;
}

/**
 * H1, H3: all that comes before a link. Two peers show their certificates, bring each other up to date with the hosts'
 * decisions, and link only if those let both in. Whoever is not let in knocks.
 */
export class Handshakes {
  readonly #contacts = new Map<string, Contact>();
  /** In a room with hosts. It changes whenever someone who has it is shut out. */
  #broadcastKey = randomBytes(32);
  /** By the digest of the decisions that were asked for. */
  readonly #askedMs = new Map<string | undefined, number>();
  #knockedMs = NEVER;

  constructor(private readonly options: HandshakesOptions) {}

  /** Whether someone who has just been heard has decisions that have yet to be compared with this peer's. */
  get isComparing(): boolean {
    const { hostKey, policyDigest } = this.options.gatekeeper;
    return this.#recent.some(([, { claims }]) => claims && claims.host === hostKey && claims.policy !== policyDigest);
  }

  /** Whether someone who has just been heard takes the room to have another host, or none. */
  get hasRival(): boolean {
    return this.#recent.some(([, { claims }]) => claims && claims.host !== this.options.gatekeeper.hostKey);
  }

  announcement(details: Pick<Announcement, "to" | "returned" | "asks"> = {}, introduces = details.asks): Announcement {
    const { id, gatekeeper, announcement } = this.options;
    const { voice, bounded } = announcement();
    return {
      ...{ type: "announce", from: id, voice, host: gatekeeper.hostKey, policy: gatekeeper.policyDigest },
      ...{ to: details.to, returned: details.returned || undefined, asks: details.asks || undefined },
      ...(introduces && { certificate: gatekeeper.certificate, bounded }),
    };
  }

  /** Whether a link may be made to that peer now. If more must be known first, it is asked. */
  welcomes(peer: string, server: SignallingClient): boolean {
    const { gatekeeper } = this.options;
    const { claims } = this.#contactOf(peer, server);
    const isKnown = claims && gatekeeper.knows(peer);
    if (isKnown && claims.host !== gatekeeper.hostKey) return false;
    if (isKnown && claims.policy === gatekeeper.policyDigest) return gatekeeper.admits(peer);
    this.hail(peer, server);
    return false;
  }

  /** Asks a peer who it is, and what it seals its broadcasts with. */
  hail(peer: string, server: SignallingClient): void {
    const contact = this.#contactOf(peer, server);
    if (this.options.now() - contact.hailedMs < ASK_MS) return;
    contact.hailedMs = this.options.now();
    server.publish(this.announcement({ to: peer, asks: true }));
  }

  /** Returns whether it is from a peer whose certificate is known. */
  takeAnnouncement({ from, certificate, host, policy, asks }: Announcement, server: SignallingClient): boolean {
    const { gatekeeper, now } = this.options;
    if (certificate !== undefined && !gatekeeper.identify(from, certificate)) return false;
    const contact = this.#contactOf(from, server);
    if (!gatekeeper.knows(from)) {
      this.hail(from, server);
      return false;
    }
    contact.claims = { host, policy };
    if (certificate !== undefined) contact.hailedMs = now();
    if (host) gatekeeper.hearHost(host);
    if (asks) {
      contact.wasGiven = undefined;
      server.publish(this.announcement({ to: from }, true));
      const mayLack = policy !== gatekeeper.policyDigest;
      if (mayLack && (host ?? gatekeeper.hostKey) === gatekeeper.hostKey && this.#isFirstInLine)
        this.#sendDecisions(from, []);
    }
    this.#compare(from, contact);
    if (certificate !== undefined) this.#knockAt(from, contact);
    return true;
  }

  /** Returns a signal, which is for the mesh. */
  take(message: Extract<SignallingMessage, { type: "sealed" }>, server: SignallingClient): SignalMessage | undefined {
    const { gatekeeper, dropped } = this.options;
    const { from } = message;
    const secret = gatekeeper.secretWith(from);
    if (!secret) return void this.hail(from, server);
    const inner = unsealMessage(message, secret);
    if (!inner) return void dropped("false identity");
    const contact = this.#contactOf(from, server);
    if (inner.type === "signal") return inner;
    if (inner.type === "knock") gatekeeper.hearKnock(from, inner.name);
    else if (inner.type === "key") contact.broadcastKey = fromBase64(inner.key);
    else if (inner.type === "decisions") gatekeeper.hearDecisions(inner.texts);
    else {
      this.#sendDecisions(from, inner.heads);
      contact.claims = { host: contact.claims?.host, policy: inner.policy };
      this.#compare(from, contact);
    }
    return undefined;
  }

  /** Only that peer can read it, and only this one could have sent it. */
  send(to: string, message: PrivateMessage, server = this.#contacts.get(to)?.server): void {
    const { id, gatekeeper } = this.options;
    const secret = gatekeeper.secretWith(to);
    if (secret) server?.publish(sealMessage(message, id, to, secret));
  }

  /** What frames to or from that peer are sealed with, if that is known. A room with no host shuts nobody out. */
  frameKey(peer: string, isBroadcast: boolean): Uint8Array | undefined {
    const { id, keys, gatekeeper } = this.options;
    if (!isBroadcast) return gatekeeper.secretWith(peer);
    if (!gatekeeper.hostKey) return keys.broadcastKey;
    return peer === id ? this.#broadcastKey : this.#contacts.get(peer)?.broadcastKey;
  }

  /** Before a broadcast. */
  shareBroadcastKey(): void {
    if (!this.options.gatekeeper.hostKey) return;
    for (const [peer, contact] of this.#contacts) {
      if (contact.wasGiven === this.#broadcastKey || !this.options.isNeighbour(peer)) continue;
      contact.wasGiven = this.#broadcastKey;
      this.send(peer, { type: "key", key: toBase64(this.#broadcastKey) });
    }
  }

  /** Whether that peer takes the room to have the same host, or has not said. */
  sharesHost(peer: string): boolean {
    const claims = this.#contacts.get(peer)?.claims;
    return !claims || claims.host === this.options.gatekeeper.hostKey;
  }

  /** After the policy has changed. Those with no link are told, and are returned, since they may now be welcome. */
  review(): [peer: string, server: SignallingClient][] {
    const { gatekeeper, isNeighbour } = this.options;
    for (const [peer, contact] of this.#contacts) if (!gatekeeper.admits(peer)) this.#shutOut(contact);
    const outside = this.#recent.filter(([peer]) => !isNeighbour(peer) && gatekeeper.knows(peer));
    for (const [peer, contact] of outside) {
      contact.hailedMs = this.options.now();
      contact.server.publish(this.announcement({ to: peer }, true));
    }
    this.#knockedMs = NEVER;
    return outside.map(([peer, { server }]) => [peer, server]);
  }

  heard(peer: string, server: SignallingClient): void {
    this.#contactOf(peer, server);
  }

  left(peer: string): void {
    const contact = this.#contacts.get(peer);
    if (contact) contact.heardMs = NEVER;
    this.options.gatekeeper.hearKnock(peer, undefined);
  }

  tick(): void {
    const nowMs = this.options.now();
    for (const [policy, askedMs] of this.#askedMs) if (nowMs - askedMs >= ASK_MS) this.#askedMs.delete(policy);
    if (nowMs - this.#knockedMs < ANNOUNCE_MS) return;
    this.#knockedMs = nowMs;
    for (const [peer, contact] of this.#contacts) if (contact.heardMs !== NEVER) this.#knockAt(peer, contact);
  }

  get #recent(): [string, Contact][] {
    const sinceMs = this.options.now() - FORGET_MS;
    return [...this.#contacts].filter(([, { heardMs }]) => heardMs > sinceMs);
  }

  /** A newcomer is sent the decisions unasked, which saves a round trip, but not by everyone. */
  get #isFirstInLine(): boolean {
    const { id, isNeighbour } = this.options;
    return [...this.#contacts.keys()].filter((peer) => peer < id && isNeighbour(peer)).length < UNASKED_SENDERS;
  }

  #sendDecisions(to: string, heads: string[]): void {
    for (const texts of inBatches(this.options.gatekeeper.decisionsAfter(heads)))
      this.send(to, { type: "decisions", texts });
  }

  /** Of all who have the same decisions, one is asked at a time. */
  #compare(peer: string, { claims }: Contact): void {
    const { hostKey, policyDigest, heads } = this.options.gatekeeper;
    const { host, policy } = claims ?? {};
    if (!policy || host !== hostKey || policy === policyDigest || this.#askedMs.has(policy)) return;
    this.#askedMs.set(policy, this.options.now());
    this.send(peer, { type: "ask", heads, policy: policyDigest });
  }

  #knockAt(peer: string, { server }: Contact): void {
    const { gatekeeper } = this.options;
    const name = gatekeeper.knock;
    if (name !== undefined && gatekeeper.isHost(peer)) this.send(peer, { type: "knock", name }, server);
  }

  #shutOut({ wasGiven }: Contact): void {
    if (wasGiven === this.#broadcastKey) this.#broadcastKey = randomBytes(32);
  }

  #contactOf(peer: string, server: SignallingClient): Contact {
    const heardMs = this.options.now();
    const known = this.#contacts.get(peer);
    if (known) return Object.assign(known, { server, heardMs });
    const spare =
      this.#contacts.size >= limits.knownPeers && [...this.#contacts].find(([id]) => !this.options.isNeighbour(id));
    if (spare) {
      this.#contacts.delete(spare[0]);
      this.#shutOut(spare[1]);
    }
    const contact = { server, heardMs, hailedMs: NEVER };
    this.#contacts.set(peer, contact);
    return contact;
  }
}

function inBatches(texts: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const text of texts) {
    if (text.length > room) {
      batches.push([]);
      room = limits.decisionBytes;
    }
    batches.at(-1)?.push(text);
    room -= text.length;
  }
  return batches;
}
