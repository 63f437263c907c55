import { fromBase64, toBase64 } from "lib0/buffer";
import { peerIn, withPeer } from "../peer/transport/forwarded-frame.ts";
import type { Bridge } from "./rooms.ts";

/** Where frames for one peer of one room go. */
export interface Address {
  topic: string;
  peer: string;
  deliver(frame: Uint8Array): void;
  /** The same peer has come on another socket, so this one is dead, whether or not it has noticed. */
  onReplaced(): void;
}

/** On a peer's channel, in place of a frame: it has a new socket. */
const MOVED = "";

const channelOf = (topic: string, peer: string): string => `forwarded:${peer}:${topic}`;

/** R2: takes each frame to its addressee, on this server or another. It reads only the header, and keeps nothing. */
export class Forwarder {
  readonly #addresses = new Map<string, Address>();

  constructor(private readonly bridge?: Bridge) {}

  /** Ends the peer's earlier socket, wherever that is, which frees its place in the room. */
  evict(topic: string, peer: string): void {
    this.#addresses.get(channelOf(topic, peer))?.onReplaced();
    this.bridge?.publish(channelOf(topic, peer), MOVED);
  }

  add(address: Address): void {
    const channel = channelOf(address.topic, address.peer);
    this.#addresses.set(channel, address);
    void this.bridge?.listen(channel, (text) =>
      text === MOVED ? address.onReplaced() : address.deliver(fromBase64(text)),
    );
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
