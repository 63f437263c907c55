import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { PeerTable } from "../session/peer-table.ts";
import type { BareChannel } from "../wire/channel.ts";
import type { Contacts } from "./contacts.ts";

const ASK_MS = 250;
const ID_LENGTH = 8;

interface IntroductionsOptions {
  contacts: Pick<Contacts, "sponsorOf" | "certificateOf">;
  peers: Pick<PeerTable, "known" | "listenedMs" | "isLinked" | "isHeard">;
  send(to: string, bytes: Uint8Array): void;
  identify(peer: string, certificate: string): void;
}

/** Two who can reach each other only through a third get each other's certificates from it. A question is an id alone. */
export class Introductions implements BareChannel {
  readonly #decoder = new TextDecoder();
  #askedMs = 0;

  constructor(private readonly options: IntroductionsOptions) {}

  frame(): void {
    const { contacts, peers, send } = this.options;
    if (peers.listenedMs - this.#askedMs < ASK_MS) return;
    this.#askedMs = peers.listenedMs;
    for (const peer of peers.known.values()) {
      if (!peer.presence || peer.isDistant || !peers.isLinked(peer.id) || !peers.isHeard(peer)) continue;
      for (const heard of [peer.presence.hears, peer.presence.hearsForwarded])
        for (const id of heard) if (!peers.known.has(id) && !contacts.sponsorOf(id)) send(peer.id, utf8ToBytes(id));
    }
  }

  read(from: string, bytes: Uint8Array): void {
    const { contacts, send, identify } = this.options;
    const text = this.#decoder.decode(bytes);
    const [id, answer] = [text.slice(0, ID_LENGTH), text.slice(ID_LENGTH)];
    const certificate = contacts.certificateOf(id);
    if (answer) identify(id, answer);
    else if (certificate) send(from, utf8ToBytes(id + certificate));
  }
}
