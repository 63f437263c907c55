/** Two of these make the window, which is short enough for crystals drifting apart to cost about a millisecond. */
const HALF_WINDOW_MS = 8_000;

/**
 * How another peer's local clock stands to ours. Each side keeps the least of (arrival - departure), read on the
 * two clocks, and tells the other. The sum of the two is the quickest round trip; half their difference, the offset.
 */
export class ClockLink {
  /** What the other side last reported for our datagrams. */
  theirLeastLag: number | undefined;
  private meanLag: number | undefined;
  private current = Number.POSITIVE_INFINITY;
  private previous = Number.POSITIVE_INFINITY;
  private windowStartMs = Number.NEGATIVE_INFINITY;

  get leastLag(): number | undefined {
    const least = Math.min(this.current, this.previous);
    return Number.isFinite(least) ? least : undefined;
  }

  /** How much longer than the quickest a datagram takes, on average. */
  get meanExcessMs(): number {
    return Math.max(0, (this.meanLag ?? 0) - (this.leastLag ?? 0));
  }

  get quickestRoundTripMs(): number {
    return this.theirLeastLag === undefined ? 0 : Math.max(0, (this.leastLag ?? 0) + this.theirLeastLag);
  }

  /** Our local time less theirs. Until a round trip is known, as if their datagrams took no time. */
  get offsetMs(): number {
    const ours = this.leastLag ?? 0;
    return this.theirLeastLag === undefined ? ours : (ours - this.theirLeastLag) / 2;
  }

  /** Returns how much longer than the quickest this datagram took. */
  note(sentMs: number, arrivedMs: number): number {
    if (arrivedMs - this.windowStartMs > HALF_WINDOW_MS) {
      this.previous = this.current;
      this.current = Number.POSITIVE_INFINITY;
      this.windowStartMs = arrivedMs;
    }
    const lag = arrivedMs - sentMs;
    this.current = Math.min(this.current, lag);
    this.meanLag = lag + ((this.meanLag ?? lag) - lag) * (15 / 16);
    return lag - Math.min(this.current, this.previous);
  }
}
