const GAPS_KEPT = 24;
/** A receiver that takes more than one datagram in this time is swamped by no room. */
const SHORTEST_SERVICE_MS = 1.5;
/** This many datagrams must have waited, and have come equally far apart, before that is believed. */
const WITNESSES = 4;
/** Gaps are equal if they are within this share, or this time, of each other. */
const LIKENESS = 0.03;
const TIMER_ERROR_MS = 0.7;
/** The share of the processor's time that datagrams may have. */
const PROCESSOR_SHARE = 0.25;
/** One datagram that took longer was interrupted, and says no more than one that took this long. */
const LONGEST_WORK_MS = 10;
const WORK_MEMORY = 128;

/**
 * How many datagrams this peer can take in, from all its links together. It is never told. A queue in front of it shows
 * as datagrams that are late, and come evenly spaced and never closer. A slow processor shows in the time that each takes.
 */
export class CapacityMeter {
  /** The time that the queue takes over each, or 0 while none has shown. */
  queueServiceMs = 0;
  /** How long the latest datagram waited. */
  waitedMs = 0;
  #workMs = 0;
  #arrivedMs = Number.NEGATIVE_INFINITY;
  readonly #gaps = new Float64Array(GAPS_KEPT).fill(Number.POSITIVE_INFINITY);
  readonly #waited = new Uint8Array(GAPS_KEPT);
  #count = 0;

  /** The least time that should pass between two datagrams on average, for the processor's sake. */
  get processorServiceMs(): number {
    return this.#workMs / PROCESSOR_SHARE;
  }

  /** `excessMs` is how much longer than the quickest on its link the datagram took. */
  noteArrival(nowMs: number, excessMs: number): void {
    const gapMs = nowMs - this.#arrivedMs;
    const hasWaited = excessMs > gapMs / 4;
    this.#arrivedMs = nowMs;
    this.waitedMs = excessMs;
    this.#gaps[this.#count % GAPS_KEPT] = gapMs;
    this.#waited[this.#count++ % GAPS_KEPT] = Number(hasWaited);
    if (isShorter(gapMs, this.queueServiceMs) && this.#countShorter(this.queueServiceMs) > 1) this.queueServiceMs = 0;
    if (!hasWaited || gapMs < SHORTEST_SERVICE_MS || this.#countShorter(gapMs) > 0) return;
    const errorMs = Math.max(TIMER_ERROR_MS, LIKENESS * gapMs);
    let witnesses = 0;
    for (let at = 0; at < GAPS_KEPT; at++)
      if (this.#waited[at] && Math.abs((this.#gaps[at] ?? 0) - gapMs) <= errorMs) witnesses++;
    // Once senders leave gaps, their own even spacing must not be taken for a slower queue.
    if (witnesses >= WITNESSES && (this.queueServiceMs === 0 || excessMs > gapMs)) this.queueServiceMs = gapMs;
  }

  noteWork(ms: number): void {
    this.#workMs += (Math.min(ms, LONGEST_WORK_MS) - this.#workMs) / WORK_MEMORY;
  }

  #countShorter(serviceMs: number): number {
    let count = 0;
    for (let at = 0; at < GAPS_KEPT; at++) if (isShorter(this.#gaps[at] ?? 0, serviceMs)) count++;
    return count;
  }
}

const isShorter = (gapMs: number, serviceMs: number): boolean => gapMs < 0.85 * serviceMs - TIMER_ERROR_MS;
