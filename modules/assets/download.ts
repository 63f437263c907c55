import { PIECE_BYTES } from "./messages.ts";
import type { Model } from "./model.ts";

/** On a slower route some pieces come twice. That is only at the end, and saves round trips there. */
const ASK_AGAIN_MS = 400;

/** One model, as its pieces come in. */
export class Download {
  readonly bytes: Uint8Array;
  /** When each was last asked for, the longest ago first. So a piece that is only late is seldom asked for twice. */
  private readonly missing = new Map<number, number>();

  constructor(readonly model: Model) {
    this.bytes = new Uint8Array(model.byteLength);
    for (let index = 0; index * PIECE_BYTES < model.byteLength; index++)
      this.missing.set(index, Number.NEGATIVE_INFINITY);
    model.receivedBytes = 0;
  }

  get isWhole(): boolean {
    return this.missing.size === 0;
  }

  /** Up to `count` pieces to ask for now, of those that have not been asked for lately. */
  next(count: number, nowMs: number): number[] {
    const chosen: number[] = [];
    for (const [index, askedAtMs] of this.missing) {
      if (chosen.length === count || nowMs - askedAtMs < ASK_AGAIN_MS) break;
      chosen.push(index);
    }
    for (const index of chosen) {
      this.missing.delete(index);
      this.missing.set(index, nowMs);
    }
    return chosen;
  }

  take(index: number, piece: Uint8Array): void {
    const start = index * PIECE_BYTES;
    if (piece.length !== Math.min(PIECE_BYTES, this.bytes.length - start) || !this.missing.delete(index)) return;
    this.bytes.set(piece, start);
    this.model.receivedBytes += piece.length;
  }
}
