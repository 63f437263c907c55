import { fromBase64, toBase64 } from "lib0/buffer";
import { peerIn, withPeer } from "../peer/transport/forwarded-frame.ts";
import type { Bridge } from "./rooms.ts";

/** Where frames for one peer of one room go. */
export interface Address {
  topic: string;
  peer: string;
  /** A secret of the peer's own, without which no other socket can take its id. */
  token: string;
  deliver(frame: Uint8Array): void;
  /** The same peer has come on another socket, so this one is dead, whether or not it has noticed. */
  onReplaced(): void;
  /** Another peer had this id first, on another server. */
  onTaken(): void;
}

// On a peer's channel, in place of a frame, and followed by a token. None is a digit of base64.
/** The peer has a new socket. */
const MOVED = "!";
/** Someone has just taken this id. Whoever had it already, under another token, answers with the next. */
const CLAIMED = "?";
const TAKEN = "#";

const channelOf = (topic: string, peer: string): string => `forwarded:${peer}:${topic}`;

/** R2: takes each frame to its addressee, on this server or another. It reads only the header, and keeps nothing. */
export class Forwarder {
  readonly #addresses = new Map<string, Address>();

  constructor(private readonly bridge?: Bridge) {}

  /** Ends the peer's earlier socket, wherever that is, which frees its place in the room. H1: false if the id is another's. */
  evict(topic: string, peer: string, token: string): boolean {
    const earlier = this.#addresses.get(channelOf(topic, peer));
    if (earlier && earlier.token !== token) return false;
    earlier?.onReplaced();
    this.bridge?.publish(channelOf(topic, peer), MOVED + token);
    return true;
  }

  add(address: Address): void {
    const channel = channelOf(address.topic, address.peer);
    this.#addresses.set(channel, address);
    const { bridge } = this;
    const hear = (text: string): void => {
      const [kind = "", token] = [text[0], text.slice(1)];
      if (![MOVED, CLAIMED, TAKEN].includes(kind)) address.deliver(fromBase64(text));
      else if (kind === CLAIMED && token !== address.token) bridge?.publish(channel, TAKEN + token);
      else if (kind === MOVED && token === address.token) address.onReplaced();
      else if (kind === TAKEN && token === address.token) address.onTaken();
    };
    void bridge?.listen(channel, hear).then(() => bridge.publish(channel, CLAIMED + address.token));
  }

  remove(address: Address): void {
    const channel = channelOf(address.topic, address.peer);
    if (this.#addresses.get(channel) !== address) return;
    this.#addresses.delete(channel);
    this.bridge?.stopListening(channel);
  }

  forward({ topic, peer }: Address, frame: Uint8Array): void {
    const channel = channelOf(topic, peerIn(frame));
    const addressee = this.#addresses.get(channel);
    if (addressee) addressee.deliver(withPeer(frame, peer));
    else this.bridge?.publish(channel, toBase64(withPeer(frame, peer)));
  }
}
