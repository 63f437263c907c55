import { limits } from "../limits.ts";
import { decodeFrame, type Frame } from "../pose/frame-coding.ts";
import { PACKET_OVERHEAD_BYTES } from "../pose/traffic.ts";
import type { Transport } from "../transport/port.ts";
import type { Channels } from "../wire/channel.ts";
import { type Datagram, DatagramError, decodeBare, decodeDatagram, type LinkReport } from "../wire/datagram.ts";
import type { PeerTable } from "./peer-table.ts";
import type { RemotePeer } from "./remote-peer.ts";
import type { RoomClock } from "./room-clock.ts";

interface ReceiverOptions {
  transport: Pick<Transport, "send">;
  localNow(): number;
  clock: Pick<RoomClock, "catchUp" | "follow">;
  channels: Pick<Channels, "read" | "readBare">;
  takeUpdate(update: Uint8Array): boolean;
  onHeard(peer: RemotePeer): void;
  dropped(cause: string): void;
}

/** Checks each datagram that arrives, and hands its parts to what they are for. */
export class Receiver {
  private readonly arrivals = new Map<string, number>();
  private arrivalsSinceMs = 0;

  constructor(
    private readonly peers: PeerTable,
    private readonly options: ReceiverOptions,
  ) {}

  receive(from: string, bytes: Uint8Array, isForwarded: boolean): void {
    const { peers } = this;
    const { transport, channels, takeUpdate, localNow, dropped } = this.options;
    const bare = decodeBare(bytes);
    if (bare) channels.readBare(from, bare, isForwarded);
    const datagram = !bare && this.isWithinRate(from) && this.decode(bytes);
    if (!datagram) return;
    const { origin = from, destination = peers.self } = datagram.relay ?? {};
    if (destination !== peers.self) {
      if (origin === from) transport.send(destination, bytes);
      return;
    }
    const peer = peers.peerIn(origin, datagram.epochs);
    const frame = peer && !peer.hasLeft && this.readFrame(peer, datagram);
    if (!peer || !frame) return;
    if (peer.newestSeq === undefined) peer.firstHeardMs = peers.listenedMs;
    peer.heardMs = peers.listenedMs;
    const route = from !== origin ? "relayed" : isForwarded ? "forwarded" : "direct";
    const wasDirect = peers.hears(peer, "direct");
    if (route === "direct" && !wasDirect) peer.measureAfresh();
    peer.heardByMs[route] = peers.listenedMs;
    peer.meter.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, localNow());
    if (frame.ack !== undefined) peer.outbox.acknowledge(frame.ack);
    peer.outbox.owesAck ||= datagram.wantsAck;
    const isNewest = peer.file(frame, localNow(), route === "direct" || !wasDirect);
    // Records go first, so that the sample beside them is already supported.
    for (const update of datagram.updates) if (!takeUpdate(update)) dropped("malformed update");
    if (isNewest) this.takeNews(peer, datagram, frame);
    for (const section of datagram.sections) if (!channels.read(peer, section, isNewest)) dropped("malformed datagram");
    if (isNewest) peer.hasLeft = datagram.goodbye;
  }

  private takeNews(peer: RemotePeer, { report, presence }: Datagram, frame: Frame): void {
    if (report) {
      peer.hearReport(report);
      this.setClockBy(peer, report);
    }
    if (presence) this.peers.hearPresence(peer, presence);
    peer.show(frame, this.options.localNow());
    this.options.onHeard(peer);
  }

  /** S5: the timekeeper is whoever has the lowest id. */
  private setClockBy(peer: RemotePeer, { roomOffsetMs }: LinkReport): void {
    let timekeeper = this.peers.self;
    let slowestMs = 0;
    for (const other of this.peers.known.values()) {
      if (!other.report || !this.peers.isPresent(other)) continue;
      if (other.id < timekeeper) timekeeper = other.id;
      slowestMs = Math.max(slowestMs, other.clock.quickestRoundTripMs);
    }
    const { lag, quickestRoundTripMs, offsetMs } = peer.clock;
    const isTimekeeper = peer.id === timekeeper;
    // A jump cannot be undone, so it rests on this datagram alone: older ones may be from before a sleep.
    this.options.clock.catchUp(roomOffsetMs - lag + quickestRoundTripMs / 2, isTimekeeper ? 0 : slowestMs / 2);
    if (isTimekeeper) this.options.clock.follow(roomOffsetMs - offsetMs);
  }

  private isWithinRate(link: string): boolean {
    const nowMs = this.options.localNow();
    if (nowMs - this.arrivalsSinceMs >= 1_000) {
      this.arrivals.clear();
      this.arrivalsSinceMs = nowMs;
    }
    const count = (this.arrivals.get(link) ?? 0) + 1;
    this.arrivals.set(link, count);
    if (count > limits.datagramsPerSecond) this.options.dropped("too many datagrams");
    return count <= limits.datagramsPerSecond;
  }

  private decode(bytes: Uint8Array): Datagram | undefined {
    try {
      return decodeDatagram(bytes);
    } catch (error) {
      if (!(error instanceof DatagramError)) throw error;
      this.options.dropped(error.message);
      return undefined;
    }
  }

  private readFrame(peer: RemotePeer, { frame }: Datagram): Frame | undefined {
    try {
      return decodeFrame(frame, (shortSeq) => peer.takeBase(shortSeq));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.options.dropped("malformed datagram");
      return undefined;
    }
  }
}
