import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { HANDS, type Hand } from "../../assembly/api.ts";
import type { Remark } from "../../modules/chat.ts";
import { limits } from "../limits.ts";
import { peerIdOf } from "../peer-id.ts";
import { insist, readList, readWhole, writeList } from "./fields.ts";

export const PROTOCOL_VERSION = 2;

/** Who a peer is, and whom it hears. */
export interface Card {
  name: string;
  /** Stays the same when a tab reloads, unlike the peer id. */
  person: string;
  presence: "here" | "away" | "invisible";
  pointing?: Hand;
  isRecording?: boolean;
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

/** A grip that an empty hand is closing in on. */
export interface Reaching {
  hand: Hand;
  entity: string;
  grip: number;
}

/** What the sender has measured of the receiver's datagrams, and its room clock. */
export interface LinkReport {
  /** See `ClockLink`. */
  leastLag: number;
  /** The sender's room clock less its local one. */
  roomOffsetMs: number;
  queueMs: number;
  jitterMs: number;
  lossPercent: number;
}

export interface Datagram {
  /** Present when a third peer passes it on. Otherwise the link says who it is from. */
  relay?: { origin: string; destination: string };
  /** With each frame that has no base. One that has is of the same epochs as its base. */
  epochs?: Epochs;
  report?: LinkReport;
  card?: Card;
  reaches?: Reaching[];
  remark?: Remark;
  /** See `Bulletin`. */
  bulletin?: Uint8Array;
  updates: Uint8Array[];
  /** It holds something that will be repeated until it is acknowledged. */
  wantsAck: boolean;
  goodbye: boolean;
  /** See `Frame`. Only the destination, which has its base, can read it. */
  frame: Uint8Array;
}

const PRESENCES = ["here", "away", "invisible"] as const;
const HAS = {
  relay: 1,
  report: 2,
  card: 4,
  reaches: 8,
  updates: 16,
  wantsAck: 32,
  goodbye: 64,
  remark: 128,
  bulletin: 256,
  epochs: 512,
} as const;
export const POINTINGS = [undefined, ...HANDS];
const RECORDING = 16;

export class DatagramError extends Error {}

const writePeer = (out: encoding.Encoder, peer: string): void => encoding.writeUint32(out, Number.parseInt(peer, 16));
const readPeer = (input: decoding.Decoder): string => peerIdOf(decoding.readUint32(input));

function writeReach(out: encoding.Encoder, { hand, entity, grip }: Reaching): void {
  encoding.writeUint8(out, 2 * grip + HANDS.indexOf(hand));
  encoding.writeVarString(out, entity);
}

function writeRemark(out: encoding.Encoder, remark: Remark): void {
  encoding.writeVarUint(out, 2 * remark.number + Number("mark" in remark));
  if ("text" in remark) encoding.writeVarString(out, remark.text);
  else for (const metres of remark.mark) encoding.writeVarInt(out, Math.round(1000 * metres));
}

export function encodeDatagram({
  relay,
  epochs,
  report,
  card,
  reaches,
  remark,
  bulletin,
  updates,
  wantsAck,
  goodbye,
  frame,
}: Datagram): Uint8Array {
  const sections =
    (relay ? HAS.relay : 0) |
    (epochs ? HAS.epochs : 0) |
    (report ? HAS.report : 0) |
    (card ? HAS.card : 0) |
    (reaches ? HAS.reaches : 0) |
    (remark ? HAS.remark : 0) |
    (bulletin ? HAS.bulletin : 0) |
    (updates.length > 0 ? HAS.updates : 0);
  const out = encoding.createEncoder();
  encoding.writeUint8(out, PROTOCOL_VERSION);
  encoding.writeVarUint(out, sections | (wantsAck ? HAS.wantsAck : 0) | (goodbye ? HAS.goodbye : 0));
  if (relay) for (const peer of [relay.origin, relay.destination]) writePeer(out, peer);
  if (epochs) for (const epoch of [epochs.own, epochs.theirs]) encoding.writeVarUint(out, epoch);
  if (report) {
    for (const value of [report.leastLag, report.roomOffsetMs]) encoding.writeVarInt(out, Math.round(value));
    for (const value of [report.queueMs, report.jitterMs, report.lossPercent]) {
      encoding.writeVarUint(out, Math.round(value));
    }
  }
  if (card) {
    encoding.writeVarString(out, card.name);
    encoding.writeVarString(out, card.person);
    const bearing = PRESENCES.indexOf(card.presence) + 4 * POINTINGS.indexOf(card.pointing);
    encoding.writeUint8(out, bearing + (card.isRecording ? RECORDING : 0));
    encoding.writeVarUint(out, Math.ceil(card.focus));
    for (const peers of [card.hears, card.hearsForwarded]) writeList(out, peers, writePeer);
  }
  if (reaches) writeList(out, reaches, writeReach);
  if (remark) writeRemark(out, remark);
  if (bulletin) encoding.writeVarUint8Array(out, bulletin);
  if (updates.length > 0) writeList(out, updates, encoding.writeVarUint8Array);
  encoding.writeUint8Array(out, frame);
  return encoding.toUint8Array(out);
}

/** Throws a `DatagramError` whose message is the cause, and nothing else, whatever the bytes. */
export function decodeDatagram(bytes: Uint8Array): Datagram {
  if (bytes.length > limits.datagramBytes) throw new DatagramError("oversized datagram");
  if ((bytes[0] ?? 0) > PROTOCOL_VERSION) throw new DatagramError("newer version");
  try {
    // lib0 reads past the end of a view, into whatever shares its buffer.
    const own = bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
    return readDatagram(decoding.createDecoder(own));
  } catch {
    throw new DatagramError("malformed datagram");
  }
}

function readText(input: decoding.Decoder, most: number): string {
  const text = decoding.readVarString(input);
  return insist([...text].length <= most && text);
}

function readDatagram(input: decoding.Decoder): Datagram {
  insist(decoding.readUint8(input) === PROTOCOL_VERSION);
  const flags = readWhole(input, 2 * HAS.epochs - 1);
  return {
    relay: flags & HAS.relay ? { origin: readPeer(input), destination: readPeer(input) } : undefined,
    epochs: flags & HAS.epochs ? { own: readWhole(input), theirs: readWhole(input) } : undefined,
    report: flags & HAS.report ? readReport(input) : undefined,
    card: flags & HAS.card ? readCard(input) : undefined,
    reaches: flags & HAS.reaches ? readList(input, HANDS.length, readReach) : undefined,
    remark: flags & HAS.remark ? readRemark(input) : undefined,
    bulletin: flags & HAS.bulletin ? decoding.readVarUint8Array(input) : undefined,
    updates: flags & HAS.updates ? readList(input, limits.datagramBytes, decoding.readVarUint8Array) : [],
    wantsAck: Boolean(flags & HAS.wantsAck),
    goodbye: Boolean(flags & HAS.goodbye),
    frame: insist(input.pos < input.arr.length && input.arr.slice(input.pos)),
  };
}

/** Small enough that a clock which is set by it can still stamp a record. */
function readOffset(input: decoding.Decoder): number {
  const ms = decoding.readVarInt(input);
  return insist(Math.abs(ms) <= 2 * limits.roomMs && ms);
}

function readReport(input: decoding.Decoder): LinkReport {
  return {
    leastLag: readOffset(input),
    roomOffsetMs: readOffset(input),
    queueMs: readWhole(input),
    jitterMs: readWhole(input),
    lossPercent: readWhole(input, 100),
  };
}

function readBearing(input: decoding.Decoder): Pick<Card, "presence" | "pointing" | "isRecording"> {
  const all = readWhole(input, 2 * RECORDING - 1);
  const both = all % RECORDING;
  insist(both < 4 * POINTINGS.length);
  const isRecording = all >= RECORDING || undefined;
  return { presence: insist(PRESENCES[both % 4]), pointing: POINTINGS[both >> 2], isRecording };
}

function readRemark(input: decoding.Decoder): Remark {
  const both = readWhole(input);
  const number = Math.floor(both / 2);
  if (both % 2 === 0) return { number, text: readText(input, limits.chatLength) };
  const metres = (): number => {
    const value = decoding.readVarInt(input) / 1000;
    return insist(Math.abs(value) <= limits.coordinateMetres && value);
  };
  return { number, mark: [metres(), metres(), metres()] };
}

const readCard = (input: decoding.Decoder): Card => ({
  name: readText(input, limits.nameLength),
  person: readText(input, limits.idLength),
  ...readBearing(input),
  focus: readWhole(input, limits.coordinateMetres),
  hears: readList(input, limits.peers, readPeer),
  hearsForwarded: readList(input, limits.peers, readPeer),
});

function readReach(input: decoding.Decoder): Reaching {
  const both = readWhole(input, 2 * limits.grips - 1);
  return { hand: insist(HANDS[both % 2]), grip: both >> 1, entity: readText(input, 2 * limits.idLength) };
}
