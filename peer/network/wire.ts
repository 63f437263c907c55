import { PACKET_OVERHEAD_BYTES } from "../streams/traffic.ts";
import type { Network } from "./networks.ts";
import type { Schedule } from "./timeline.ts";

/** A sender notices a loss after about a round trip, and never sooner than this. */
const LEAST_RETRANSMISSION_MS = 200;
const SEGMENT_BYTES = 1_200;

export type Conditions = Required<Network> | "down";

/** A router's queue holds about this much, and drops what comes on top. */
const LONGEST_QUEUE_MS = 400;

/** A narrow place that packets queue for, one at a time. */
export class Bottleneck {
  private freeAtMs = 0;

  constructor(private readonly kbps: number) {}

  /** Returns how long the packet takes to get through, or nothing if the queue is full and it may be dropped. */
  pass(payloadBytes: number, nowMs: number, mayDrop: boolean): number | undefined {
    if (mayDrop && this.freeAtMs - nowMs > LONGEST_QUEUE_MS) return undefined;
    this.freeAtMs = Math.max(this.freeAtMs, nowMs) + ((payloadBytes + PACKET_OVERHEAD_BYTES) * 8) / this.kbps;
    return this.freeAtMs - nowMs;
  }
}

/** One direction of a link made in software. */
export class Wire {
  downSinceMs: number | undefined;
  private readonly backlog: { bytes: number; deliver(): void }[] = [];
  private lastArrivalMs = 0;
  private isRetrying = false;

  constructor(
    private readonly timeline: Schedule,
    private readonly random: () => number,
    public conditions: Conditions,
    private readonly bottleneck?: Bottleneck,
  ) {}

  /** A lost datagram is gone, and jitter can reorder the rest. */
  sendDatagram(bytes: number, deliver: () => void): void {
    const network = this.conditions;
    const queuedMs = this.bottleneck ? this.bottleneck.pass(bytes, this.timeline.now, true) : 0;
    if (network === "down" || queuedMs === undefined || this.random() < network.loss) return;
    this.timeline.at(this.timeline.now + queuedMs + this.delayOn(network), deliver);
    if (network.duplication > 0 && this.random() < network.duplication) {
      this.timeline.at(this.timeline.now + queuedMs + this.delayOn(network), deliver);
    }
  }

  /** A lost segment arrives a retransmission later, and holds up those behind it. */
  sendReliable(bytes: number, deliver: () => void): void {
    this.backlog.push({ bytes, deliver });
    if (!this.isRetrying) this.drain();
  }

  /** Forgets reliable messages that had not set out, as a closed connection does. */
  reset(): void {
    this.backlog.length = 0;
  }

  private delayOn({ delayMs, jitterMs }: Required<Network>): number {
    return Math.max(0, delayMs + jitterMs * (2 * this.random() - 1));
  }

  private drain(): void {
    const network = this.conditions;
    this.isRetrying = this.backlog.length > 0 && (network === "down" || network.loss === 1);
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
      const queuedMs = this.bottleneck?.pass(bytes, this.timeline.now, false) ?? 0;
      const arrivalMs = this.timeline.now + queuedMs + this.delayOn(network) + mostLosses * retransmissionMs;
      this.lastArrivalMs = Math.max(this.lastArrivalMs, arrivalMs);
      this.timeline.at(this.lastArrivalMs, deliver);
    }
  }
}
