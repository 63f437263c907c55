import { median, medianAbsoluteDeviation } from "simple-statistics";

/** Enough to see through jitter of many times a piece's own time. */
const SAMPLES = 64;

/**
 * How long one piece occupies the narrowest part of a route. A receipt and its pieces set out together, and arrive as
 * far apart as that part has spread them, whatever the route's delay.
 */
export class DispersionEstimator {
  /** It errs on the long side by as much as it is in doubt. */
  pieceMs = 0;
  private readonly samples: number[] = [];

  /** `gapMs` is from a receipt to the last of its pieces. Jitter can make it negative. */
  add(gapMs: number, pieces: number): void {
    const { samples } = this;
    if (samples.push(gapMs / pieces) > SAMPLES) samples.shift();
    const doubtMs = medianAbsoluteDeviation(samples) / Math.sqrt(samples.length);
    this.pieceMs = Math.max(0, median(samples) + doubtMs);
  }
}
