import { fromBase64, toBase64 } from "lib0/buffer";
import { limits } from "../peer/limits.ts";
import { batchOf, withPeer } from "../peer/transport/forwarded-frame.ts";
import type { Address } from "./forwarder.ts";
import type { Bridge } from "./rooms.ts";

/** A write to a socket costs far more than its bytes do, so each gets a room's frames together, this often. */
const BATCH_MS = 100;
/** Peers take no message that is larger than a signal. */
const MOST_BATCH_BYTES = limits.signalBytes / 2;

interface Audience {
  addresses: Set<Address>;
  waiting: Uint8Array[];
  sentMs: number;
}

const channelOf = (topic: string): string => `broadcast:${topic}`;

/** R5: takes each broadcast to everyone in its room, on this server and on others. */
export class Broadcaster {
  readonly #audiences = new Map<string, Audience>();

  constructor(
    private readonly now: () => number,
    private readonly bridge?: Bridge,
  ) {}

  add(address: Address): void {
    const { topic } = address;
    const audience = this.#audiences.get(topic) ?? { addresses: new Set(), waiting: [], sentMs: this.now() };
    this.#audiences.set(topic, audience);
    if (audience.addresses.add(address).size > 1) return;
    void this.bridge?.listen(channelOf(topic), (text) => this.#queue(topic, fromBase64(text)));
  }

  remove(address: Address): void {
    const audience = this.#audiences.get(address.topic);
    if (!audience?.addresses.delete(address) || audience.addresses.size > 0) return;
    this.#audiences.delete(address.topic);
    this.bridge?.stopListening(channelOf(address.topic));
  }

  broadcast({ topic, peer }: Address, frame: Uint8Array): void {
    const stamped = withPeer(frame, peer);
    this.bridge?.publish(channelOf(topic), toBase64(stamped));
    this.#queue(topic, stamped);
  }

  /** A room that broadcasts is never quiet for long, so its own frames do for a timer, with each socket's tick. */
  flushIfDue(topic: string): void {
    const audience = this.#audiences.get(topic);
    if (!audience?.waiting.length || this.now() - audience.sentMs < BATCH_MS) return;
    audience.sentMs = this.now();
    const batch = batchOf(audience.waiting.splice(0));
    for (const address of audience.addresses) address.deliver(batch);
  }

  #queue(topic: string, frame: Uint8Array): void {
    const audience = this.#audiences.get(topic);
    if (!audience) return;
    if (audience.waiting.reduce((sum, { length }) => sum + length, frame.length) > MOST_BATCH_BYTES) {
      audience.sentMs = Number.NEGATIVE_INFINITY;
      this.flushIfDue(topic);
    }
    audience.waiting.push(frame);
    this.flushIfDue(topic);
  }
}
