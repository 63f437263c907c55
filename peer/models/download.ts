import { PIECE_BYTES } from "./messages.ts";
import type { Model } from "./model.ts";
import type { Pace } from "./pace.ts";

/** The answers come in a burst, and a link holds only a few datagrams. */
const MOST_ASKED_AT_ONCE = 6;

/** One model, as its pieces come in. */
export class Download {
  readonly bytes: Uint8Array;
  private readonly missing: Set<number>;
  private readonly askedAtMs = new Map<number, number>();
  private readonly askedAgain = new Set<number>();

  constructor(readonly model: Model) {
    this.bytes = new Uint8Array(model.byteLength);
    this.missing = new Set(Array(Math.ceil(model.byteLength / PIECE_BYTES)).keys());
    model.receivedBytes = 0;
  }

  get isWhole(): boolean {
    return this.missing.size === 0;
  }

  /** The pieces to ask for now. */
  next(nowMs: number, pace: Pace): number[] {
    for (const [index, atMs] of this.askedAtMs) {
      if (nowMs - atMs < pace.patienceMs) break;
      this.askedAtMs.delete(index);
      this.askedAgain.add(index);
    }
    const chosen: number[] = [];
    for (const index of this.missing) {
      if (chosen.length === MOST_ASKED_AT_ONCE || this.askedAtMs.size >= pace.inFlight) break;
      if (this.askedAtMs.has(index)) continue;
      this.askedAtMs.set(index, nowMs);
      chosen.push(index);
    }
    return chosen;
  }

  forgetAsking(): void {
    this.askedAtMs.clear();
  }

  /** Returns whether the piece was wanted. */
  take(index: number, piece: Uint8Array, nowMs: number, pace: Pace): boolean {
    const start = index * PIECE_BYTES;
    if (piece.length !== Math.min(PIECE_BYTES, this.bytes.length - start) || !this.missing.delete(index)) return false;
    this.bytes.set(piece, start);
    this.model.receivedBytes += piece.length;
    const askedAtMs = this.askedAtMs.get(index);
    this.askedAtMs.delete(index);
    // There is no telling which asking a piece answers, if there were two.
    if (askedAtMs !== undefined && !this.askedAgain.has(index)) pace.arrived(nowMs - askedAtMs);
    else if (askedAtMs === undefined) pace.late();
    return true;
  }
}
