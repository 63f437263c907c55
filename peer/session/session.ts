import { limits } from "../limits.ts";
import type { AntiEntropy } from "../log/anti-entropy.ts";
import type { RecordLog } from "../log/record-log.ts";
import type { RedundantSender } from "../log/redundant-sender.ts";
import { EYE_HEIGHT, UNTURNED } from "../math.ts";
import { BodySampler } from "../pose/sampler.ts";
import type { StreamTuning } from "../pose/traffic.ts";
import { checkedBody } from "../pose/validation.ts";
import type { Transport } from "../transport/port.ts";
import { type Body, HANDS, type Hand, type LinkView } from "../types.ts";
import { Channels } from "../wire/channel.ts";
import { FlowControl } from "./flow-control.ts";
import { linksOf } from "./link-status.ts";
import { type Guard, PeerTable } from "./peer-table.ts";
import { Receiver } from "./receiver.ts";
import type { RemotePeer } from "./remote-peer.ts";
import type { RoomClock } from "./room-clock.ts";
import { Sender } from "./sender.ts";
import { SlowStream } from "./slow-stream.ts";

const AWAY_LETS_GO_MS = 10_000;

export interface SessionOptions {
  self: string;
  name: string;
  person: string;
  isInvisible: boolean;
  tuning: StreamTuning;
  transport: Pick<Transport, "send" | "sendInOrder" | "fanOut">;
  guard: Guard;
  localNow(): number;
  clock: RoomClock;
  log: Pick<RecordLog, "appliedOf" | "latestEvent">;
  redundancy: Pick<RedundantSender, "owes" | "owedTo" | "latestOwnIndex">;
  antiEntropy: Pick<AntiEntropy, "size" | "hearSize">;
  /** Returns false if it is malformed. */
  takeUpdate(update: Uint8Array): boolean;
  /** The newest datagram so far has come from this peer. */
  onHeard(peer: RemotePeer): void;
  dropped(cause: string): void;
}

/** This participant and the others, as their datagrams show them. */
export class Session {
  readonly channels = new Channels();
  readonly own = new BodySampler({ head: { position: [0, EYE_HEIGHT, 0], orientation: UNTURNED } });
  readonly peers: PeerTable;
  readonly sender: Sender;
  readonly receiver: Receiver;
  readonly stream: SlowStream | undefined;
  hasTracked = false;
  readonly #flow: FlowControl;
  #focus = 0;
  #awaySinceMs: number | undefined;
  readonly #holdChecks: ((hand: Hand) => boolean)[] = [];
  readonly #localNow: () => number;

  constructor(options: SessionOptions) {
    const { name, person, isInvisible, localNow } = options;
    const { channels, own } = this;
    const { fanOut } = options.transport;
    this.#localNow = localNow;
    this.peers = new PeerTable(
      { ...options, channels, fanOut },
      // Until it says where it is, nobody is far from it.
      { name, person, state: isInvisible ? "invisible" : "here", focus: limits.coordinateMetres },
    );
    this.sender = new Sender(this.peers, { ...options, channels, own });
    this.#flow = new FlowControl(this.peers);
    this.receiver = new Receiver(this.peers, { ...options, channels, flow: this.#flow });
    const isPartner = (id: string): boolean => this.sender.isPartner(id);
    this.stream = fanOut && new SlowStream(this.peers, { ...options, fanOut, own, isPartner });
    // The deliveries that are for comparison send what they send, whatever the receiver can take.
    if (options.tuning.traffic.records.reliability === "reliable") channels.add("flow control", this.#flow);
  }

  listen(elapsedMs: number): void {
    this.peers.listen(elapsedMs);
    this.receiver.frame();
    this.#flow.frame();
  }

  get isAway(): boolean {
    return this.#awaySinceMs !== undefined;
  }

  /** Whatever the hands hold should be let go. */
  get isLongAway(): boolean {
    return this.#localNow() - (this.#awaySinceMs ?? Number.POSITIVE_INFINITY) >= AWAY_LETS_GO_MS;
  }

  /** Each module that lets hands hold things says which are full. */
  addHoldCheck(isHolding: (hand: Hand) => boolean): void {
    this.#holdChecks.push(isHolding);
  }

  isHolding(hand: Hand): boolean {
    return this.#holdChecks.some((check) => check(hand));
  }

  track(body: Body, ageMs: number): void {
    if (typeof ageMs !== "number" || !(Math.abs(ageMs) <= limits.poseAgeMs))
      throw new RangeError(`track: ageMs must be a number from -${limits.poseAgeMs} to ${limits.poseAgeMs}`);
    const copy = checkedBody(body);
    // A hand that loses tracking stays where it was, with what it holds.
    for (const hand of HANDS) if (!copy[hand] && this.isHolding(hand)) copy[hand] = this.own.body[hand];
    this.own.track(copy, this.#localNow(), ageMs);
    if (!this.hasTracked) this.peers.changePresence({ focus: this.#focus });
    this.hasTracked = true;
  }

  setAway(isAway: boolean): void {
    if (Boolean(isAway) === this.isAway) return;
    this.#awaySinceMs = isAway ? this.#localNow() : undefined;
    if (this.peers.presence.state !== "invisible") this.peers.changePresence({ state: isAway ? "away" : "here" });
  }

  setAura({ focus = this.#focus, nimbus = this.sender.nimbus }: { focus?: number; nimbus?: number }): void {
    if (![focus, nimbus].every((metres) => typeof metres === "number" && metres >= 0))
      throw new RangeError("focus and nimbus are distances, from 0 up");
    this.#focus = Math.min(focus, limits.coordinateMetres);
    if (this.hasTracked) this.peers.changePresence({ focus: this.#focus });
    this.sender.nimbus = nimbus;
  }

  links(): LinkView[] {
    return linksOf(this.peers, (peer) => this.sender.trafficTo(peer), this.#localNow());
  }
}
