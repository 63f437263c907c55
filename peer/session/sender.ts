import { FRAME_MS } from "../host.ts";
import type { RedundantSender } from "../log/redundant-sender.ts";
import { distance, type Vec3 } from "../math.ts";
import { BodyExtrapolator } from "../pose/extrapolator.ts";
import { encodeFrame, type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { Region } from "../pose/regions.ts";
import { isAtRest, type Sample } from "../pose/sample.ts";
import type { BodySampler } from "../pose/sampler.ts";
import { PACKET_OVERHEAD_BYTES, type PoseTraffic, type StreamTuning } from "../pose/traffic.ts";
import type { Transport } from "../transport/port.ts";
import type { Channels } from "../wire/channel.ts";
import { type Datagram, encodeDatagram, type LinkReport } from "../wire/datagram.ts";
import { FRESH_MS } from "../wire/outbox.ts";
import type { Guard, PeerTable } from "./peer-table.ts";
import { chooseRelay } from "./relay.ts";
import type { RemotePeer } from "./remote-peer.ts";

/** A new link talks quickly for this long, so that the clocks agree before anyone can race. */
const GREETING_MS = 700;
const GREETING_INTERVAL_MS = 45;
/** Datagrams to one peer on leaving, which is well within what it takes in a second. */
const MOST_DRAINED = 1_000;
/** A receiver that asks for gaps is sent a datagram several times over this often, to show it whether it still needs them. */
const PROBE_MS = 10_000;
const PROBE_COPIES = 3;
/** The share of a gap by which a pose may go early, which the next makes up for. */
const EARLINESS = 0.5;

interface SenderOptions {
  tuning: StreamTuning;
  transport: Pick<Transport, "send" | "sendInOrder">;
  guard: Pick<Guard, "tag">;
  localNow(): number;
  clock: { readonly offsetMs: number };
  log: { readonly latestEvent: number };
  redundancy: Pick<RedundantSender, "owes" | "owedTo" | "latestOwnIndex">;
  channels: Pick<Channels, "intervalMs" | "fill" | "drain">;
  own: BodySampler;
}

/** Decides what is due to each other peer, and sends it as one datagram. */
export class Sender {
  /** Everyone within this many metres gets the full rate. */
  nimbus = 0;
  readonly #partnerChecks: ((id: string) => boolean)[] = [];
  /** Whether something that this participant is moving is near to that spot. */
  isMovingNear: (position: Vec3) => boolean = () => false;
  readonly #region = new Region();
  #isClosed = false;
  #sample: Sample | undefined;
  readonly #predictions = new Map<PoseTraffic, { sample?: Sample; body: BodyExtrapolator }>();

  constructor(
    private readonly peers: PeerTable,
    private readonly options: SenderOptions,
  ) {}

  /** A partner shares an object with this participant, or is about to, and gets the highest rate at any distance. */
  addPartnerCheck(isPartner: (id: string) => boolean): void {
    this.#partnerChecks.push(isPartner);
  }

  isPartner(id: string): boolean {
    for (const isPartner of this.#partnerChecks) if (isPartner(id)) return true;
    return false;
  }

  trafficTo({ id, presence, position, region, isDistant }: RemotePeer): PoseTraffic {
    if (isDistant) return "far";
    if (this.isPartner(id)) return "partner";
    if (!this.options.tuning.byDistance) return "near";
    if (presence && presence.state !== "here") return "far";
    const away = distance(position, this.options.own.body.head.position);
    return away < Math.max(this.nimbus, presence?.focus ?? 0) || this.isMovingNear(position)
      ? "near"
      : this.#region.trafficTo(region);
  }

  /** With "poses", only a pose can be the reason for a datagram. With "goodbye", everyone gets a last one. */
  send(occasion: "poses" | "anything" | "goodbye"): void {
    if (this.#isClosed) return;
    this.#isClosed = occasion === "goodbye";
    const { localNow, own, tuning } = this.options;
    const { traffic } = tuning;
    const nowMs = localNow();
    const sample = own.sample(nowMs);
    this.#region.follow(own.body.head.position);
    this.#sample = sample;
    const due: { peer: RemotePeer; kind: PoseTraffic }[] = [];
    for (const peer of this.peers.known.values()) {
      if (peer.hasLeft || (peer.isDistant && occasion === "poses") || !this.peers.isReachable(peer)) continue;
      if (occasion !== "goodbye" && !this.#isTurnOf(peer, nowMs)) continue;
      const { outbox, clock } = peer;
      const kind = this.trafficTo(peer);
      peer.traffic = kind;
      const sinceMs = nowMs - outbox.sentMs;
      const isPresent = this.peers.isPresent(peer);
      const isDue =
        occasion === "goodbye" ||
        (occasion === "anything" &&
          !this.#isEarly(peer, nowMs) &&
          sinceMs >= this.#intervalFor(peer, isPresent, nowMs)) ||
        (isPresent &&
          !peer.isDistant &&
          outbox.pacer.wants(sample, this.#predict, kind, clock.quickestRoundTripMs / 2, nowMs, sinceMs));
      if (isDue) due.push({ peer, kind });
    }
    // On a narrow uplink, the last in line waits for all the others.
    for (const { peer, kind } of due.sort((a, b) => traffic[a.kind].priority - traffic[b.kind].priority))
      if (this.#isClosed && this.options.channels.drain(peer)) this.#drain(peer, sample, kind, nowMs);
      else this.#post(peer, this.#compose(peer, sample, kind, nowMs), sample, kind);
  }

  /** What the latest sample predicts is the same for every receiver, so it is worked out once. */
  readonly #predict = (kind: PoseTraffic): BodyExtrapolator => {
    const prediction = this.#predictions.get(kind) ?? { body: new BodyExtrapolator() };
    if (!this.#sample || prediction.sample === this.#sample) return prediction.body;
    prediction.sample = this.#sample;
    prediction.body.set(this.#sample, this.options.tuning, kind, true);
    this.#predictions.set(kind, prediction);
    return prediction.body;
  };

  /** Whether the gap that the receiver asks for lets anything go now. */
  #isTurnOf(peer: RemotePeer, nowMs: number): boolean {
    const { leastGapMs, outbox } = peer;
    const hasNewRecord = outbox.hurriedUpdate < this.options.redundancy.latestOwnIndex;
    if (leastGapMs > 0) return nowMs >= outbox.nextTurnMs - leastGapMs * (hasNewRecord ? 2 : EARLINESS);
    // A receiver has until the end of the greeting to measure what it can take, and say so.
    if (hasNewRecord || !this.#isGreeting(peer)) return true;
    return nowMs - outbox.sentMs >= Math.min(GREETING_INTERVAL_MS, this.options.channels.intervalMs(peer));
  }

  /** Only a pose that is needed, or a new record, goes before its turn. */
  #isEarly({ leastGapMs, outbox }: RemotePeer, nowMs: number): boolean {
    return (
      leastGapMs > 0 && nowMs < outbox.nextTurnMs && outbox.hurriedUpdate === this.options.redundancy.latestOwnIndex
    );
  }

  #isGreeting({ firstHeardMs, knownSinceMs }: RemotePeer): boolean {
    return this.peers.listenedMs - Math.max(firstHeardMs, knownSinceMs) < GREETING_MS;
  }

  /** Nobody will be here to repeat these, and the goodbye must not overtake them. */
  #drain(peer: RemotePeer, sample: Sample, kind: PoseTraffic, nowMs: number): void {
    const { channels, transport } = this.options;
    // The records go that way already, and would leave no room.
    peer.outbox.acknowledgedUpdates = Number.POSITIVE_INFINITY;
    for (let left = MOST_DRAINED, goodbye = false; !goodbye; left--) {
      const datagram = this.#compose(peer, sample, kind, nowMs);
      goodbye = left === 0 || !channels.drain(peer);
      transport.sendInOrder(peer.id, encodeDatagram({ ...datagram, goodbye }));
    }
  }

  /** The shortest interval asked for by anything, other than a pose, that is waiting to go. */
  #intervalFor(peer: RemotePeer, isPresent: boolean, nowMs: number): number {
    const { outbox } = peer;
    const { tuning, redundancy, channels } = this.options;
    const { traffic } = tuning;
    if (peer.isDistant) {
      const ackMs = outbox.owesAck ? traffic.far.intervalMs : Number.POSITIVE_INFINITY;
      return isPresent ? Math.min(ackMs, channels.intervalMs(peer)) : Number.POSITIVE_INFINITY;
    }
    const idleMs = this.#isGreeting(peer) ? GREETING_INTERVAL_MS : traffic.heartbeat.intervalMs;
    if (!isPresent) return idleMs;
    if (traffic.records.reliability !== "ordered" && redundancy.owes(outbox.acknowledgedUpdates, nowMs))
      return traffic.records.intervalMs;
    return Math.min(
      channels.intervalMs(peer),
      outbox.owesAck ? traffic.acknowledgement.intervalMs : idleMs,
      // Only those who are close enough to see a hand stop are worth hurrying for.
      outbox.restSeq === undefined ? idleMs : traffic.rest.intervalMs * peer.patience ** 2,
      outbox.acknowledgedPresence === this.peers.presence ? idleMs : traffic.presence.intervalMs,
      idleMs,
    );
  }

  #compose(peer: RemotePeer, sample: Sample, kind: PoseTraffic, nowMs: number): Datagram {
    const { tuning, redundancy, log, channels } = this.options;
    const { records, [kind]: poses } = tuning.traffic;
    const { outbox } = peer;
    const { updates, through } =
      records.reliability === "ordered" || peer.isDistant
        ? { updates: [], through: 0 }
        : redundancy.owedTo(peer.id, outbox.acknowledgedUpdates, nowMs);
    if (records.reliability === "newest") outbox.acknowledgedUpdates = through;
    // It does not fit beside a full load of records. Records go first, as they are soon acknowledged.
    const isOwed = outbox.acknowledgedPresence !== this.peers.presence && updates.length === 0 && !peer.isDistant;
    const presence = isOwed ? this.peers.presence : undefined;
    const frame: Frame = {
      seq: outbox.nextSeq,
      sentMs: Math.round(nowMs),
      ack: this.peers.listenedMs - peer.linkHeardMs < FRESH_MS ? peer.newestSeq : undefined,
      event: log.latestEvent,
      traffic: kind,
      sample,
    };
    if (!isAtRest(sample)) outbox.restSeq = undefined;
    else if (outbox.pacer.isNews(sample)) outbox.restSeq = frame.seq;
    const base = outbox.base(nowMs);
    const datagram: Datagram = {
      epochs: base ? undefined : { own: peer.epoch, theirs: peer.theirEpoch },
      report: peer.isDistant ? undefined : this.#reportFor(peer, nowMs),
      presence,
      updates,
      sections: [],
      wantsAck:
        updates.length > 0
          ? records.reliability === "reliable"
          : isOwed || (outbox.restSeq !== undefined && poses.patience === 1),
      goodbye: this.#isClosed,
      frame: encodeFrame(frame, base),
    };
    const onAcks = [
      (): void => {
        outbox.acknowledgedUpdates = Math.max(outbox.acknowledgedUpdates, through);
        if (presence) outbox.acknowledgedPresence = presence;
      },
    ];
    channels.fill(peer, datagram, onAcks);
    // No heartbeat will come to acknowledge them.
    datagram.wantsAck ||= peer.isDistant && datagram.sections.length > 0;
    outbox.file(frame, onAcks);
    // What goes in order will arrive, so it needs no word back.
    if (poses.reliability === "ordered") {
      outbox.acknowledge(frame.seq % SHORT_SEQS);
      datagram.wantsAck = false;
    }
    return datagram;
  }

  #reportFor({ clock: { leastLag }, meter, outbox, firstHeardMs }: RemotePeer, nowMs: number): LinkReport | undefined {
    const { tuning, clock } = this.options;
    const isGreeting = this.peers.listenedMs - firstHeardMs < GREETING_MS;
    if (leastLag === undefined || (!isGreeting && nowMs - outbox.reportedMs < tuning.traffic.report.intervalMs))
      return undefined;
    outbox.reportedMs = nowMs;
    return {
      leastLag,
      roomOffsetMs: clock.offsetMs,
      queueMs: meter.takeQueueMs(),
      jitterMs: meter.jitterMs,
      lossPercent: 100 * meter.loss,
    };
  }

  #post(peer: RemotePeer, datagram: Datagram, sample: Sample, kind: PoseTraffic): void {
    const { transport, localNow, tuning } = this.options;
    const { traffic } = tuning;
    const { self, known, listenedMs } = this.peers;
    const { outbox } = peer;
    const nowMs = localNow();
    const relay = peer.isDistant ? undefined : chooseRelay(self, peer, known, listenedMs);
    const bytes = encodeDatagram(relay ? { ...datagram, relay: { origin: self, destination: peer.id } } : datagram);
    if (relay) this.options.guard.tag(peer.id, bytes);
    transport[traffic[kind].reliability === "ordered" ? "sendInOrder" : "send"](relay?.id ?? peer.id, bytes);
    // Nobody will be here to repeat it.
    if (datagram.goodbye && !relay) transport.sendInOrder(peer.id, bytes);
    // Our own link is still tried now and then, or nobody would learn that it had come back.
    if (relay && nowMs - outbox.probedMs >= traffic.heartbeat.intervalMs) {
      outbox.probedMs = nowMs;
      transport.send(peer.id, encodeDatagram(datagram));
    }
    if (peer.leastGapMs > 0) this.#takeTurn(peer, nowMs, () => transport.send(relay?.id ?? peer.id, bytes));
    else outbox.copiedMs = nowMs - 0.9 * PROBE_MS;
    peer.isRelayed = relay !== undefined;
    outbox.sentMs = nowMs;
    outbox.owesAck = false;
    outbox.hurriedUpdate = this.options.redundancy.latestOwnIndex;
    outbox.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
    outbox.pacer.noteSent(sample, kind, bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
  }

  #takeTurn({ leastGapMs, outbox }: RemotePeer, nowMs: number, sendCopy: () => void): void {
    const isProbe = nowMs - outbox.copiedMs >= PROBE_MS;
    if (isProbe) outbox.copiedMs = nowMs;
    for (let copy = 1; isProbe && copy < PROBE_COPIES; copy++) sendCopy();
    // Turns fall between frames, so one that was taken a little late is not lost.
    const lastTurnMs = Math.max(outbox.nextTurnMs, nowMs - Math.min(FRAME_MS, leastGapMs / 2));
    outbox.nextTurnMs = lastTurnMs + leastGapMs;
  }
}
