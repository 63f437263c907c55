import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import type { Inbox } from "./inbox.ts";
import type { Network } from "./networks.ts";
import type { Schedule } from "./timeline.ts";

/** A sender notices a loss after about a round trip, and never sooner than this. */
const LEAST_RETRANSMISSION_MS = 200;
const SEGMENT_BYTES = 1_200;

export type Conditions = Required<Network> | "down";

export const isDown = (conditions: Conditions): boolean => conditions === "down" || conditions.loss === 1;

/** A router's queue holds about this much, and drops what comes on top. */
const LONGEST_QUEUE_MS = 400;

/** A narrow place that packets queue for, one at a time. */
export class Bottleneck {
  private freeAtMs = 0;

  constructor(public kbps: number) {}

  bytesWaiting(nowMs: number): number {
    return (Math.max(0, this.freeAtMs - nowMs) * this.kbps) / 8;
  }

  /** Returns how long the packet takes to get through, or nothing if the queue is full and it may be dropped. */
  pass(payloadBytes: number, nowMs: number, mayDrop: boolean): number | undefined {
    if (mayDrop && this.freeAtMs - nowMs > LONGEST_QUEUE_MS) return undefined;
    this.freeAtMs = Math.max(this.freeAtMs, nowMs) + ((payloadBytes + PACKET_OVERHEAD_BYTES) * 8) / this.kbps;
    return this.freeAtMs - nowMs;
  }
}

/** One direction of a link made in software. */
export class Wire {
  private readonly backlog: { bytes: number; deliver(): void }[] = [];
  private lastArrivalMs = 0;
  private isRetrying = false;
  private isInBurst = false;
  private readonly narrows = new Bottleneck(0);

  constructor(
    private readonly timeline: Schedule,
    private readonly random: () => number,
    public conditions: Conditions,
    /** What it shares with its sender's other links, and with its receiver's. */
    private readonly ends: { uplink?: Bottleneck; inbox?: Inbox } = {},
  ) {}

  /** What has been handed over, and has not yet set out. */
  get bufferedBytes(): number {
    const { now } = this.timeline;
    const queued = this.narrows.bytesWaiting(now) + (this.ends.uplink?.bytesWaiting(now) ?? 0);
    return this.backlog.reduce((sum, { bytes }) => sum + bytes, queued);
  }

  /** A lost datagram is gone, and jitter can reorder the rest. */
  sendDatagram(bytes: number, deliver: () => void): void {
    const network = this.conditions;
    const queuedMs = this.queue(bytes, true);
    if (network === "down" || queuedMs === undefined || this.loses(network)) return;
    const { inbox } = this.ends;
    const arrive = inbox ? () => inbox.datagram(deliver) : deliver;
    this.timeline.at(this.timeline.now + queuedMs + this.delayOn(network), arrive);
    if (network.duplication > 0 && this.random() < network.duplication) {
      this.timeline.at(this.timeline.now + queuedMs + this.delayOn(network), arrive);
    }
  }

  /** A lost segment arrives a retransmission later, and holds up those behind it. */
  sendReliable(bytes: number, deliver: () => void): void {
    const { inbox } = this.ends;
    this.backlog.push({ bytes, deliver: inbox ? () => inbox.reliable(deliver) : deliver });
    if (!this.isRetrying) this.drain();
  }

  /** Forgets reliable messages that had not set out, as a closed connection does. */
  reset(): void {
    this.backlog.length = 0;
  }

  /** How long the packet waits for the uplink and then for this link, or nothing if it is dropped. */
  private queue(bytes: number, mayDrop: boolean): number | undefined {
    const { now } = this.timeline;
    const firstMs = this.ends.uplink ? this.ends.uplink.pass(bytes, now, mayDrop) : 0;
    if (firstMs === undefined || this.conditions === "down" || !this.conditions.kbps) return firstMs;
    this.narrows.kbps = this.conditions.kbps;
    const secondMs = this.narrows.pass(bytes, now + firstMs, mayDrop);
    return secondMs === undefined ? undefined : firstMs + secondMs;
  }

  /** Gilbert's model: a burst ends with a chance of one in `burst`, and starts as often as keeps the loss as given. */
  private loses({ loss, burst }: Required<Network>): boolean {
    if (!(burst * (1 - loss) > 1)) return this.random() < loss;
    this.isInBurst = this.random() < (this.isInBurst ? 1 - 1 / burst : loss / (burst * (1 - loss)));
    return this.isInBurst;
  }

  private delayOn({ delayMs, jitterMs }: Required<Network>): number {
    return Math.max(0, delayMs + jitterMs * (2 * this.random() - 1));
  }

  private drain(): void {
    const network = this.conditions;
    this.isRetrying = this.backlog.length > 0 && isDown(network);
    if (this.isRetrying || network === "down") {
      if (this.isRetrying) this.timeline.at(this.timeline.now + LEAST_RETRANSMISSION_MS, () => this.drain());
      return;
    }
    const retransmissionMs = Math.max(LEAST_RETRANSMISSION_MS, 2 * (network.delayMs + network.jitterMs));
    for (const { bytes, deliver } of this.backlog.splice(0)) {
      let mostLosses = 0;
      for (let sent = 0; sent < bytes; sent += SEGMENT_BYTES) {
        let losses = 0;
        while (this.random() < network.loss) losses++;
        mostLosses = Math.max(mostLosses, losses);
      }
      const queuedMs = this.queue(bytes, false) ?? 0;
      const arrivalMs = this.timeline.now + queuedMs + this.delayOn(network) + mostLosses * retransmissionMs;
      this.lastArrivalMs = Math.max(this.lastArrivalMs, arrivalMs);
      this.timeline.at(this.lastArrivalMs, deliver);
    }
  }
}
