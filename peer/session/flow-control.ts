import * as encoding from "lib0/encoding";
import type { PoseTraffic } from "../pose/traffic.ts";
import type { Channel, Link, Outgoing } from "../wire/channel.ts";
import { readInteger, tryDecode } from "../wire/fields.ts";
import { CapacityMeter } from "./capacity.ts";
import type { PeerTable } from "./peer-table.ts";

/** Senders share this much of a queue's time. The rest keeps it short, for records. */
const UTILISATION = 0.7;
/** And only this much while more than a few datagrams are waiting. */
const DRAINING_UTILISATION = 0.25;
const LONG_QUEUE = 5;
const SHARES: Record<PoseTraffic, number> = { partner: 1.25, near: 1, middle: 0.4, far: 0.25 };
/** No sender is quicker than this anyway. */
const SHORTEST_GAP_MS = 10;
/** A peer must still be heard, however little can be taken. */
const LONGEST_GAP_MS = 700;
const SHARE_OUT_MS = 100;
/** A gap that has changed by less than this share is not worth telling. */
const LEAST_CHANGE = 0.15;
const REPEAT_MS = 100;

/** Shares what this peer can take in among its senders, tells each the least gap to leave, and hears what they can take. */
export class FlowControl implements Channel {
  readonly meter = new CapacityMeter();
  /** Whether it is the processor that holds senders back. */
  isShortOfTime = false;
  readonly #asked = new WeakMap<Link, { gapMs: number; acknowledgedMs: number }>();
  #sharedMs = 0;
  #isLimiting = false;

  constructor(private readonly peers: PeerTable) {}

  frame(): void {
    const { peers, meter } = this;
    if (peers.listenedMs - this.#sharedMs < SHARE_OUT_MS) return;
    this.#sharedMs = peers.listenedMs;
    const utilisation = meter.waitedMs > LONG_QUEUE * meter.queueServiceMs ? DRAINING_UTILISATION : UTILISATION;
    const serviceMs = Math.max(meter.queueServiceMs / utilisation, meter.processorServiceMs);
    if (!this.#isLimiting && serviceMs * peers.known.size < SHORTEST_GAP_MS) return;
    const senders = [...peers.known.values()].filter((peer) => !peer.isDistant && peers.isInRoom(peer));
    const shares = senders.map(({ body }) => SHARES[body.newest?.traffic ?? "near"]);
    const roundMs = serviceMs * shares.reduce((sum, share) => sum + share, 0);
    this.#isLimiting = roundMs >= SHORTEST_GAP_MS;
    this.isShortOfTime = this.#isLimiting && serviceMs === meter.processorServiceMs;
    for (const [index, peer] of senders.entries()) {
      const gapMs = this.#isLimiting ? Math.min(LONGEST_GAP_MS, Math.round(roundMs / (shares[index] ?? 1))) : 0;
      const asked = this.#asked.get(peer) ?? { gapMs: 0, acknowledgedMs: 0 };
      if (Math.abs(gapMs - asked.gapMs) > LEAST_CHANGE * asked.gapMs) asked.gapMs = gapMs;
      this.#asked.set(peer, asked);
    }
  }

  intervalMs(link: Link): number {
    const asked = this.#asked.get(link);
    return asked && asked.gapMs !== asked.acknowledgedMs ? REPEAT_MS : Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    const asked = this.#asked.get(link);
    if (!asked || asked.gapMs === asked.acknowledgedMs || mostBytes < 2) return undefined;
    const { gapMs } = asked;
    // It may arrive and not be acknowledged, so even a return to the old gap must be told.
    asked.acknowledgedMs = -1;
    const onAck = (): void => {
      asked.acknowledgedMs = gapMs;
    };
    return { bytes: encoding.encode((out) => encoding.writeVarUint(out, gapMs)), onAck };
  }

  read({ id }: Link, bytes: Uint8Array, isNewest: boolean): boolean {
    const gapMs = tryDecode(bytes, (input) => readInteger(input, LONGEST_GAP_MS));
    const peer = this.peers.known.get(id);
    if (peer && isNewest && gapMs !== undefined) peer.outbox.pacer.leastGapMs = gapMs;
    return gapMs !== undefined;
  }
}
