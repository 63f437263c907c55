import { clamp, ORIGIN } from "../math.ts";
import { BodyExtrapolator } from "./extrapolator.ts";
import { type Sample, sameFingers, sameVector } from "./sample.ts";
import { POSE_TRAFFIC, type PoseTraffic, type StreamTuning } from "./traffic.ts";

/** Unspent allowance is kept for this long, so that a still moment pays for a quick one. */
const SAVINGS_MS = 1_000;
const LONGEST_DEBT_MS = 60;
/** With nothing saved, the tolerance is this many times as wide. */
const WIDEST_TOLERANCE = 16;
/** A turn counts as the distance that it moves something this far from the wrist. */
const LEVER = 0.03;
/** The time between samples for which the tolerances are meant. */
const USUAL_GAP_MS = 20;
/** Rounding moves a still hand by up to a millimetre on each axis. The next heartbeat mends that much. */
const STILL_TOLERANCE = 0.0025;
/** A head is larger and less closely watched than a hand. */
const HEAD_SLACK = 2;
/** Fingers cost as much as all the rest, and tracked ones never keep still. */
const FINGER_INTERVAL_MS = 45;

const QUEUE_MS = 20;
/** How much pressure goes with each report of a clear link. */
const RELIEF = 0.015;
/** A report of a growing queue takes a tenth off a partner's allowance, and most of it off a far peer's. */
const BACKOFF_BY_PRIORITY = 0.1;
const HEAVY_LOSS_PERCENT = 12;
/** Poses are shed down to this share of their allowance, and no further. */
const LEAST_SHARE = 0.25;

/** What one end has measured of the datagrams that reach it. */
export interface LinkQuality {
  queueMs: number;
  jitterMs: number;
  lossPercent: number;
}

/** Dead reckoning for one receiver: decides when a sample is worth sending, within what the link can bear. */
export class Pacer {
  /** The least time that the receiver wants between datagrams, or 0 if it can take any number. */
  leastGapMs = 0;
  /** How many priorities are being shed, from the lowest up. */
  #pressure = 0;
  readonly #believed = new BodyExtrapolator();
  #sentParts: Sample["parts"] | undefined;
  #kind: PoseTraffic = "near";
  #saved = 0.25;
  #atMs = 0;
  #lastQueueMs = 0;
  readonly #lowestPriority: number;

  constructor(private readonly tuning: StreamTuning) {
    this.#lowestPriority = Math.max(...POSE_TRAFFIC.map((kind) => tuning.traffic[kind].priority));
  }

  /**
   * A queue that is growing, or is full and overflowing, is ours to drain. One that only stands may be a new route,
   * which sending less would not shorten.
   */
  heed({ queueMs, jitterMs, lossPercent }: LinkQuality): void {
    const isQueued = queueMs > QUEUE_MS + 2 * jitterMs;
    const hasChanged = Math.abs(queueMs - this.#lastQueueMs) > 3 + jitterMs;
    const isWorsening = hasChanged ? queueMs > this.#lastQueueMs : lossPercent > HEAVY_LOSS_PERCENT;
    if (isQueued && isWorsening) this.#shed(queueMs);
    else this.#pressure = Math.max(0, this.#pressure - (isQueued ? RELIEF / 4 : RELIEF));
    if (hasChanged) this.#lastQueueMs = queueMs;
  }

  /** Whether the receiver, `delayMs` from now, would be showing something too far from what the `fresh` sample predicts. */
  wants(
    sample: Sample,
    fresh: (kind: PoseTraffic) => BodyExtrapolator,
    kind: PoseTraffic,
    delayMs: number,
    nowMs: number,
    sinceSentMs: number,
  ): boolean {
    const hint = this.tuning.traffic[kind];
    if (sample.parts === this.#sentParts || sinceSentMs < hint.intervalMs) return false;
    const tolerance = this.toleranceAt(kind, nowMs);
    if (tolerance === Number.POSITIVE_INFINITY) return false;
    const { parts } = fresh(kind);
    for (let index = 0; index < parts.length; index++) {
      const [now, believed] = [parts[index], this.#believed.parts[index]];
      if (now?.part?.teleportCount !== believed?.part?.teleportCount) return true;
      if (!now?.part || !believed?.part) continue;
      if (sinceSentMs >= FINGER_INTERVAL_MS && !sameFingers(now.part.fingers, believed.part.fingers)) return true;
      const isStill = sameVector(now.part.velocity, ORIGIN) && sameVector(believed.part.velocity, ORIGIN);
      const most = Math.max(isStill ? STILL_TOLERANCE : 0, tolerance) * (index === 0 ? HEAD_SLACK : 1);
      if (now.differsFrom(believed, most, LEVER, nowMs, nowMs + delayMs)) return true;
    }
    return false;
  }

  /** In metres. It widens as the allowance is spent, and is infinite when all of it has been. */
  toleranceAt(kind: PoseTraffic, nowMs: number): number {
    const saved = this.#savedAt(kind, nowMs);
    if (saved <= 0) return Number.POSITIVE_INFINITY;
    // Error grows as the square of the wait. Few datagrams are not to be spent on less than they can keep it to.
    const widening = Math.max(WIDEST_TOLERANCE ** (1 - saved), (this.leastGapMs / USUAL_GAP_MS) ** 2);
    return this.tuning.traffic[kind].tolerance * widening;
  }

  /** Whether a sample at rest ends a motion or a jump, as against saying again what the receiver believes. */
  isNews({ parts }: Sample): boolean {
    return parts.some((part, index) => {
      const believed = this.#believed.parts[index]?.part;
      return part && believed
        ? part.teleportCount !== believed.teleportCount || !sameVector(believed.velocity, ORIGIN)
        : part !== believed;
    });
  }

  noteSent(sample: Sample, kind: PoseTraffic, wireBytes: number, nowMs: number): void {
    this.#believed.set(sample, this.tuning, kind);
    this.#sentParts = sample.parts;
    this.#kind = kind;
    const { bytesPerSecond, patience } = this.tuning.traffic[kind];
    const capacity = (bytesPerSecond * this.shareOf(kind) * this.#savingsMs(kind)) / 1000;
    // Records and heartbeats go whatever is saved. Poses pay for them, but not for long.
    const deepestDebt = (-LONGEST_DEBT_MS * patience ** 2) / this.#savingsMs(kind);
    this.#saved = Math.max(deepestDebt, this.#savedAt(kind, nowMs) - wireBytes / capacity);
    this.#atMs = nowMs;
  }

  /** How much of its allowance this kind of traffic is left by the pressure. */
  shareOf(kind: PoseTraffic): number {
    return clamp(this.#spentAtPressure(kind) - this.#pressure, LEAST_SHARE, 1);
  }

  /** While lower priorities are left to shed, on this link or any that shares its queue, this one's turn only nears. */
  #shed(queueMs: number): void {
    const spentAt = this.#spentAtPressure(this.#kind);
    const backoff = 1 - BACKOFF_BY_PRIORITY * this.tuning.traffic[this.#kind].priority ** 1.5;
    const left = spentAt - this.#pressure;
    const kept = left > 1 ? Math.max(backoff, left - clamp(queueMs / 150, 0.25, 1)) : left * backoff;
    this.#pressure = spentAt - Math.max(LEAST_SHARE, kept);
  }

  #spentAtPressure(kind: PoseTraffic): number {
    return this.#lowestPriority + 1 - this.tuning.traffic[kind].priority;
  }

  /** Savings are no use on a link that is already full: they would only be spent on a queue. */
  #savingsMs(kind: PoseTraffic): number {
    return this.shareOf(kind) < 1 ? SAVINGS_MS / 5 : SAVINGS_MS;
  }

  /** As a share of the most that can be saved. */
  #savedAt(kind: PoseTraffic, nowMs: number): number {
    return Math.min(1, this.#saved + (nowMs - this.#atMs) / this.#savingsMs(kind));
  }
}
