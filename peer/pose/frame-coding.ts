import { ORIGIN } from "../math.ts";
import { BitReader, BitWriter } from "./bits.ts";
import { FINGER_BYTES } from "./finger-coding.ts";
import { isInRange, type PartSample, type Sample, sameFingers, sameVector, TELEPORT_COUNTS } from "./sample.ts";
import { POSE_TRAFFIC, type PoseTraffic } from "./traffic.ts";

/** A frame names others by the low bits of their numbers. */
const SHORT_SEQ_BITS = 10;
export const SHORT_SEQS = 2 ** SHORT_SEQ_BITS;
const TELEPORT_BITS = Math.log2(TELEPORT_COUNTS);

/** The part of a datagram that is always there: its number, its time and the sender's body. */
export interface Frame {
  seq: number;
  sentMs: number;
  /** The low bits of the newest `seq` that the sender has had from the receiver. */
  ack: number | undefined;
  /** The number of the sender's latest take or release. */
  event: number;
  traffic: PoseTraffic;
  sample: Sample;
}

const NO_PART: PartSample = {
  position: ORIGIN,
  velocity: ORIGIN,
  steadiness: 0,
  turn: ORIGIN,
  teleportCount: 0,
  fingers: undefined,
};

/** `base` is a frame that the receiver has acknowledged. All is written as a difference from it. */
export function encodeFrame(frame: Frame, base: Frame | undefined): Uint8Array {
  const out = new BitWriter();
  if (out.flag(base !== undefined) && base) out.bits(base.seq % SHORT_SEQS, SHORT_SEQ_BITS);
  out.unsigned(frame.seq - (base?.seq ?? 0), 4);
  out.unsigned(frame.sentMs - (base?.sentMs ?? 0), 8);
  out.unsigned(frame.event - (base?.event ?? 0), 0);
  out.signed(frame.sentMs - frame.sample.atMs, 0);
  if (out.flag(frame.ack !== undefined)) out.bits((frame.ack ?? 0) % SHORT_SEQS, SHORT_SEQ_BITS);
  out.bits(POSE_TRAFFIC.indexOf(frame.traffic), 2);
  frame.sample.parts.forEach((part, index) => {
    if ((index === 0 || out.flag(part !== undefined)) && part) writePart(out, part, base?.sample.parts[index]);
  });
  return out.finish();
}

export function writePart(out: BitWriter, part: PartSample, base = NO_PART): void {
  if (out.flag(part.teleportCount !== base.teleportCount)) out.bits(part.teleportCount, TELEPORT_BITS);
  const isStill =
    sameVector(part.position, base.position) && sameVector(part.turn, base.turn) && sameVector(part.velocity, ORIGIN);
  if (!out.flag(isStill)) {
    out.difference(part.position, base.position);
    out.difference(part.velocity, ORIGIN);
    out.bits(part.steadiness, 2);
    out.difference(part.turn, base.turn);
  }
  if (out.flag(sameFingers(part.fingers, base.fingers))) return;
  if (out.flag(part.fingers !== undefined)) for (const byte of part.fingers ?? []) out.bits(byte, 8);
}

/** Undefined if its base is no longer kept. Throws a `RangeError` if it is malformed. */
export function decodeFrame(
  bytes: Uint8Array,
  baseNumbered: (shortSeq: number) => Frame | undefined,
): Frame | undefined {
  const input = new BitReader(bytes);
  const hasBase = input.flag();
  const base = hasBase ? baseNumbered(input.bits(SHORT_SEQ_BITS)) : undefined;
  if (hasBase && !base) return undefined;
  const seq = input.unsigned(4) + (base?.seq ?? 0);
  const sentMs = input.unsigned(8) + (base?.sentMs ?? 0);
  const event = input.unsigned(0) + (base?.event ?? 0);
  const atMs = sentMs - input.signed(0);
  const ack = input.flag() ? input.bits(SHORT_SEQ_BITS) : undefined;
  const traffic = POSE_TRAFFIC[input.bits(2)] ?? "far";
  const parts = [
    readPart(input, base?.sample.parts[0]),
    input.flag() ? readPart(input, base?.sample.parts[1]) : undefined,
    input.flag() ? readPart(input, base?.sample.parts[2]) : undefined,
  ];
  if (!input.isSpent) throw new RangeError("bytes are left over");
  return { seq, sentMs, ack, event, traffic, sample: { atMs, parts } };
}

export function readPart(input: BitReader, base = NO_PART): PartSample {
  const teleportCount = input.flag() ? input.bits(TELEPORT_BITS) : base.teleportCount;
  const isStill = input.flag();
  const part: PartSample = {
    position: isStill ? base.position : input.difference(base.position),
    velocity: isStill ? ORIGIN : input.difference(ORIGIN),
    steadiness: isStill ? 0 : input.bits(2),
    turn: isStill ? base.turn : input.difference(base.turn),
    teleportCount,
    fingers: input.flag() ? base.fingers : readFingers(input),
  };
  if (!isInRange(part)) throw new RangeError("a pose is out of range");
  return part;
}

const readFingers = (input: BitReader): Uint8Array | undefined =>
  input.flag() ? Uint8Array.from({ length: FINGER_BYTES }, () => input.bits(8)) : undefined;
