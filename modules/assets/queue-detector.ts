import { median } from "simple-statistics";

/** Round trips are judged in rounds of at least this many, over at least this long. */
const ROUND_SAMPLES = 8;
const ROUND_MS = 200;
/** A rise of this much, on top of what jitter explains, may be a queue. */
const QUEUE_MS = 6;
const JITTER_MARGIN = 1.5;
/** This many long round trips in a row start a pause, with no wait for the round to end. */
const ALARM_SAMPLES = 5;
/** How far the base and the jitter move towards each round's. */
const GAIN = 0.25;

/** `clear`: no queue. `congested`: there was one of our making, and it has drained. */
export type Verdict = "clear" | "congested";

interface Pause {
  sinceMs: number;
  /** The round trips of what was sent before it. */
  loadedMs: number[];
  /** Something sent during it has come back, and so all that was queued before it has too. */
  isDrained: boolean;
}

/**
 * Tells a queue of our own making from a route that has become slower. Both lengthen the round trip, but only the
 * queue goes when we pause.
 */
export class QueueDetector {
  private baseMs = Number.POSITIVE_INFINITY;
  private jitterMs = 0;
  /** The latest round trips, while each has been long. */
  private raisedMs: number[] = [];
  private pause: Pause | undefined;
  private last = { sentAtMs: Number.NEGATIVE_INFINITY, arrivedAtMs: Number.NEGATIVE_INFINITY };
  private round: number[] = [];
  private roundSinceMs = Number.NEGATIVE_INFINITY;

  /** While it is, nothing but empty requests should be sent. */
  get isPaused(): boolean {
    return this.pause !== undefined;
  }

  /** Takes one round trip, and gives a verdict at the end of each round. */
  add(sentAtMs: number, nowMs: number, isForwarded: boolean): Verdict | undefined {
    const roundTripMs = nowMs - sentAtMs;
    // On the server's route a lost packet holds up those behind it, and they arrive together. A queue spreads them out.
    const wasHeldUp = isForwarded && nowMs - this.last.arrivedAtMs < (sentAtMs - this.last.sentAtMs) / 4;
    this.last = { sentAtMs, arrivedAtMs: nowMs };
    if (wasHeldUp) return undefined;
    if (!this.pause) this.watch(roundTripMs, nowMs);
    const { pause } = this;
    if (pause && !pause.isDrained) {
      pause.isDrained = sentAtMs > pause.sinceMs;
      if (pause.isDrained) this.startRound(nowMs);
      else pause.loadedMs.push(roundTripMs);
      return undefined;
    }
    // What was sent before the last verdict says nothing of its effect.
    if (sentAtMs < this.roundSinceMs) return undefined;
    if (this.round.push(roundTripMs) < ROUND_SAMPLES || sentAtMs - this.roundSinceMs < ROUND_MS) return undefined;
    return this.judge(this.startRound(nowMs));
  }

  private get marginMs(): number {
    return QUEUE_MS + JITTER_MARGIN * this.jitterMs;
  }

  private watch(roundTripMs: number, nowMs: number): void {
    if (roundTripMs <= this.baseMs + this.marginMs) this.raisedMs.length = 0;
    else if (this.raisedMs.push(roundTripMs) === ALARM_SAMPLES)
      this.pause = { sinceMs: nowMs, loadedMs: this.raisedMs.splice(0), isDrained: false };
  }

  /** Returns the round that has ended. */
  private startRound(nowMs: number): number[] {
    this.roundSinceMs = nowMs;
    return this.round.splice(0);
  }

  private judge(round: number[]): Verdict {
    const { pause, marginMs } = this;
    const roundTripMs = median(round);
    const jitterMs = median(round.slice(1).map((each, index) => Math.abs(each - (round[index] ?? each))));
    const isNewRoute = roundTripMs < this.baseMs - marginMs || (pause && roundTripMs > this.baseMs + marginMs);
    this.jitterMs = isNewRoute ? jitterMs : this.jitterMs + GAIN * (jitterMs - this.jitterMs);
    // Under load the base only falls, or a queue that grew slowly would become part of it.
    this.baseMs = isNewRoute || pause ? roundTripMs : this.baseMs + GAIN * Math.min(0, roundTripMs - this.baseMs);
    this.pause = undefined;
    return pause && median(pause.loadedMs) > roundTripMs + this.marginMs ? "congested" : "clear";
  }
}
