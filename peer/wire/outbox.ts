import { type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { Pacer } from "../pose/pacer.ts";
import type { StreamTuning } from "../pose/traffic.ts";
import type { Presence } from "./datagram.ts";
import { RateMeter } from "./meter.ts";

/** The most frames that a receiver keeps, for differences to be taken from. */
export const FRAMES_KEPT = 128;
/** An acknowledgement can name any of these, so they cover a round trip of several seconds. */
const UNACKNOWLEDGED_KEPT = SHORT_SEQS / 2;
/** After this a receiver may have started afresh, and short numbers may have come round again. */
export const FRESH_MS = 2_000;

const NEVER = Number.NEGATIVE_INFINITY;

/** What has been sent to one peer, and how much of it has arrived. */
export class Outbox {
  readonly pacer: Pacer;
  readonly rate = new RateMeter();
  /** How far the receiver has got in the updates that are repeated (O4). */
  acknowledgedUpdates = 0;
  acknowledgedPresence: Presence | undefined;
  nextSeq = 0;
  owesAck = false;
  /** The frame with which motion last ended, until it or a later one is acknowledged. */
  restSeq: number | undefined;
  sentMs = NEVER;
  /** While the receiver asks for fewer datagrams: when the next may go, and the last update that went out of turn. */
  nextTurnMs = NEVER;
  hurriedUpdate = 0;
  copiedMs = 0;
  probedMs = NEVER;
  reportedMs = NEVER;
  /** Not yet acknowledged, oldest first. */
  readonly #sent: { frame: Frame; onAcks: (() => void)[] }[] = [];
  #newestAcknowledged: Frame | undefined;

  constructor(tuning: StreamTuning) {
    this.pacer = new Pacer(tuning);
  }

  /** The frame that the next may be written as a difference from. */
  base(nowMs: number): Frame | undefined {
    const frame = this.#newestAcknowledged;
    return frame && nowMs - frame.sentMs < FRESH_MS && this.nextSeq - frame.seq < FRAMES_KEPT / 2 ? frame : undefined;
  }

  file(frame: Frame, onAcks: (() => void)[]): void {
    if (this.#sent.push({ frame, onAcks }) > UNACKNOWLEDGED_KEPT) this.#sent.shift();
    this.nextSeq = frame.seq + 1;
  }

  acknowledge(shortSeq: number): void {
    // Frames are filed in order, with no number missed.
    const firstSeq = this.nextSeq - this.#sent.length;
    const index = (shortSeq - (firstSeq % SHORT_SEQS) + SHORT_SEQS) % SHORT_SEQS;
    const acknowledged = index < this.#sent.length && this.#sent[index];
    if (!acknowledged) return;
    for (let left = index; left >= 0; left--) this.#sent.shift();
    const { frame, onAcks } = acknowledged;
    this.#newestAcknowledged = frame;
    if (frame.seq >= (this.restSeq ?? 0)) this.restSeq = undefined;
    for (const onAck of onAcks) onAck();
  }
}
