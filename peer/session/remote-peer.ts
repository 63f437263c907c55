import type { Body, LinkView } from "../../assembly/api.ts";
import type { SupportedHand } from "../../assembly/world/animator.ts";
import type { Take } from "../../assembly/world/records.ts";
import { ORIGIN, type Vec3 } from "../math.ts";
import { type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { RemoteBody } from "../pose/predictor.ts";
import { Region } from "../pose/regions.ts";
import { BODY_PARTS, positionOf } from "../pose/sample.ts";
import { isCausal, type StreamTuning } from "../pose/traffic.ts";
import type { Card, LinkReport, Reaching } from "../wire/datagram.ts";
import { ArrivalMeter } from "../wire/meter.ts";
import { FRAMES_KEPT, Outbox } from "../wire/outbox.ts";
import { ClockLink } from "./clock-link.ts";

export type Route = Exclude<LinkView["route"], "silent">;

const NEVER = Number.NEGATIVE_INFINITY;
/** A heartbeat and a little more: how far a base can move on from one datagram to the next. */
const OVERTAKEN_MS = 300;

/** All that this peer knows of one other in one epoch (R4), end to end, whichever way their datagrams travel. */
export class Contact {
  readonly clock = new ClockLink();
  meter = new ArrivalMeter();
  readonly region = new Region();
  readonly outbox: Outbox;
  card: Card | undefined;
  report: LinkReport | undefined;
  reaches: Reaching[] = [];
  /** The number of the latest remark heard. */
  remarks = 0;
  position: Vec3 = ORIGIN;
  hasLeft = false;
  /** The number that the other end gave this link, or 0 until it is heard. */
  theirEpoch = 0;
  /** Ours go through a third peer. */
  isRelayed = false;
  /** These are in listening time: see `Attendance`. */
  firstHeardMs = NEVER;
  heardMs = NEVER;
  readonly heardByMs: Record<Route, number> = { direct: NEVER, relayed: NEVER, forwarded: NEVER };
  newestSeq: number | undefined;
  /** Those that could still be a base, oldest first. Keeping more would lengthen every garbage collection. */
  private readonly frames: Frame[] = [];
  private readonly motion: RemoteBody;
  /** The body as last shown before samples ran ahead of the enacted records. */
  private frozen: { body: Body; event: number } | undefined;

  constructor(
    readonly id: string,
    readonly epoch: number,
    readonly knownSinceMs: number,
    private readonly tuning: StreamTuning,
    private readonly enacted: () => number,
  ) {
    this.motion = new RemoteBody(tuning);
    this.outbox = new Outbox(tuning);
  }

  /** The sender will not go back to an older base, so older ones are kept only for datagrams that were overtaken. */
  takeBase(shortSeq: number): Frame | undefined {
    const base = this.frames.findLast(({ seq }) => seq % SHORT_SEQS === shortSeq);
    const needsMs = (base?.sentMs ?? 0) - OVERTAKEN_MS;
    while ((this.frames[1]?.sentMs ?? needsMs) < needsMs) this.frames.shift();
    return base;
  }

  /** For when what has been measured no longer describes the link. */
  measureAfresh(): void {
    this.meter = new ArrivalMeter();
    this.clock.forgetMean();
  }

  /**
   * Returns whether it is the newest so far. Only the newest is ever acknowledged, so only it is kept. A straggler from
   * a slower route is not measured.
   */
  file(frame: Frame, nowMs: number, isMeasured: boolean): boolean {
    if (this.frames.some(({ seq }) => seq === frame.seq)) return false;
    const advance = Math.max(0, frame.seq - (this.newestSeq ?? frame.seq - 1));
    if (isMeasured || advance > 0) this.meter.note(advance, this.clock.note(frame.sentMs, nowMs));
    if (advance === 0) return false;
    this.newestSeq = frame.seq;
    if (this.frames.push(frame) > FRAMES_KEPT) this.frames.shift();
    return true;
  }

  hearReport(report: LinkReport): void {
    this.report = report;
    this.outbox.pacer.heed(report);
    if (this.clock.hear(report.leastLag)) this.measureAfresh();
  }

  show(frame: Frame, nowMs: number): void {
    const { newest } = this.motion;
    if (newest && newest.event <= this.enacted() && frame.event > this.enacted()) {
      const body = this.bodyAt(nowMs);
      this.frozen = body && { body, event: newest.event };
    }
    this.motion.accept(frame, nowMs - this.clock.offsetMs);
    const [head] = frame.sample.parts;
    if (head) this.position = positionOf(head);
    this.region.follow(this.position);
  }

  bodyAt(nowMs: number): Body | undefined {
    return this.motion.at(nowMs - this.clock.offsetMs);
  }

  /**
   * S2: an object follows only samples taken after its take, and none that comes after an event which has not been
   * enacted here, since that event may be its release.
   */
  handFor(take: Take, nowMs: number): SupportedHand {
    const { event = 0, sample } = this.motion.newest ?? {};
    if (!isCausal(this.tuning) || (event >= take.seq && event <= this.enacted())) {
      const cuts = sample?.parts[BODY_PARTS.indexOf(take.hand)]?.cuts;
      return { pose: this.bodyAt(nowMs)?.[take.hand], phase: "live", cuts };
    }
    if (this.frozen && this.frozen.event >= take.seq) return { pose: this.frozen.body[take.hand], phase: "frozen" };
    return { pose: undefined, phase: "unseen" };
  }
}
