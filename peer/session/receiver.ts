import { limits } from "../limits.ts";
import { decodeFrame, type Frame } from "../pose/frame-coding.ts";
import { PACKET_OVERHEAD_BYTES } from "../pose/traffic.ts";
import type { Transport } from "../transport/port.ts";
import type { Channels } from "../wire/channel.ts";
import { type Datagram, DatagramError, decodeBare, decodeDatagram, type LinkReport } from "../wire/datagram.ts";
import type { FlowControl } from "./flow-control.ts";
import type { Guard, PeerTable } from "./peer-table.ts";
import type { RemotePeer } from "./remote-peer.ts";
import { REFINE_MS, type RoomClock } from "./room-clock.ts";

interface ReceiverOptions {
  transport: Pick<Transport, "send">;
  guard: Pick<Guard, "isFrom">;
  localNow(): number;
  clock: Pick<RoomClock, "catchUp" | "follow">;
  channels: Pick<Channels, "read" | "readBare">;
  flow: Pick<FlowControl, "meter" | "isShortOfTime">;
  takeUpdate(update: Uint8Array): boolean;
  onHeard(peer: RemotePeer): void;
  dropped(cause: string): void;
}

/** Checks each datagram that arrives, and hands its parts to what they are for. */
export class Receiver {
  readonly #arrivals = new Map<string, number>();
  #arrivalsSinceMs = 0;
  /** While time is short, a pose waits for the next frame, and is dropped if a newer one comes first. */
  readonly #unshown = new Map<RemotePeer, Frame>();

  constructor(
    private readonly peers: PeerTable,
    private readonly options: ReceiverOptions,
  ) {}

  frame(): void {
    if (this.#unshown.size === 0) return;
    for (const [peer, frame] of this.#unshown) this.#show(peer, frame);
    this.#unshown.clear();
  }

  receive(from: string, bytes: Uint8Array, isForwarded: boolean): void {
    const { peers } = this;
    const { transport, channels, flow, takeUpdate, localNow, dropped } = this.options;
    const nowMs = localNow();
    const bare = decodeBare(bytes);
    if (bare) flow.meter.noteArrival(nowMs, 0);
    if (bare) channels.readBare(from, bare, isForwarded);
    const datagram = !bare && this.#isWithinRate(from, nowMs) && this.#decode(bytes);
    if (!datagram) return;
    const { origin = from, destination = peers.self } = datagram.relay ?? {};
    if (destination !== peers.self) {
      if (origin === from) transport.send(destination, bytes);
      return;
    }
    // Not counted as a fault, since the first may come before their sender's certificate.
    if (origin !== from && !this.options.guard.isFrom(origin, from, bytes)) return;
    const peer = peers.peerIn(origin, datagram.epochs);
    const frame = peer && !peer.hasLeft && this.#readFrame(peer, datagram);
    if (!peer || !frame) return;
    peer.hear(peers.listenedMs);
    const route = from !== origin ? "relayed" : isForwarded ? "forwarded" : "direct";
    const wasDirect = peers.hears(peer, "direct");
    if (route === "direct" && !wasDirect) peer.measureAfresh();
    peer.heardByMs[route] = peers.listenedMs;
    peer.meter.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, nowMs);
    if (frame.ack !== undefined) peer.outbox.acknowledge(frame.ack);
    peer.outbox.owesAck ||= datagram.wantsAck;
    const isNewest = peer.file(frame, nowMs, route === "direct" || !wasDirect);
    flow.meter.noteArrival(nowMs, nowMs - frame.sentMs - (peer.clock.leastLag ?? 0));
    // Records go first, so that the sample beside them is already supported.
    for (const update of peer.isViewer ? [] : datagram.updates) if (!takeUpdate(update)) dropped("malformed update");
    // One of them may have been a removal.
    if (peers.known.get(origin) !== peer) return;
    if (isNewest) this.#takeNews(peer, datagram, frame);
    for (const section of datagram.sections) if (!channels.read(peer, section, isNewest)) dropped("malformed datagram");
    if (isNewest) peer.hasLeft = datagram.goodbye;
    // Records would have to be applied however few datagrams they came in.
    if (datagram.updates.length === 0) flow.meter.noteWork(localNow() - nowMs);
  }

  #takeNews(peer: RemotePeer, { report, presence }: Datagram, frame: Frame): void {
    if (report) {
      peer.hearReport(report);
      this.#setClockBy(peer, report);
    }
    if (presence) this.peers.hearPresence(peer, presence);
    if (this.options.flow.isShortOfTime && peer.body.newest) this.#unshown.set(peer, frame);
    else this.#show(peer, frame);
  }

  #show(peer: RemotePeer, frame: Frame): void {
    peer.show(frame, this.options.localNow());
    this.options.onHeard(peer);
  }

  /** S5: the timekeeper is whoever has the lowest id, of those with a link. The ring (R5) leads down to the lowest of all. */
  #setClockBy(peer: RemotePeer, { roomOffsetMs }: LinkReport): void {
    let timekeeper = this.peers.self;
    let slowestMs = 0;
    for (const other of this.peers.known.values()) {
      if (!other.report || other.isDistant || !this.peers.isPresent(other)) continue;
      if (other.id < timekeeper) timekeeper = other.id;
      slowestMs = Math.max(slowestMs, other.clock.quickestRoundTripMs);
    }
    const { lag, quickestRoundTripMs, offsetMs } = peer.clock;
    const isTimekeeper = peer.id === timekeeper;
    // A jump cannot be undone, so it rests on this datagram alone: older ones may be from before a sleep.
    this.options.clock.catchUp(roomOffsetMs - lag + quickestRoundTripMs / 2, isTimekeeper ? 0 : slowestMs / 2);
    // One who has just woken is still catching up with this clock, which must not fall back to meet it.
    const isSettled = this.peers.listenedMs - peer.returnedMs > REFINE_MS;
    if (isTimekeeper && isSettled) this.options.clock.follow(roomOffsetMs - offsetMs);
  }

  #isWithinRate(link: string, nowMs: number): boolean {
    if (nowMs - this.#arrivalsSinceMs >= 1_000) {
      this.#arrivals.clear();
      this.#arrivalsSinceMs = nowMs;
    }
    const count = (this.#arrivals.get(link) ?? 0) + 1;
    this.#arrivals.set(link, count);
    if (count > limits.datagramsPerSecond) this.options.dropped("too many datagrams");
    return count <= limits.datagramsPerSecond;
  }

  #decode(bytes: Uint8Array): Datagram | undefined {
    try {
      return decodeDatagram(bytes);
    } catch (error) {
      if (!(error instanceof DatagramError)) throw error;
      this.options.dropped(error.message);
      return undefined;
    }
  }

  #readFrame(peer: RemotePeer, { frame }: Datagram): Frame | undefined {
    try {
      return decodeFrame(frame, (shortSeq) => peer.takeBase(shortSeq));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.options.dropped("malformed datagram");
      return undefined;
    }
  }
}
