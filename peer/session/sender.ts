import type { RedundantSender } from "../log/redundant-sender.ts";
import { distance, type Vec3 } from "../math.ts";
import { type Extrapolators, extrapolatorsOf } from "../pose/extrapolator.ts";
import { encodeFrame, type Frame, SHORT_SEQS } from "../pose/frame-coding.ts";
import { Region } from "../pose/regions.ts";
import { isAtRest, type Sample } from "../pose/sample.ts";
import type { BodySampler } from "../pose/sampler.ts";
import { PACKET_OVERHEAD_BYTES, type PoseTraffic, type StreamTuning } from "../pose/traffic.ts";
import type { Transport } from "../transport/port.ts";
import type { Channels } from "../wire/channel.ts";
import { type Datagram, encodeDatagram, type LinkReport } from "../wire/datagram.ts";
import { FRESH_MS } from "../wire/outbox.ts";
import type { PeerTable } from "./peer-table.ts";
import { chooseRelay } from "./relay.ts";
import type { RemotePeer } from "./remote-peer.ts";

/** A new link talks quickly for this long, so that the clocks agree before anyone can race. */
const GREETING_MS = 700;
const GREETING_INTERVAL_MS = 45;
/** Datagrams to one peer on leaving, which is well within what it takes in a second. */
const MOST_DRAINED = 1_000;

interface SenderOptions {
  tuning: StreamTuning;
  transport: Pick<Transport, "send" | "sendInOrder">;
  localNow(): number;
  clock: { readonly offsetMs: number };
  log: { readonly latestEvent: number };
  redundancy: Pick<RedundantSender, "owes" | "owedTo">;
  channels: Pick<Channels, "intervalMs" | "fill" | "drain">;
  own: BodySampler;
}

/** Decides what is due to each other peer, and sends it as one datagram. */
export class Sender {
  /** Everyone within this many metres gets the full rate. */
  nimbus = 0;
  private readonly partnerChecks: ((id: string) => boolean)[] = [];
  /** Whether something that this participant is moving is near to that spot. */
  isMovingNear: (position: Vec3) => boolean = () => false;
  private readonly region = new Region();
  private isClosed = false;

  constructor(
    private readonly peers: PeerTable,
    private readonly options: SenderOptions,
  ) {}

  /** A partner shares an object with this participant, or is about to, and gets the highest rate at any distance. */
  addPartnerCheck(isPartner: (id: string) => boolean): void {
    this.partnerChecks.push(isPartner);
  }

  trafficTo({ id, presence, position, region }: RemotePeer): PoseTraffic {
    for (const isPartner of this.partnerChecks) if (isPartner(id)) return "partner";
    if (!this.options.tuning.byDistance) return "near";
    if (presence && presence.state !== "here") return "far";
    const away = distance(position, this.options.own.body.head.position);
    return away < Math.max(this.nimbus, presence?.focus ?? 0) || this.isMovingNear(position)
      ? "near"
      : this.region.trafficTo(region);
  }

  /** With "poses", only a pose can be the reason for a datagram. With "goodbye", everyone gets a last one. */
  send(occasion: "poses" | "anything" | "goodbye"): void {
    if (this.isClosed) return;
    this.isClosed = occasion === "goodbye";
    const { localNow, own, tuning } = this.options;
    const { traffic } = tuning;
    const nowMs = localNow();
    const sample = own.sample(nowMs);
    this.region.follow(own.body.head.position);
    // What the sample predicts is the same for every receiver, so it is worked out once.
    const predicted: Partial<Record<PoseTraffic, Extrapolators>> = {};
    const fresh = (kind: PoseTraffic): Extrapolators => {
      predicted[kind] ??= extrapolatorsOf(sample, [], kind, tuning);
      return predicted[kind];
    };
    const due: { peer: RemotePeer; kind: PoseTraffic }[] = [];
    for (const peer of this.peers.known.values()) {
      if (peer.hasLeft || !this.peers.isReachable(peer)) continue;
      const { outbox, clock } = peer;
      const kind = this.trafficTo(peer);
      peer.traffic = kind;
      const sinceMs = nowMs - outbox.sentMs;
      const isPresent = this.peers.isPresent(peer);
      const isDue =
        occasion === "goodbye" ||
        (occasion === "anything" && sinceMs >= this.intervalFor(peer, isPresent, nowMs)) ||
        (isPresent && outbox.pacer.wants(sample, fresh, kind, clock.quickestRoundTripMs / 2, nowMs, sinceMs));
      if (isDue) due.push({ peer, kind });
    }
    // On a narrow uplink, the last in line waits for all the others.
    for (const { peer, kind } of due.sort((a, b) => traffic[a.kind].priority - traffic[b.kind].priority))
      if (this.isClosed && this.options.channels.drain(peer)) this.drain(peer, sample, kind, nowMs);
      else this.post(peer, this.compose(peer, sample, kind, nowMs), sample, kind);
  }

  /** Nobody will be here to repeat these, and the goodbye must not overtake them. */
  private drain(peer: RemotePeer, sample: Sample, kind: PoseTraffic, nowMs: number): void {
    const { channels, transport } = this.options;
    // The records go that way already, and would leave no room.
    peer.outbox.acknowledgedUpdates = Number.POSITIVE_INFINITY;
    for (let left = MOST_DRAINED, goodbye = false; !goodbye; left--) {
      const datagram = this.compose(peer, sample, kind, nowMs);
      goodbye = left === 0 || !channels.drain(peer);
      transport.sendInOrder(peer.id, encodeDatagram({ ...datagram, goodbye }));
    }
  }

  /** The shortest interval asked for by anything, other than a pose, that is waiting to go. */
  private intervalFor(peer: RemotePeer, isPresent: boolean, nowMs: number): number {
    const { outbox } = peer;
    const { tuning, redundancy, channels } = this.options;
    const { traffic } = tuning;
    const isGreeting = this.peers.listenedMs - Math.max(peer.firstHeardMs, peer.knownSinceMs) < GREETING_MS;
    const idleMs = isGreeting ? GREETING_INTERVAL_MS : traffic.heartbeat.intervalMs;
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

  private compose(peer: RemotePeer, sample: Sample, kind: PoseTraffic, nowMs: number): Datagram {
    const { tuning, redundancy, log, channels } = this.options;
    const { records, [kind]: poses } = tuning.traffic;
    const { outbox } = peer;
    const { updates, through } =
      records.reliability === "ordered"
        ? { updates: [], through: 0 }
        : redundancy.owedTo(peer.id, outbox.acknowledgedUpdates, nowMs);
    if (records.reliability === "newest") outbox.acknowledgedUpdates = through;
    // It does not fit beside a full load of records. Records go first, as they are soon acknowledged.
    const isOwed = outbox.acknowledgedPresence !== this.peers.presence && updates.length === 0;
    const presence = isOwed ? this.peers.presence : undefined;
    const frame: Frame = {
      seq: outbox.nextSeq,
      sentMs: Math.round(nowMs),
      ack: this.peers.listenedMs - peer.heardMs < FRESH_MS ? peer.newestSeq : undefined,
      event: log.latestEvent,
      traffic: kind,
      sample,
    };
    if (!isAtRest(sample)) outbox.restSeq = undefined;
    else if (outbox.pacer.isNews(sample)) outbox.restSeq = frame.seq;
    const base = outbox.base(nowMs);
    const datagram: Datagram = {
      epochs: base ? undefined : { own: peer.epoch, theirs: peer.theirEpoch },
      report: this.reportFor(peer, nowMs),
      presence,
      updates,
      sections: [],
      wantsAck:
        updates.length > 0
          ? records.reliability === "reliable"
          : isOwed || (outbox.restSeq !== undefined && poses.patience === 1),
      goodbye: this.isClosed,
      frame: encodeFrame(frame, base),
    };
    const onAcks = [
      (): void => {
        outbox.acknowledgedUpdates = Math.max(outbox.acknowledgedUpdates, through);
        if (presence) outbox.acknowledgedPresence = presence;
      },
    ];
    channels.fill(peer, datagram, onAcks);
    outbox.file(frame, onAcks);
    // What goes in order will arrive, so it needs no word back.
    if (poses.reliability === "ordered") {
      outbox.acknowledge(frame.seq % SHORT_SEQS);
      datagram.wantsAck = false;
    }
    return datagram;
  }

  private reportFor(
    { clock: { leastLag }, meter, outbox, firstHeardMs }: RemotePeer,
    nowMs: number,
  ): LinkReport | undefined {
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

  private post(peer: RemotePeer, datagram: Datagram, sample: Sample, kind: PoseTraffic): void {
    const { transport, localNow, tuning } = this.options;
    const { traffic } = tuning;
    const { self, known, listenedMs } = this.peers;
    const { outbox } = peer;
    const nowMs = localNow();
    const relay = chooseRelay(self, peer, known, listenedMs);
    const bytes = encodeDatagram(relay ? { ...datagram, relay: { origin: self, destination: peer.id } } : datagram);
    transport[traffic[kind].reliability === "ordered" ? "sendInOrder" : "send"](relay?.id ?? peer.id, bytes);
    // Our own link is still tried now and then, or nobody would learn that it had come back.
    if (relay && nowMs - outbox.probedMs >= traffic.heartbeat.intervalMs) {
      outbox.probedMs = nowMs;
      transport.send(peer.id, encodeDatagram(datagram));
    }
    peer.isRelayed = relay !== undefined;
    outbox.sentMs = nowMs;
    outbox.owesAck = false;
    outbox.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
    outbox.pacer.noteSent(sample, kind, bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
  }
}
