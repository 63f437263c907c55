import type { Pose, Vec3 } from "../math.ts";
import { type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { BodyPredictor } from "../pose/predictor.ts";
import { Region } from "../pose/regions.ts";
import { BODY_PARTS, positionOf } from "../pose/sample.ts";
import type { PoseTraffic, StreamTuning } from "../pose/traffic.ts";
import type { Body, Hand, LinkView } from "../types.ts";
import type { Link } from "../wire/channel.ts";
import type { LinkReport, Presence } from "../wire/datagram.ts";
import { ArrivalMeter } from "../wire/meter.ts";
import { FRAMES_KEPT, Outbox } from "../wire/outbox.ts";
import { ClockLink } from "./clock-link.ts";

export type Route = Exclude<LinkView["route"], "silent">;

/** A hand as an object may follow it (S2). `phase` changes when the pose may have jumped. */
export interface HeldHand {
  pose: Pose | undefined;
  phase: "live" | "frozen" | "unseen";
  teleportCount?: number;
}

const NEVER = Number.NEGATIVE_INFINITY;
/** A heartbeat and a little more: how far a base can move on from one datagram to the next. */
const OVERTAKEN_MS = 300;
const ABSENCE_MS = 1_000;

/** All that this peer knows of one other in one epoch (R4), end to end, whichever way their datagrams travel. */
export class RemotePeer implements Link {
  readonly clock = new ClockLink();
  meter = new ArrivalMeter();
  readonly region = new Region();
  readonly outbox: Outbox;
  presence: Presence | undefined;
  report: LinkReport | undefined;
  /** Another peer has had the same person id. */
  sharesPerson = false;
  /** The rate at which it is being sent poses. */
  traffic: PoseTraffic = "near";
  readonly position: Vec3 = [0, 0, 0];
  hasLeft = false;
  isDistant = false;
  isViewer = false;
  mayWrite = true;
  /** R5: those that it would like a link to, as its slow stream last said. */
  wants: string[] | undefined;
  /** The number that the other end gave this link, or 0 until it is heard. */
  theirEpoch = 0;
  /** Ours go through a third peer. */
  isRelayed = false;
  /** These are in listening time: see `PeerTable`. */
  firstHeardMs = NEVER;
  heardMs = NEVER;
  returnedMs = NEVER;
  /** When its silence was last put down to the server. */
  excusedMs = NEVER;
  readonly heardByMs: Record<Route, number> = { direct: NEVER, relayed: NEVER, forwarded: NEVER };
  newestSeq: number | undefined;
  /** Those that could still be a base, oldest first. Keeping more would lengthen every garbage collection. */
  readonly #frames: Frame[] = [];
  readonly body: BodyPredictor;
  /** The body as last shown before samples ran ahead of the applied records. */
  #frozen: { body: Body; event: number } | undefined;

  constructor(
    readonly id: string,
    readonly epoch: number,
    readonly knownSinceMs: number,
    private readonly tuning: StreamTuning,
    private readonly applied: () => number,
  ) {
    this.body = new BodyPredictor(tuning);
    this.outbox = new Outbox(tuning);
  }

  get name(): string | undefined {
    return this.presence?.name;
  }

  get leastGapMs(): number {
    return this.outbox.pacer.leastGapMs;
  }

  get patience(): number {
    return this.tuning.traffic[this.traffic].patience;
  }

  toleranceAt(nowMs: number): number {
    return this.outbox.pacer.toleranceAt(this.traffic, nowMs);
  }

  get newestSampleMs(): number {
    return Math.max(this.#frames.at(-1)?.sample.atMs ?? 0, this.body.newest?.sample.atMs ?? 0);
  }

  /** By any route but the slow stream. */
  get linkHeardMs(): number {
    const { direct, relayed, forwarded } = this.heardByMs;
    return Math.max(direct, relayed, forwarded);
  }

  get clockOffsetMs(): number {
    return this.clock.offsetMs;
  }

  /** Only our side's mean is known. Theirs is taken to have the same jitter, and whatever queue they report. */
  get roundTripMs(): number {
    const { clock, meter, report } = this;
    const fromJitterMs = Math.min(clock.meanExcessMs, 2 * meter.jitterMs);
    // A report may rest on one datagram, so what its jitter could explain is no queue.
    const queueMs = report && report.queueMs > 2 * report.jitterMs + fromJitterMs ? report.queueMs : 0;
    return clock.quickestRoundTripMs + clock.meanExcessMs + Math.max(fromJitterMs, queueMs);
  }

  /** One way, with a margin for jitter. */
  get latencyMs(): number {
    return this.roundTripMs / 2 + 2 * this.meter.jitterMs;
  }

  /** The sender will not go back to an older base, so older ones are kept only for datagrams that were overtaken. */
  takeBase(shortSeq: number): Frame | undefined {
    let at = this.#frames.length - 1;
    while (at >= 0 && (this.#frames[at]?.seq ?? 0) % SHORT_SEQS !== shortSeq) at--;
    const base = at >= 0 ? this.#frames[at] : undefined;
    const needsMs = (base?.sentMs ?? 0) - OVERTAKEN_MS;
    while ((this.#frames[1]?.sentMs ?? needsMs) < needsMs) this.#frames.shift();
    return base;
  }

  hear(listenedMs: number): void {
    if (this.firstHeardMs === NEVER) this.firstHeardMs = listenedMs;
    else if (listenedMs - this.heardMs > ABSENCE_MS) this.returnedMs = listenedMs;
    this.heardMs = listenedMs;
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
    const advance = Math.max(0, frame.seq - (this.newestSeq ?? frame.seq - 1));
    if (advance === 0 && this.#frames.some(({ seq }) => seq === frame.seq)) return false;
    if (isMeasured || advance > 0) this.meter.note(advance, this.clock.note(frame.sentMs, nowMs));
    if (advance === 0) return false;
    this.newestSeq = frame.seq;
    if (this.#frames.push(frame) > FRAMES_KEPT) this.#frames.shift();
    return true;
  }

  hearReport(report: LinkReport): void {
    this.report = report;
    this.outbox.pacer.heed(report);
    if (this.clock.hear(report.leastLag)) this.measureAfresh();
  }

  show(frame: Frame, nowMs: number): void {
    const { newest } = this.body;
    if (newest && newest.event <= this.applied() && frame.event > this.applied()) {
      const body = this.bodyAt(nowMs);
      this.#frozen = body && { body, event: newest.event };
    }
    this.body.accept(frame, nowMs - this.clock.offsetMs);
    const head = frame.sample.parts[0];
    if (head) positionOf(head, this.position);
    this.region.follow(this.position);
  }

  bodyAt(nowMs: number): Body | undefined {
    return this.body.at(nowMs - this.clock.offsetMs);
  }

  /**
   * S2: an object follows only samples taken after its grab, and none that comes after an event which has not been
   * applied here, since that event may be its release.
   */
  handFor(grab: { seq: number; hand: Hand }, nowMs: number): HeldHand {
    const { event = 0, sample } = this.body.newest ?? {};
    // Records that are sent only once may be missing for good, so nothing can wait for them.
    if (this.tuning.traffic.records.reliability === "newest" || (event >= grab.seq && event <= this.applied())) {
      const teleportCount = sample?.parts[BODY_PARTS.indexOf(grab.hand)]?.teleportCount;
      return { pose: this.bodyAt(nowMs)?.[grab.hand], phase: "live", teleportCount };
    }
    if (this.#frozen && this.#frozen.event >= grab.seq) return { pose: this.#frozen.body[grab.hand], phase: "frozen" };
    return { pose: undefined, phase: "unseen" };
  }
}
