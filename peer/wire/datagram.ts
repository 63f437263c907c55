import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../limits.ts";
import { peerIdOf } from "../peer-id.ts";
import type { LinkQuality } from "../pose/pacer.ts";
import { insist, readInteger, readList, readText, writeList } from "./fields.ts";

export const PROTOCOL_VERSION = 2;
/** In place of the version, which is never 0: the datagram is one channel's, and has nothing else in it. */
const BARE = 0;
const BARE_HEADER_BYTES = 3;
/** At the end of a datagram that a third peer passes on, to show whose it is. It is encoded as zeros. */
export const RELAY_TAG_BYTES = 8;
/** The version, the flags, a relay's ids and tag, the epochs, a report and the lists' lengths, all at their longest. */
const MOST_HEADER_BYTES = 64;
/** A section's channel and length. */
export const SECTION_HEADER_BYTES = 4;

/** Who a peer is, and whom it hears. */
export interface Presence {
  name: string;
  /** Stays the same when a tab reloads, unlike the peer id. */
  person: string;
  state: "here" | "away" | "invisible";
  /** R5: it has links to only some of the room. */
  isBounded: boolean;
  /** Within this many metres it wants everyone at the full rate. */
  focus: number;
  /** Peers whose datagrams reach this one directly. */
  hears: string[];
  /** Those whose datagrams reach it only through the server. */
  hearsForwarded: string[];
}

/** R4: the number that each end gave the link when it last started afresh. `theirs` is 0 until it is known. */
export interface Epochs {
  own: number;
  theirs: number;
}

/** What the sender has measured of the receiver's datagrams, and its room clock. */
export interface LinkReport extends LinkQuality {
  /** See `ClockLink`. */
  leastLag: number;
  /** The sender's room clock less its local one. */
  roomOffsetMs: number;
}

/** What one channel has put in a datagram. A peer skips those of channels that it does not have. */
export interface Section {
  channel: number;
  bytes: Uint8Array;
}

export interface Datagram {
  /** Present when a third peer passes it on. Otherwise the link says who it is from. */
  relay?: { origin: string; destination: string };
  /** With each frame that has no base. One that has is of the same epochs as its base. */
  epochs?: Epochs;
  report?: LinkReport;
  presence?: Presence;
  updates: Uint8Array[];
  sections: Section[];
  /** It holds something that will be repeated until it is acknowledged. */
  wantsAck: boolean;
  goodbye: boolean;
  /** See `Frame`. Only the destination, which has its base, can read it. */
  frame: Uint8Array;
}

const STATES = ["here", "away", "invisible"] as const;
const HAS = { relay: 1, report: 2, presence: 4, sections: 8, updates: 16, wantsAck: 32, epochs: 64, goodbye: 128 };

export class DatagramError extends Error {}

export const writePeer = (out: encoding.Encoder, peer: string): void =>
  encoding.writeUint32(out, Number.parseInt(peer, 16));
export const readPeer = (input: decoding.Decoder): string => peerIdOf(decoding.readUint32(input));

/** A new encoder's buffer costs more than all that is written in it. */
const scratch = encoding.createEncoder();

export function encodeDatagram(datagram: Datagram): Uint8Array {
  const { relay, epochs, report, presence, updates, sections, wantsAck, goodbye, frame } = datagram;
  const flags =
    (relay ? HAS.relay : 0) |
    (epochs ? HAS.epochs : 0) |
    (report ? HAS.report : 0) |
    (presence ? HAS.presence : 0) |
    (sections.length > 0 ? HAS.sections : 0) |
    (updates.length > 0 ? HAS.updates : 0);
  const out = scratch;
  out.bufs.length = 0;
  out.cpos = 0;
  encoding.writeUint8(out, PROTOCOL_VERSION);
  encoding.writeVarUint(out, flags | (wantsAck ? HAS.wantsAck : 0) | (goodbye ? HAS.goodbye : 0));
  if (relay) for (const peer of [relay.origin, relay.destination]) writePeer(out, peer);
  if (epochs) for (const epoch of [epochs.own, epochs.theirs]) encoding.writeVarUint(out, epoch);
  if (report) writeReport(out, report);
  if (presence) writePresence(out, presence);
  if (sections.length > 0) writeList(out, sections, writeSection);
  if (updates.length > 0) writeList(out, updates, encoding.writeVarUint8Array);
  // A view of so small an array, which `writeUint8Array` would make, costs more than its bytes.
  for (let at = 0; at < frame.length; at++) encoding.writeUint8(out, frame[at] ?? 0);
  if (relay) encoding.writeUint8Array(out, new Uint8Array(RELAY_TAG_BYTES));
  return encoding.toUint8Array(out);
}

/** How many bytes of sections can be added for certain. */
export function roomIn({ presence, updates, frame }: Datagram): number {
  const presenceBytes = presence ? encoding.encode((out) => writePresence(out, presence)).length : 0;
  const updateBytes = updates.reduce((sum, { length }) => sum + length + 2, 0);
  return limits.datagramBytes - MOST_HEADER_BYTES - presenceBytes - updateBytes - frame.length;
}

export function encodeBare({ channel, bytes }: Section): Uint8Array {
  const out = new Uint8Array(BARE_HEADER_BYTES + bytes.length);
  out.set([BARE, channel & 0xff, channel >> 8]);
  out.set(bytes, BARE_HEADER_BYTES);
  return out;
}

/** Undefined for any other datagram. */
export function decodeBare(bytes: Uint8Array): Section | undefined {
  if (bytes[0] !== BARE || bytes.length < BARE_HEADER_BYTES || bytes.length > limits.datagramBytes) return undefined;
  return { channel: (bytes[1] ?? 0) | ((bytes[2] ?? 0) << 8), bytes: bytes.subarray(BARE_HEADER_BYTES) };
}

/** Throws a `DatagramError` whose message is the cause, and nothing else, whatever the bytes. */
export function decodeDatagram(bytes: Uint8Array): Datagram {
  if (bytes.length > limits.datagramBytes) throw new DatagramError("oversized datagram");
  if ((bytes[0] ?? 0) > PROTOCOL_VERSION) throw new DatagramError("newer version");
  try {
    // lib0 reads past the end of a view, into whatever shares its buffer.
    return readDatagram(decoding.createDecoder(new Uint8Array(bytes)));
  } catch {
    throw new DatagramError("malformed datagram");
  }
}

function readDatagram(input: decoding.Decoder): Datagram {
  insist(decoding.readUint8(input) === PROTOCOL_VERSION);
  const flags = readInteger(input, 2 * HAS.goodbye - 1);
  const end = input.arr.length - (flags & HAS.relay ? RELAY_TAG_BYTES : 0);
  return {
    relay: flags & HAS.relay ? { origin: readPeer(input), destination: readPeer(input) } : undefined,
    epochs: flags & HAS.epochs ? { own: readInteger(input), theirs: readInteger(input) } : undefined,
    report: flags & HAS.report ? readReport(input) : undefined,
    presence: flags & HAS.presence ? readPresence(input) : undefined,
    sections: flags & HAS.sections ? readList(input, limits.datagramBytes, readSection) : [],
    updates: flags & HAS.updates ? readList(input, limits.datagramBytes, decoding.readVarUint8Array) : [],
    wantsAck: Boolean(flags & HAS.wantsAck),
    goodbye: Boolean(flags & HAS.goodbye),
    frame: insist(input.pos < end && input.arr.slice(input.pos, end)),
  };
}

function writeSection(out: encoding.Encoder, { channel, bytes }: Section): void {
  encoding.writeUint16(out, channel);
  encoding.writeVarUint8Array(out, bytes);
}

/** Its bytes are a copy, so that its channel cannot read past them. */
const readSection = (input: decoding.Decoder): Section => ({
  channel: decoding.readUint16(input),
  bytes: decoding.readVarUint8Array(input).slice(),
});

function writeReport(out: encoding.Encoder, report: LinkReport): void {
  for (const value of [report.leastLag, report.roomOffsetMs]) encoding.writeVarInt(out, Math.round(value));
  for (const value of [report.queueMs, report.jitterMs, report.lossPercent])
    encoding.writeVarUint(out, Math.round(value));
}

/** Small enough that a clock which is set by it can still stamp a record. */
export function readOffset(input: decoding.Decoder): number {
  const ms = decoding.readVarInt(input);
  return insist(Math.abs(ms) <= 2 * limits.roomMs && ms);
}

const readReport = (input: decoding.Decoder): LinkReport => ({
  leastLag: readOffset(input),
  roomOffsetMs: readOffset(input),
  queueMs: readInteger(input),
  jitterMs: readInteger(input),
  lossPercent: readInteger(input, 100),
});

export function writePresence(out: encoding.Encoder, presence: Presence): void {
  const { name, person, state, isBounded, focus, hears, hearsForwarded } = presence;
  encoding.writeVarString(out, name);
  encoding.writeVarString(out, person);
  encoding.writeUint8(out, STATES.indexOf(state));
  encoding.writeUint8(out, Number(isBounded));
  encoding.writeVarUint(out, Math.ceil(focus));
  for (const peers of [hears, hearsForwarded]) writeList(out, peers, writePeer);
}

export const readPresence = (input: decoding.Decoder): Presence => ({
  name: readText(input, limits.nameLength),
  person: readText(input, limits.idLength),
  state: insist(STATES[readInteger(input)]),
  isBounded: readInteger(input, 1) === 1,
  focus: readInteger(input, limits.coordinateMetres),
  hears: readList(input, limits.heardPeers, readPeer),
  hearsForwarded: readList(input, limits.heardPeers, readPeer),
});
