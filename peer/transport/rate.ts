/** Returns a function to call on each arrival. It gives false once `perSecond` have come within one second. */
export function rateLimit(perSecond: number, now = (): number => performance.now()): () => boolean {
  let sinceMs = Number.NEGATIVE_INFINITY;
  let count = 0;
  return () => {
    const nowMs = now();
    if (nowMs - sinceMs >= 1_000) {
      sinceMs = nowMs;
      count = 0;
    }
    return ++count <= perSecond;
  };
}

/** Fills at a steady rate, and holds one second's worth. */
export class TokenBucket {
  #tokens: number;
  #atMs: number;

  constructor(
    private readonly perSecond: number,
    private readonly now: () => number,
  ) {
    this.#tokens = perSecond;
    this.#atMs = now();
  }

  /** From 0, when it is empty or in debt, to 1. */
  get level(): number {
    const nowMs = this.now();
    this.#tokens = Math.min(this.perSecond, this.#tokens + ((nowMs - this.#atMs) * this.perSecond) / 1_000);
    this.#atMs = nowMs;
    return Math.max(0, this.#tokens / this.perSecond);
  }

  spend(tokens: number): void {
    this.#tokens -= tokens;
  }
}
