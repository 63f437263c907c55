/** Loss is averaged over about this many datagrams. */
const LOSS_MEMORY = 100;
const RATE_MEMORY_MS = 1_000;

/** Bytes a second, averaged over the last second or so. */
export class RateMeter {
  #rate = 0;
  #atMs = 0;

  add(bytes: number, nowMs: number): void {
    this.#rate = this.at(nowMs) + (bytes * 1000) / RATE_MEMORY_MS;
    this.#atMs = nowMs;
  }

  at(nowMs: number): number {
    return this.#rate * Math.exp((this.#atMs - nowMs) / RATE_MEMORY_MS);
  }
}

/** What the datagrams arriving from one peer say of the link that they came by. */
export class ArrivalMeter {
  /** The mean difference between one datagram's delay and the next's, as in RFC 3550. A standing queue adds nothing. */
  jitterMs = 0;

  readonly rate = new RateMeter();
  #expected = 0;
  #arrived = 0;
  #lastExcessMs = 0;
  #leastExcessMs: number | undefined;
  #queueMs = 0;

  get loss(): number {
    return this.#expected > 0 ? Math.max(0, 1 - this.#arrived / this.#expected) : 0;
  }

  /** `advance` is how far its number is past the newest so far, or 0 if it was overtaken. */
  note(advance: number, excessMs: number): void {
    const steps = Math.min(advance, LOSS_MEMORY / 4);
    const kept = (1 - 1 / LOSS_MEMORY) ** steps;
    this.#expected = this.#expected * kept + steps;
    this.#arrived = this.#arrived * kept + 1;
    this.jitterMs += (Math.abs(excessMs - this.#lastExcessMs) - this.jitterMs) / 16;

    this.#lastExcessMs = excessMs;
    this.#leastExcessMs = Math.min(this.#leastExcessMs ?? excessMs, excessMs);
  }

  /** The delay that every datagram has suffered since this was last asked: a queue, and not jitter. */
  takeQueueMs(): number {
    this.#queueMs = this.#leastExcessMs ?? this.#queueMs;
    this.#leastExcessMs = undefined;
    return this.#queueMs;
  }
}
