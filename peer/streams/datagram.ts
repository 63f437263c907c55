import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Body } from "../api.ts";
import { limits } from "../limits.ts";
import { peerIdOf } from "../ownership/repeater.ts";
import { readBody, writeBody } from "./pose-coding.ts";

export const PROTOCOL_VERSION = 1;

/** Who a peer is, and whom it hears. Repeated until acknowledged. */
export interface Card {
  name: string;
  /** Stays the same when a tab reloads, unlike the peer id. */
  person: string;
  presence: "here" | "away" | "invisible";
  /** Peers whose datagrams reach this one directly. */
  hears: string[];
}

export interface Sample {
  body: Body;
  /** On the sender's local clock. */
  atMs: number;
  /** Goes up at each teleport, so that a lost datagram cannot turn a cut into a slide. */
  cuts: number;
  /** The number of the sender's latest take or release. */
  event: number;
}

export interface Timing {
  /** See `ClockLink`. */
  leastLag: number;
  /** The sender's room clock less its local one. */
  roomOffsetMs: number;
}

export interface Datagram {
  origin: string;
  /** Present when a third peer is to pass it on. */
  destination?: string;
  seq: number;
  sentMs: number;
  /** The newest `seq` that the sender has had from the receiver. */
  ack?: number;
  sample?: Sample;
  timing?: Timing;
  card?: Card;
  updates: Uint8Array[];
  goodbye: boolean;
}

const PRESENCES = ["here", "away", "invisible"] as const;
const HAS = { destination: 1, ack: 2, sample: 4, timing: 8, card: 16, updates: 32, goodbye: 64 } as const;

export class DatagramError extends Error {}

const writePeer = (out: encoding.Encoder, peer: string): void => encoding.writeUint32(out, Number.parseInt(peer, 16));
const readPeer = (input: decoding.Decoder): string => peerIdOf(decoding.readUint32(input));

export function encodeDatagram(datagram: Datagram): Uint8Array {
  const { destination, ack, sample, timing, card, updates } = datagram;
  const out = encoding.createEncoder();
  encoding.writeUint8(out, PROTOCOL_VERSION);
  encoding.writeUint8(
    out,
    (destination ? HAS.destination : 0) |
      (ack === undefined ? 0 : HAS.ack) |
      (sample ? HAS.sample : 0) |
      (timing ? HAS.timing : 0) |
      (card ? HAS.card : 0) |
      (updates.length > 0 ? HAS.updates : 0) |
      (datagram.goodbye ? HAS.goodbye : 0),
  );
  writePeer(out, datagram.origin);
  if (destination) writePeer(out, destination);
  encoding.writeVarUint(out, datagram.seq);
  encoding.writeVarUint(out, datagram.sentMs);
  if (ack !== undefined) encoding.writeVarUint(out, ack);
  if (sample) {
    encoding.writeVarUint(out, datagram.sentMs - sample.atMs);
    encoding.writeVarUint(out, sample.event);
    encoding.writeUint8(out, sample.cuts);
    writeBody(out, sample.body);
  }
  if (timing) {
    encoding.writeVarInt(out, Math.round(timing.leastLag));
    encoding.writeVarUint(out, Math.round(timing.roomOffsetMs));
  }
  if (card) {
    encoding.writeVarString(out, card.name);
    encoding.writeVarString(out, card.person);
    encoding.writeUint8(out, PRESENCES.indexOf(card.presence));
    encoding.writeVarUint(out, card.hears.length);
    for (const peer of card.hears) writePeer(out, peer);
  }
  if (updates.length > 0) encoding.writeVarUint(out, updates.length);
  for (const update of updates) encoding.writeVarUint8Array(out, update);
  return encoding.toUint8Array(out);
}

/** Throws a `DatagramError` whose message is the cause, and nothing else, whatever the bytes. */
export function decodeDatagram(bytes: Uint8Array): Datagram {
  if (bytes.length > limits.datagramBytes) throw new DatagramError("oversized datagram");
  if ((bytes[0] ?? 0) > PROTOCOL_VERSION) throw new DatagramError("newer version");
  try {
    // A copy, because lib0 reads past the end of a view into whatever shares its buffer.
    const input = decoding.createDecoder(new Uint8Array(bytes));
    const datagram = readDatagram(input);
    if (input.pos === bytes.length) return datagram;
  } catch {
    // Refused below, like one with bytes left over.
  }
  throw new DatagramError("malformed datagram");
}

function insist<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new RangeError("a field is out of range");
  return value;
}

function readWhole(input: decoding.Decoder): number {
  const value = decoding.readVarUint(input);
  return insist(value <= 2 ** 47 && value);
}

function readList<T>(input: decoding.Decoder, most: number, read: (input: decoding.Decoder) => T): T[] {
  const length = readWhole(input);
  return Array.from({ length: insist(length <= most && length) }, () => read(input));
}

function readText(input: decoding.Decoder, most: number): string {
  const text = decoding.readVarString(input);
  return insist([...text].length <= most && text);
}

function readDatagram(input: decoding.Decoder): Datagram {
  insist(decoding.readUint8(input) === PROTOCOL_VERSION);
  const flags = decoding.readUint8(input);
  const origin = readPeer(input);
  const destination = flags & HAS.destination ? readPeer(input) : undefined;
  const seq = readWhole(input);
  const sentMs = readWhole(input);
  return {
    origin,
    destination,
    seq,
    sentMs,
    ack: flags & HAS.ack ? readWhole(input) : undefined,
    sample:
      flags & HAS.sample
        ? {
            atMs: sentMs - readWhole(input),
            event: readWhole(input),
            cuts: decoding.readUint8(input),
            body: readBody(input),
          }
        : undefined,
    timing: flags & HAS.timing ? readTiming(input) : undefined,
    card: flags & HAS.card ? readCard(input) : undefined,
    updates: flags & HAS.updates ? readList(input, limits.datagramBytes, decoding.readVarUint8Array) : [],
    goodbye: Boolean(flags & HAS.goodbye),
  };
}

function readTiming(input: decoding.Decoder): Timing {
  const leastLag = decoding.readVarInt(input);
  return { leastLag: insist(Math.abs(leastLag) <= 2 ** 47 && leastLag), roomOffsetMs: readWhole(input) };
}

const readCard = (input: decoding.Decoder): Card => ({
  name: readText(input, limits.nameLength),
  person: readText(input, limits.idLength),
  presence: insist(PRESENCES[decoding.readUint8(input)]),
  hears: readList(input, limits.peers, readPeer),
});
