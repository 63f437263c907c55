import { sha256 } from "@noble/hashes/sha2.js";
import { createView, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Datagram, roomIn, SECTION_HEADER_BYTES, type Section } from "./datagram.ts";

/**
 * The link to one other peer, end to end. It is a new object whenever either end starts afresh (R4), so a channel keeps
 * what it knows of a link in a `WeakMap`.
 */
export interface Link {
  /** The other peer's. */
  readonly id: string;
  /** Undefined until it has been heard. */
  readonly name: string | undefined;
  readonly roundTripMs: number;
  /** R5: it is in a large room and has no link of its own. It is sent a datagram only when a channel asks for one. */
  readonly isDistant: boolean;
  /** False for a viewer, and for someone who has yet to hear that a host went back. What they send must change nothing. */
  readonly mayWrite: boolean;
  /** 1 for someone near or sharing an object, and more for those who are sent poses less often. */
  readonly patience: number;
  /** How many metres out a pose may be before another is worth its bytes. It widens as the link's allowance is spent. */
  toleranceAt(nowMs: number): number;
  /** The sender's local clock is this much behind ours. */
  readonly clockOffsetMs: number;
}

export interface Outgoing {
  bytes: Uint8Array;
  /** Called if the datagram is known to have arrived, and to have been the newest when it did. */
  onAck?(): void;
  /** The receiver should answer soon, and not wait for its next heartbeat. */
  wantsAck?: boolean;
}

/** One kind of traffic, which shares datagrams with all the others. On its own it is unreliable and unordered. */
export interface Channel {
  /** How long after the last datagram one should be sent for this channel's sake. Infinite while it has nothing. */
  intervalMs(link: Link): number;
  /** Asked for each datagram, whatever its reason. */
  write(link: Link, mostBytes: number): Outgoing | undefined;
  /** Returns false if the bytes are malformed. `isNewest` is false for a datagram that was overtaken, or came twice. */
  read(link: Link, bytes: Uint8Array, isNewest: boolean): boolean;
  open?(link: Link): void;
  /** This peer is leaving. While this returns true, it is given further datagrams, which go reliably and in order. */
  drain?(link: Link): boolean;
}

/** For bulk that paces itself: each datagram is sent at once, alone, and only to a peer that is linked to this one. */
export interface BareChannel {
  read(from: string, bytes: Uint8Array, isForwarded: boolean): void;
}

export const channelNumber = (name: string): number => createView(sha256(utf8ToBytes(name))).getUint16(0);

/** A peer's channels. Those that were added first have the first claim on a datagram's room. */
export class Channels {
  readonly #shared = new Map<number, Channel>();
  readonly #bare = new Map<number, BareChannel>();

  add(name: string, channel: Channel): void {
    this.#shared.set(this.#freeNumber(name), channel);
  }

  /** Returns its number. */
  addBare(name: string, channel: BareChannel): number {
    const number = this.#freeNumber(name);
    this.#bare.set(number, channel);
    return number;
  }

  open(link: Link): void {
    for (const channel of this.#shared.values()) channel.open?.(link);
  }

  drain(link: Link): boolean {
    return Array.from(this.#shared.values(), (channel) => channel.drain?.(link)).includes(true);
  }

  intervalMs(link: Link): number {
    let shortestMs = Number.POSITIVE_INFINITY;
    for (const channel of this.#shared.values()) shortestMs = Math.min(shortestMs, channel.intervalMs(link));
    return shortestMs;
  }

  /** Adds each channel's section to the datagram, and what to call when it is acknowledged to `onAcks`. */
  fill(link: Link, datagram: Datagram, onAcks: (() => void)[]): void {
    let room = roomIn(datagram) - SECTION_HEADER_BYTES;
    this.#shared.forEach((channel, number) => {
      const outgoing = room > 0 && channel.write(link, room);
      if (!outgoing) return;
      if (outgoing.bytes.length > room)
        throw new RangeError(`a channel wrote more than the ${room} bytes it was given`);
      room -= outgoing.bytes.length + SECTION_HEADER_BYTES;
      datagram.sections.push({ channel: number, bytes: outgoing.bytes });
      datagram.wantsAck ||= Boolean(outgoing.wantsAck);
      if (outgoing.onAck) onAcks.push(outgoing.onAck);
    });
  }

  read(link: Link, { channel, bytes }: Section, isNewest: boolean): boolean {
    return this.#shared.get(channel)?.read(link, bytes, isNewest) ?? true;
  }

  readBare(from: string, { channel, bytes }: Section, isForwarded: boolean): void {
    this.#bare.get(channel)?.read(from, bytes, isForwarded);
  }

  #freeNumber(name: string): number {
    const number = channelNumber(name);
    if (this.#shared.has(number) || this.#bare.has(number))
      throw new Error(`the channel "${name}" has the same number as another: give it a different name`);
    return number;
  }
}
