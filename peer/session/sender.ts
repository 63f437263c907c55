import { limits } from "../limits.ts";
import { distance } from "../math.ts";
import { type Courses, coursesOf } from "../pose/extrapolator.ts";
import { encodeFrame, type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { Region } from "../pose/regions.ts";
import { isAtRest, type Sample } from "../pose/sample.ts";
import { PACKET_OVERHEAD_BYTES, type PoseTraffic } from "../pose/traffic.ts";
import { type Datagram, encodeDatagram, type LinkReport, type Reaching } from "../wire/datagram.ts";
import { FRESH_MS } from "../wire/outbox.ts";
import type { Attendance, StreamParts } from "./peer-table.ts";
import { chooseRelay } from "./relay.ts";
import type { Contact } from "./remote-peer.ts";

/** A new link talks quickly for this long, so that the clocks agree before anyone can race. */
const GREETING_MS = 700;
const GREETING_INTERVAL_MS = 45;

/** A relay's two ids, and a bulletin's flag and length. */
const ENVELOPE_BYTES = 11;

/** Decides what is due to each other peer, and sends it as one datagram. */
export class Sender {
  /** Those who share an object with this participant, or are about to. */
  partners: ReadonlySet<string> = new Set();
  /** Everyone within this many metres gets the full rate. */
  nimbus = 0;
  private reaches: Reaching[] = [];
  private reachesVersion = 0;
  private readonly region = new Region();

  constructor(
    private readonly attendance: Attendance,
    private readonly parts: StreamParts,
  ) {}

  announce(reaches: Reaching[]): void {
    this.reaches = reaches;
    this.reachesVersion++;
  }

  trafficTo(contact: Contact): PoseTraffic {
    if (this.partners.has(contact.id)) return "partner";
    if (!this.parts.tuning.byDistance) return "near";
    if (contact.card && contact.card.presence !== "here") return "far";
    const away = distance(contact.position, this.parts.motion.body.head.position);
    return away < Math.max(this.nimbus, contact.card?.focus ?? 0) ? "near" : this.region.trafficTo(contact.region);
  }

  /** With "poses", nothing else is looked at. With "goodbye", everyone is told. */
  send(occasion: "poses" | "anything" | "goodbye"): void {
    const { localNow, motion, repeater } = this.parts;
    const { traffic } = this.parts.tuning;
    const nowMs = localNow();
    const sample = motion.sample(nowMs);
    this.region.follow(motion.body.head.position);
    // What the sample predicts is the same for every receiver, so it is worked out once.
    const predicted: Partial<Record<PoseTraffic, Courses>> = {};
    const fresh = (kind: PoseTraffic): Courses => {
      predicted[kind] ??= coursesOf(sample, [], kind, this.parts.tuning);
      return predicted[kind];
    };
    const due: { contact: Contact; kind: PoseTraffic }[] = [];
    for (const contact of this.attendance.contacts.values()) {
      if (contact.hasLeft || !this.attendance.isReachable(contact)) continue;
      const { outbox, clock } = contact;
      const kind = this.trafficTo(contact);
      const sinceMs = nowMs - outbox.sentMs;
      const isPresent = this.attendance.isPresent(contact);
      const isDue =
        occasion === "goodbye" ||
        (occasion === "anything" && sinceMs >= this.intervalFor(contact, kind, isPresent, nowMs)) ||
        (isPresent && outbox.pacer.wants(sample, fresh, kind, clock.quickestRoundTripMs / 2, nowMs, sinceMs));
      if (isDue) due.push({ contact, kind });
    }
    // On a narrow uplink, the last in line waits for all the others.
    for (const { contact, kind } of due.sort((a, b) => traffic[a.kind].priority - traffic[b.kind].priority)) {
      const { acknowledged } = contact.outbox;
      const { reliability } = traffic.records;
      const owed =
        reliability === "ordered"
          ? { updates: [], through: 0 }
          : repeater.owedTo(contact.id, acknowledged.updates, nowMs);
      if (reliability === "newest") acknowledged.updates = owed.through;
      this.post(contact, this.compose(contact, sample, kind, owed, occasion === "goodbye"), sample, kind);
    }
  }

  /** The shortest interval asked for by anything, other than a pose, that is waiting to go. */
  private intervalFor(contact: Contact, kind: PoseTraffic, isPresent: boolean, nowMs: number): number {
    const { outbox } = contact;
    const { acknowledged } = outbox;
    const { traffic } = this.parts.tuning;
    const isGreeting = this.attendance.listenedMs - Math.max(contact.firstHeardMs, contact.knownSinceMs) < GREETING_MS;
    if (!isPresent) return isGreeting ? GREETING_INTERVAL_MS : traffic.heartbeat.intervalMs;
    if (traffic.records.reliability !== "ordered" && this.parts.repeater.owes(acknowledged.updates, nowMs))
      return traffic.records.intervalMs;
    // Only those who are close enough to race for a grip, or to see a hand stop, are worth hurrying for.
    const patience = traffic[kind].patience ** 2;
    return Math.min(
      this.parts.sharedRun()?.intervalFor(contact.id, traffic) ?? Number.POSITIVE_INFINITY,
      outbox.owesAck ? traffic.acknowledgement.intervalMs : Number.POSITIVE_INFINITY,
      acknowledged.reaches < this.reachesVersion ? traffic.reaches.intervalMs * patience : Number.POSITIVE_INFINITY,
      outbox.restSeq === undefined ? Number.POSITIVE_INFINITY : traffic.rest.intervalMs * patience,
      acknowledged.card < this.attendance.cardVersion ? traffic.card.intervalMs : Number.POSITIVE_INFINITY,
      this.parts.remarks.after(acknowledged.remarks) ? traffic.remarks.intervalMs : Number.POSITIVE_INFINITY,
      isGreeting ? GREETING_INTERVAL_MS : traffic.heartbeat.intervalMs,
    );
  }

  private compose(
    contact: Contact,
    sample: Sample,
    kind: PoseTraffic,
    { updates, through }: { updates: Uint8Array[]; through: number },
    goodbye: boolean,
  ): Datagram {
    const { attendance } = this;
    const hint = this.parts.tuning.traffic[kind];
    const { outbox } = contact;
    const nowMs = this.parts.localNow();
    // These do not fit beside a full load of records. Records go first, as they are soon acknowledged.
    const hasCard = outbox.acknowledged.card < attendance.cardVersion && updates.length === 0;
    const hasReaches = outbox.acknowledged.reaches < this.reachesVersion && updates.length === 0;
    const hasRoom = updates.length === 0 && !hasCard && !hasReaches;
    const remark = hasRoom ? this.parts.remarks.after(outbox.acknowledged.remarks) : undefined;
    const frame: Frame = {
      seq: outbox.nextSeq,
      sentMs: Math.round(nowMs),
      ack: attendance.listenedMs - contact.heardMs < FRESH_MS ? contact.newestSeq : undefined,
      event: this.parts.journal.latestEvent,
      traffic: kind,
      sample,
    };
    const base = outbox.base(nowMs);
    const coded = encodeFrame(frame, base);
    outbox.file(frame, {
      updates: through,
      card: hasCard ? attendance.cardVersion : 0,
      reaches: hasReaches ? this.reachesVersion : 0,
      remarks: remark?.number ?? 0,
    });
    if (!isAtRest(sample)) outbox.restSeq = undefined;
    else if (outbox.pacer.isNews(sample)) outbox.restSeq = frame.seq;
    const isAwaited =
      updates.length > 0
        ? this.parts.tuning.traffic.records.reliability === "reliable"
        : hasCard || remark !== undefined || ((hasReaches || outbox.restSeq !== undefined) && hint.patience === 1);
    // What goes in order will arrive, so it needs no word back.
    if (hint.reliability === "ordered") outbox.acknowledge(frame.seq % SHORT_SEQS);
    return {
      epochs: base ? undefined : { own: contact.epoch, theirs: contact.theirEpoch },
      report: this.reportFor(contact, nowMs),
      card: hasCard ? attendance.card : undefined,
      reaches: hasReaches ? this.reaches : undefined,
      remark,
      updates,
      wantsAck: isAwaited && hint.reliability !== "ordered",
      goodbye,
      frame: coded,
    };
  }

  private reportFor(
    { clock: { leastLag }, meter, outbox, firstHeardMs }: Contact,
    nowMs: number,
  ): LinkReport | undefined {
    const isGreeting = this.attendance.listenedMs - firstHeardMs < GREETING_MS;
    if (
      leastLag === undefined ||
      (!isGreeting && nowMs - outbox.reportedMs < this.parts.tuning.traffic.report.intervalMs)
    )
      return undefined;
    outbox.reportedMs = nowMs;
    const roomOffsetMs = this.parts.clock.offsetMs;
    return {
      leastLag,
      roomOffsetMs,
      queueMs: meter.takeQueueMs(),
      jitterMs: meter.jitterMs,
      lossPercent: 100 * meter.loss,
    };
  }

  private post(contact: Contact, datagram: Datagram, sample: Sample, kind: PoseTraffic): void {
    const { self, transport, localNow } = this.parts;
    const { traffic } = this.parts.tuning;
    const { outbox } = contact;
    const nowMs = localNow();
    datagram.bulletin = this.parts
      .sharedRun()
      ?.write(contact.id, limits.datagramBytes - ENVELOPE_BYTES - encodeDatagram(datagram).length);
    const relay = chooseRelay(self, contact, this.attendance.contacts, this.attendance.listenedMs);
    const bytes = encodeDatagram(relay ? { ...datagram, relay: { origin: self, destination: contact.id } } : datagram);
    transport[traffic[kind].reliability === "ordered" ? "sendInOrder" : "send"](relay?.id ?? contact.id, bytes);
    // Our own link is still tried now and then, or nobody would learn that it had come back.
    if (relay && nowMs - outbox.probedMs >= traffic.heartbeat.intervalMs) {
      outbox.probedMs = nowMs;
      transport.send(contact.id, encodeDatagram(datagram));
    }
    contact.isRelayed = relay !== undefined;
    outbox.sentMs = nowMs;
    outbox.owesAck = false;
    outbox.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
    outbox.pacer.noteSent(sample, kind, bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
  }
}
