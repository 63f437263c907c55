import { angleBetween, clamp, distance, ORIGIN } from "../pose.ts";
import { type Courses, coursesOf } from "./course.ts";
import type { Report } from "./datagram.ts";
import { type Sample, sameFingers, sameVector } from "./sample.ts";
import { type PoseTraffic, type StreamTuning, traffic } from "./traffic.ts";

/** Unspent allowance is kept for this long, so that a still moment pays for a quick one. */
const SAVINGS_MS = 1_000;
/** With nothing saved, the tolerance is this many times as wide. */
const WIDEST_TOLERANCE = 16;
/** A turn counts as the distance that it moves something this far from the wrist. */
const LEVER = 0.03;
/** A head is larger and less closely watched than a hand. */
const HEAD_SLACK = 2;
/** Fingers cost as much as all the rest, and tracked ones never keep still. */
const FINGER_INTERVAL_MS = 45;

const QUEUE_MS = 20;
/** How much pressure goes with each report of a clear link. */
const RELIEF = 0.04;
const HEAVY_LOSS_PERCENT = 12;
const LOWEST_PRIORITY = traffic.far.priority;
/** Even a partner's poses are shed down to this share, and no further. */
const LEAST_SHARE = 0.25;

/** Dead reckoning for one receiver: decides when a sample is worth sending, within what the link can bear. */
export class Pacer {
  /** How many priorities are being shed, from the lowest up. */
  private pressure = 0;
  private believed: Courses = [];
  private sentParts: Sample["parts"] | undefined;
  private saved = 0.25;
  private atMs = 0;
  private lastQueueMs = 0;

  constructor(private readonly tuning: StreamTuning) {}

  /**
   * A queue that is growing, or is full and overflowing, is ours to drain. One that only stands may be a new route,
   * which sending less would not shorten.
   */
  heed({ queueMs, jitterMs, lossPercent }: Report): void {
    const isQueued = queueMs > QUEUE_MS + 2 * jitterMs;
    const hasChanged = Math.abs(queueMs - this.lastQueueMs) > 3 + jitterMs;
    const isWorsening = hasChanged ? queueMs > this.lastQueueMs : lossPercent > HEAVY_LOSS_PERCENT;
    const change = isQueued && isWorsening ? clamp(queueMs / 150, 0.25, 1) : isQueued ? -RELIEF / 4 : -RELIEF;
    this.pressure = clamp(this.pressure + change, 0, LOWEST_PRIORITY - LEAST_SHARE);
    if (hasChanged) this.lastQueueMs = queueMs;
  }

  /** Whether the receiver, `delayMs` from now, would be showing something too far from what `sample` predicts. */
  wants(sample: Sample, kind: PoseTraffic, delayMs: number, nowMs: number, sinceSentMs: number): boolean {
    const hint = traffic[kind];
    if (sample.parts === this.sentParts || sinceSentMs < hint.intervalMs) return false;
    const saved = this.savedAt(kind, nowMs);
    if (saved <= 0) return false;
    const tolerance = hint.tolerance * WIDEST_TOLERANCE ** (1 - saved);
    const shownMs = nowMs + delayMs;
    return coursesOf(sample, this.believed, kind, this.tuning).some((course, index) => {
      const believed = this.believed[index];
      if (!course || !believed || course.cuts !== believed.cuts) return course !== believed;
      if (sinceSentMs >= FINGER_INTERVAL_MS && !sameFingers(course.part.fingers, believed.part.fingers)) return true;
      const miss = distance(course.positionAt(shownMs), believed.positionAt(shownMs));
      const twist = angleBetween(course.orientationAt(shownMs), believed.orientationAt(shownMs));
      return Math.max(miss, twist * LEVER) > tolerance * (index === 0 ? HEAD_SLACK : 1);
    });
  }

  /** Whether a sample at rest ends a motion or a jump, as against saying again what the receiver believes. */
  isNews({ parts }: Sample): boolean {
    return parts.some((part, index) => {
      const believed = this.believed[index]?.part;
      return part && believed
        ? part.cuts !== believed.cuts || !sameVector(believed.velocity, ORIGIN)
        : part !== believed;
    });
  }

  noteSent(sample: Sample, kind: PoseTraffic, wireBytes: number, nowMs: number): void {
    this.believed = coursesOf(sample, this.believed, kind, this.tuning);
    this.sentParts = sample.parts;
    const capacity = (traffic[kind].bytesPerSecond * SAVINGS_MS) / 1000;
    this.saved = Math.max(-0.05, this.savedAt(kind, nowMs) - wireBytes / capacity);
    this.atMs = nowMs;
  }

  /** How much of its allowance this kind of traffic is left by the pressure. */
  shareOf(kind: PoseTraffic): number {
    return clamp(LOWEST_PRIORITY + 1 - traffic[kind].priority - this.pressure, 0, 1);
  }

  /** As a share of the most that can be saved. */
  private savedAt(kind: PoseTraffic, nowMs: number): number {
    const share = this.shareOf(kind);
    // Savings are no use on a link that is already full: they would only be spent on a queue.
    return Math.min(share < 1 ? 0.1 : 1, this.saved + (share * (nowMs - this.atMs)) / SAVINGS_MS);
  }
}
