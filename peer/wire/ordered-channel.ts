import { concatBytes } from "@noble/hashes/utils.js";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../limits.ts";
import type { Channel, Link, Outgoing } from "./channel.ts";
import { readInteger, readList, tryDecode, writeList } from "./fields.ts";

/** Two fit a datagram, and leave some room for motion. */
const FRAGMENT_BYTES = 400;
const FRAGMENT_HEADER_BYTES = 6;
const SECTION_HEADER_BYTES = 16;
/** How far past the first unacknowledged fragment the sender goes. */
const WINDOW = 1_024;
/** Messages that are sent in one go share datagrams. */
const SEND_INTERVAL_MS = 4;
const ACK_INTERVAL_MS = 30;
/** Until the round trip has been measured, and on top of it afterwards. */
const RETRY_MS = 80;
/** Those who have gone are remembered, so that a return repeats nothing. */
const MOST_STREAMS = 4 * limits.peers;
const [FIRST, LAST] = [1, 2];

interface Fragment {
  number: number;
  /** Whether it is its message's first, its last, both or neither. */
  ends: number;
  bytes: Uint8Array;
}

/** Both directions between this peer and one other. It outlasts the link's epochs. */
interface Stream {
  queue: (Fragment & { queuedMs: number; sentMs: number })[];
  queuedBytes: number;
  nextToSend: number;
  nextToRead: number;
  early: Map<number, Fragment>;
  /** The message that is being put together. */
  parts: Uint8Array[] | undefined;
  owesAck: boolean;
  isDraining?: boolean;
}

export interface OrderedChannelOptions {
  now(): number;
  onMessage(from: Link, bytes: Uint8Array): void;
  /** A message that could not be delivered in this time is given up. */
  keepMs?: number;
}

/** Reliable, ordered messages of any size. They travel in datagrams, so they take every route that poses do. */
export class OrderedChannel implements Channel {
  readonly #streams = new Map<string, Stream>();
  /** A stream that is made again starts above any number that it used before. */
  #fragments = 0;

  constructor(private readonly options: OrderedChannelOptions) {}

  /** Everyone who has been met, here or not. */
  get peers(): string[] {
    return [...this.#streams.keys()];
  }

  hasRoom(peer: string, bytes: number): boolean {
    const stream = this.#streamOf(peer);
    this.#expire(stream);
    return stream.queuedBytes + bytes <= limits.messageBacklogBytes;
  }

  /** Returns false, and sends nothing, if too much is waiting already. */
  send(peer: string, message: Uint8Array): boolean {
    if (!this.hasRoom(peer, message.length)) return false;
    const [stream, queuedMs] = [this.#streamOf(peer), this.options.now()];
    for (let at = 0; at === 0 || at < message.length; at += FRAGMENT_BYTES) {
      const ends = (at === 0 ? FIRST : 0) | (at + FRAGMENT_BYTES >= message.length ? LAST : 0);
      const bytes = message.subarray(at, at + FRAGMENT_BYTES);
      stream.queue.push({ number: stream.nextToSend++, ends, bytes, queuedMs, sentMs: Number.NEGATIVE_INFINITY });
      this.#fragments++;
    }
    stream.queuedBytes += message.length;
    return true;
  }

  /** Gives up all that is waiting for the peer. */
  clear(peer: string): void {
    dropWhile(this.#streamOf(peer), () => true);
  }

  open({ id }: Link): void {
    const stream = this.#streamOf(id);
    // The newest go last, so that those longest gone are the first to be forgotten.
    this.#streams.delete(id);
    this.#streams.set(id, stream);
  }

  drain(link: Link): boolean {
    const stream = this.#streamOf(link.id);
    if (!stream.isDraining) for (const fragment of stream.queue) fragment.sentMs = Number.NEGATIVE_INFINITY;
    stream.isDraining = true;
    return stream.queue.slice(0, WINDOW).some(({ sentMs }) => sentMs === Number.NEGATIVE_INFINITY);
  }

  intervalMs(link: Link): number {
    const stream = this.#streamOf(link.id);
    if (stream.queue.length > 0 && this.#due(link, stream).length > 0) return SEND_INTERVAL_MS;
    return stream.owesAck ? ACK_INTERVAL_MS : Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    const stream = this.#streamOf(link.id);
    if ((stream.queue.length === 0 && !stream.owesAck) || mostBytes < SECTION_HEADER_BYTES) return undefined;
    let room = mostBytes - SECTION_HEADER_BYTES;
    const fragments = this.#due(link, stream).filter(({ bytes }) => {
      room -= bytes.length + FRAGMENT_HEADER_BYTES;
      return room >= 0;
    });
    if (fragments.length === 0 && !stream.owesAck) return undefined;
    stream.owesAck = false;
    for (const fragment of fragments) fragment.sentMs = this.options.now();
    const base = stream.queue[0]?.number ?? stream.nextToSend;
    const bytes = encoding.encode((out) => {
      for (const number of [stream.nextToRead, base]) encoding.writeVarUint(out, number);
      writeList(out, fragments, (_, { number, ends, bytes }) => {
        encoding.writeVarUint(out, 4 * (number - base) + ends);
        encoding.writeVarUint8Array(out, bytes);
      });
    });
    return { bytes };
  }

  read(link: Link, bytes: Uint8Array): boolean {
    const section = tryDecode(bytes, readSection);
    // It will come again, by when its sender has a name.
    if (!section || link.name === undefined) return section !== undefined;
    const stream = this.#streamOf(link.id);
    if (section.acknowledged <= stream.nextToSend) dropWhile(stream, ({ number }) => number < section.acknowledged);
    if (section.base > stream.nextToRead) {
      stream.nextToRead = section.base;
      stream.parts = undefined;
      for (const number of stream.early.keys()) if (number < section.base) stream.early.delete(number);
    }
    stream.owesAck ||= section.fragments.length > 0;
    for (const each of section.fragments) if (each.number >= stream.nextToRead) stream.early.set(each.number, each);
    this.#deliver(link, stream);
    return true;
  }

  #deliver(link: Link, stream: Stream): void {
    for (let next = stream.early.get(stream.nextToRead); next; next = stream.early.get(stream.nextToRead)) {
      stream.early.delete(stream.nextToRead++);
      if (next.ends & FIRST) stream.parts = [];
      const { parts } = stream;
      const isTooLong = (parts?.push(next.bytes) ?? 0) > limits.messageBacklogBytes / FRAGMENT_BYTES + 1;
      if (isTooLong || next.ends & LAST) stream.parts = undefined;
      if (parts && next.ends & LAST) this.options.onMessage(link, concatBytes(...parts));
    }
  }

  #due({ roundTripMs }: Link, stream: Stream): Stream["queue"] {
    this.#expire(stream);
    const overdueMs = this.options.now() - 1.25 * roundTripMs - RETRY_MS;
    return stream.queue.slice(0, WINDOW).filter(({ sentMs }) => sentMs <= overdueMs);
  }

  #expire(stream: Stream): void {
    const { now, keepMs = Number.POSITIVE_INFINITY } = this.options;
    dropWhile(stream, ({ queuedMs }) => now() - queuedMs >= keepMs);
  }

  #streamOf(peer: string): Stream {
    const known = this.#streams.get(peer);
    if (known) return known;
    const stream: Stream = {
      queue: [],
      queuedBytes: 0,
      nextToSend: this.#fragments,
      nextToRead: 0,
      early: new Map(),
      parts: undefined,
      owesAck: false,
    };
    const [oldest = peer] = this.#streams.keys();
    if (this.#streams.size >= MOST_STREAMS) this.#streams.delete(oldest);
    this.#streams.set(peer, stream);
    return stream;
  }
}

function dropWhile(stream: Stream, isDone: (fragment: Stream["queue"][number]) => boolean): void {
  const kept = stream.queue.findIndex((fragment) => !isDone(fragment));
  if (kept === 0) return;
  for (const { bytes } of stream.queue.splice(0, kept < 0 ? stream.queue.length : kept))
    stream.queuedBytes -= bytes.length;
}

/** `base` is the first fragment that its sender still has. */
function readSection(input: decoding.Decoder): { acknowledged: number; base: number; fragments: Fragment[] } {
  const [acknowledged, base] = [readInteger(input), readInteger(input)];
  const fragments = readList(input, WINDOW, () => {
    const both = readInteger(input, 4 * WINDOW - 1);
    return { number: base + (both >> 2), ends: both & 3, bytes: decoding.readVarUint8Array(input) };
  });
  return { acknowledged, base, fragments };
}
