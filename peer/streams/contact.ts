import type { Body } from "../api.ts";
import { ClockLink } from "../time/clock-link.ts";
import type { Take } from "../world/records.ts";
import type { SupportedHand } from "../world/stage.ts";
import type { Card, Sample } from "./datagram.ts";
import { RemoteBody } from "./remote-body.ts";

/** What a datagram held that must be repeated until it is acknowledged. */
export interface Receipt {
  updatesThrough: number;
  cardVersion: number;
}

const NEVER = Number.NEGATIVE_INFINITY;
/** Datagrams whose acknowledgement is still worth waiting for. */
const RECEIPTS_KEPT = 128;

/** All that this peer knows of one other, end to end, whichever way their datagrams travel. */
export class Contact {
  readonly clock = new ClockLink();
  card: Card | undefined;
  hasLeft = false;
  /** Either way, through a third peer. */
  isRelayed = false;
  /** These three are in listening time: see `Mesh`. */
  firstHeardMs = NEVER;
  heardMs = NEVER;
  heardDirectlyMs = NEVER;
  newestSeq: number | undefined;
  owesAck = false;
  /** In local time. */
  sentMs = NEVER;
  probedMs = NEVER;
  timedMs = NEVER;
  acknowledged: Receipt = { updatesThrough: 0, cardVersion: 0 };
  private nextSeq = 0;
  private readonly receipts: (Receipt & { seq: number })[] = [];
  private readonly motion = new RemoteBody();
  /** The body as last shown before samples ran ahead of the enacted records. */
  private frozen: { body: Body; event: number } | undefined;

  constructor(
    readonly id: string,
    readonly knownSinceMs: number,
    private readonly enacted: () => number,
  ) {}

  numberDatagram(receipt: Receipt): number {
    const seq = this.nextSeq++;
    this.receipts[seq % RECEIPTS_KEPT] = { seq, ...receipt };
    return seq;
  }

  acknowledge(seq: number): void {
    const receipt = this.receipts[seq % RECEIPTS_KEPT];
    if (receipt?.seq !== seq) return;
    this.acknowledged = {
      updatesThrough: Math.max(this.acknowledged.updatesThrough, receipt.updatesThrough),
      cardVersion: Math.max(this.acknowledged.cardVersion, receipt.cardVersion),
    };
  }

  accept(sample: Sample, nowMs: number): void {
    const { newest } = this.motion;
    if (newest && newest.event <= this.enacted() && sample.event > this.enacted()) {
      const body = this.bodyAt(nowMs);
      this.frozen = body && { body, event: newest.event };
    }
    this.motion.accept(sample, nowMs - this.clock.offsetMs);
  }

  bodyAt(nowMs: number): Body | undefined {
    return this.motion.at(nowMs - this.clock.offsetMs);
  }

  /**
   * S2: an object follows only samples taken after its take, and none that comes after an event which has not been
   * enacted here, since that event may be its release.
   */
  handFor(take: Take, nowMs: number): SupportedHand {
    const { event = 0, cuts } = this.motion.newest ?? {};
    if (event >= take.seq && event <= this.enacted())
      return { pose: this.bodyAt(nowMs)?.[take.hand], phase: "live", cuts };
    if (this.frozen && this.frozen.event >= take.seq) return { pose: this.frozen.body[take.hand], phase: "frozen" };
    return { pose: undefined, phase: "unseen" };
  }
}
