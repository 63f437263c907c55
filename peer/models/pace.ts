/** Round trips are judged by the mean of this many, which jitter moves little. */
const SAMPLES = 12;
/** How much longer than at its best a round trip may take before it counts as a queue. */
const QUEUE_MS = 15;
const MOST_IN_FLIGHT = 96;
const LONGEST_PATIENCE_MS = 2_000;

/** How many pieces may be on their way from one peer. It yields as soon as a queue forms, for poses would wait in it. */
export class Pace {
  inFlight = 2;
  /** How long to wait for a piece before asking again. */
  patienceMs = 1_000;
  private bestMs = Number.POSITIVE_INFINITY;
  private samples: number[] = [];

  /** A piece came after it had been given up for lost. */
  late(): void {
    this.inFlight = Math.max(1, this.inFlight * 0.75);
    this.patienceMs = Math.min(1.5 * this.patienceMs, LONGEST_PATIENCE_MS);
  }

  arrived(roundTripMs: number): void {
    if (this.samples.push(roundTripMs) < SAMPLES) return;
    const meanMs = this.samples.reduce((sum, each) => sum + each) / SAMPLES;
    this.samples = [];
    this.bestMs = Math.min(this.bestMs, meanMs);
    this.patienceMs = 2 * meanMs + 100;
    const next = meanMs - this.bestMs < QUEUE_MS ? this.inFlight + 1 : this.inFlight * 0.75;
    this.inFlight = Math.max(1, Math.min(MOST_IN_FLIGHT, next));
  }
}
