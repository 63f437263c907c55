import { median } from "simple-statistics";

/** Round trips are judged in rounds of at least this many, over at least this long. */
const ROUND_SAMPLES = 8;
const ROUND_MS = 200;
/** A rise of this much, on top of what jitter explains, may be a queue. */
const QUEUE_MS = 6;
const JITTER_MARGIN = 1.5;
/** How far the base and the jitter move towards each round's. */
const GAIN = 0.25;

/** `clear`: no queue. `congested`: there was one of our making, and it has drained. */
export type Verdict = "clear" | "congested";

/**
 * Tells a queue of our own making from a route that has become slower. Both lengthen the round trip, but only the
 * queue goes when we pause.
 */
export class QueueDetector {
  private baseMs: number | undefined;
  private jitterMs: number | undefined;
  /** The round trip that began the pause, and the last round's. */
  private pause: { loadedMs: number; lastMs: number } | undefined;
  private round: number[] = [];
  private roundSinceMs = Number.NEGATIVE_INFINITY;

  /** While it is, nothing but empty requests should be sent. */
  get isPaused(): boolean {
    return this.pause !== undefined;
  }

  /** Takes one round trip, and gives a verdict at the end of some rounds. */
  add(sentAtMs: number, nowMs: number): Verdict | undefined {
    // What was sent before the last verdict says nothing of its effect.
    if (sentAtMs < this.roundSinceMs) return undefined;
    if (this.round.push(nowMs - sentAtMs) < ROUND_SAMPLES || sentAtMs - this.roundSinceMs < ROUND_MS) return undefined;
    const round = this.round.splice(0);
    this.roundSinceMs = nowMs;
    const jitterMs = median(round.slice(1).map((each, index) => Math.abs(each - (round[index] ?? each))));
    this.jitterMs ??= jitterMs;
    const verdict = this.judge(median(round), QUEUE_MS + JITTER_MARGIN * this.jitterMs);
    this.jitterMs += GAIN * (jitterMs - this.jitterMs);
    return verdict;
  }

  private judge(roundTripMs: number, marginMs: number): Verdict | undefined {
    const { pause } = this;
    this.baseMs ??= roundTripMs;
    const isRaised = roundTripMs > this.baseMs + marginMs;
    if (!pause) {
      this.baseMs += GAIN * Math.min(0, roundTripMs - this.baseMs);
      if (!isRaised) return "clear";
      this.pause = { loadedMs: roundTripMs, lastMs: roundTripMs };
      return undefined;
    }
    const isDraining = isRaised && roundTripMs < pause.lastMs - marginMs / 2;
    pause.lastMs = roundTripMs;
    if (isDraining) return undefined;
    this.pause = undefined;
    this.baseMs = roundTripMs;
    return roundTripMs < pause.loadedMs - marginMs / 2 ? "congested" : "clear";
  }
}
