import { clamp } from "../math.ts";

/** Two of these make the window, which is short enough for crystals drifting apart to cost about a millisecond. */
const HALF_WINDOW_MS = 8_000;
/** A lag that falls by more than this one way, and rises the other way, is a clock that stopped for a while. */
const STEP_MS = 20;
/** More than rounding and drift can take off a round trip. */
const SLACK_MS = 50;
/** R3: the offset changes by at most this share of the time that passes, so that what is shown does not jump. */
const SLEW = 0.2;
/** Only a sleep makes an error this large, and it is mended at once. */
const JUMP_MS = 200;
/** A quicker route shows in our lag before it shows in their report. So after a change, the offset waits this long. */
const REPORT_MS = 500;
const LONGEST_ONE_WAY_MS = 1_500;

/**
 * How another peer's local clock stands to ours. Each side keeps the least of (arrival - departure), read on the
 * two clocks, and tells the other. The sum of the two is the quickest round trip; half their difference, the offset.
 */
export class ClockLink {
  /** Our local time less theirs. Until a round trip is known, as if their datagrams took no time. */
  offsetMs = 0;
  /** Of the latest datagram. */
  lag = 0;
  /** What the other side last reported for our datagrams. */
  #theirLeastLag: number | undefined;
  /** Drift can make it a little less than nothing. */
  #lagSumMs = 0;
  /** From the room clock, until there is a report. */
  #assumedMs: number | undefined;
  #lastEstimateMs = 0;
  #waitMs = 0;
  #meanLag: number | undefined;
  #current = Number.POSITIVE_INFINITY;
  #previous = Number.POSITIVE_INFINITY;
  #windowStartMs = Number.NEGATIVE_INFINITY;

  get leastLag(): number | undefined {
    const least = Math.min(this.#current, this.#previous);
    return Number.isFinite(least) ? least : undefined;
  }

  /** How much longer than the quickest a datagram takes, on average. */
  get meanExcessMs(): number {
    return this.#meanLag === undefined ? 0 : Math.max(0, this.#meanLag - (this.leastLag ?? 0));
  }

  get quickestRoundTripMs(): number {
    return Math.max(0, this.#lagSumMs);
  }

  /** What `offsetMs` is on its way to. */
  private get estimateMs(): number {
    return this.#assumedMs ?? (this.leastLag ?? 0) - this.#lagSumMs / 2;
  }

  /** Returns how much longer than the quickest this datagram took. */
  note(sentMs: number, arrivedMs: number): number {
    if (arrivedMs - this.#windowStartMs > HALF_WINDOW_MS) {
      // After an outage, what was measured before it is out by all the drift since.
      this.#previous = arrivedMs - this.#windowStartMs > 2 * HALF_WINDOW_MS ? Number.POSITIVE_INFINITY : this.#current;
      this.#current = Number.POSITIVE_INFINITY;
      this.#windowStartMs = arrivedMs;
    }
    this.lag = arrivedMs - sentMs;
    this.#current = Math.min(this.#current, this.lag);
    this.#meanLag = this.lag + ((this.#meanLag ?? this.lag) - this.lag) * (15 / 16);
    const hasSlept = !this.#measureRoundTrip();
    if (hasSlept) this.forgetMean();
    if (hasSlept || this.#theirLeastLag === undefined) this.#adopt();
    else this.advance(0);
    return this.lag - Math.min(this.#current, this.#previous);
  }

  /** Takes the other side's report. Returns whether it shows that their clock has stopped for a while (R4). */
  hear(theirLeastLag: number): boolean {
    const isFirst = this.#theirLeastLag === undefined;
    this.#assumedMs = undefined;
    const fallMs = (this.#theirLeastLag ?? theirLeastLag) - theirLeastLag;
    const { leastLag = 0 } = this;
    const riseMs = this.lag - leastLag;
    // If both have slept, their lag may not have fallen. But a round trip cannot take less than no time.
    const shortfallMs = -(leastLag + theirLeastLag);
    const hasStepped =
      (fallMs > STEP_MS && riseMs > fallMs / 2) || (shortfallMs > 0 && riseMs > Math.max(STEP_MS, shortfallMs / 2));
    if (hasStepped) {
      this.#previous = Number.POSITIVE_INFINITY;
      this.#current = this.lag;
    }
    this.#theirLeastLag = theirLeastLag;
    this.#measureRoundTrip();
    if (isFirst) this.#adopt();
    else this.advance(0);
    return hasStepped;
  }

  /** R5: for a datagram that nothing answers. `offsetMs` is what the two room clocks imply, which may not be set yet. */
  noteOneWay(sentMs: number, arrivedMs: number, offsetMs: number): void {
    const lag = arrivedMs - sentMs;
    this.#theirLeastLag = undefined;
    this.#assumedMs = clamp(offsetMs, lag - LONGEST_ONE_WAY_MS, lag);
    this.note(sentMs, arrivedMs);
    this.#lagSumMs = 2 * clamp((this.leastLag ?? lag) - this.#assumedMs, 0, LONGEST_ONE_WAY_MS);
  }

  forgetMean(): void {
    this.#meanLag = undefined;
  }

  advance(elapsedMs: number): void {
    const { estimateMs } = this;
    const hasChanged = Math.abs(estimateMs - this.#lastEstimateMs) > STEP_MS / 2;
    this.#waitMs = hasChanged ? REPORT_MS + this.quickestRoundTripMs : this.#waitMs - elapsedMs;
    this.#lastEstimateMs = estimateMs;
    const errorMs = estimateMs - this.offsetMs;
    if (Math.abs(errorMs) > JUMP_MS) this.#adopt();
    else if (this.#waitMs <= 0) this.offsetMs += clamp(errorMs, -SLEW * elapsedMs, SLEW * elapsedMs);
  }

  #adopt(): void {
    this.offsetMs = this.estimateMs;
    this.#lastEstimateMs = this.estimateMs;
  }

  /** False while the sum is impossible: our own clock has stopped for a while, and their report is from before that. */
  #measureRoundTrip(): boolean {
    if (this.#theirLeastLag === undefined) return true;
    const sumMs = (this.leastLag ?? 0) + this.#theirLeastLag;
    if (sumMs < -SLACK_MS) return false;
    this.#lagSumMs = sumMs;
    return true;
  }
}
