import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../limits.ts";
import type { AntiEntropy } from "../log/anti-entropy.ts";
import { decodeFrame, encodeFrame, type Frame } from "../pose/frame-coding.ts";
import { isAtRest } from "../pose/sample.ts";
import type { BodySampler } from "../pose/sampler.ts";
import type { FanOut } from "../transport/port.ts";
import { type Presence, readOffset, readPeer, readPresence, writePeer, writePresence } from "../wire/datagram.ts";
import { insist, readInteger, readList, tryDecode, writeList } from "../wire/fields.ts";
import { type Candidate, ringOf, wantedLinks } from "./link-choice.ts";
import type { PeerTable } from "./peer-table.ts";
import type { RemotePeer } from "./remote-peer.ts";

const INTERVAL_MS = 250;
const AT_REST_MS = 500;
/** Who the sender is goes whenever it changes, and this often for newcomers. */
const REPEAT_MS = 1_000;
/** A link that has been silent for this long may be changing its route, and the stream stands in for it. */
const LINK_SILENCE_MS = 400;

interface Broadcast {
  /** The sender's room clock less its local one. */
  roomOffsetMs: number;
  documentSize: number;
  about?: { presence: Presence; wants: string[] };
  frame: Frame;
}

interface SlowStreamOptions {
  fanOut: FanOut;
  localNow(): number;
  clock: { readonly offsetMs: number };
  log: { readonly latestEvent: number };
  antiEntropy: Pick<AntiEntropy, "size" | "hearSize">;
  own: BodySampler;
  isPartner(id: string): boolean;
  onHeard(peer: RemotePeer): void;
  dropped(cause: string): void;
}

/** R5: what each peer in a large room tells all the others, and the links that follow from it. Nothing is acknowledged. */
export class SlowStream {
  #wants: string[] = [];
  #chosenMs = Number.NEGATIVE_INFINITY;
  #sent = { atMs: Number.NEGATIVE_INFINITY, wasAtRest: false };
  #told: { atMs: number; presence?: Presence; wants: string } = { atMs: 0, wants: "" };

  constructor(
    private readonly peers: PeerTable,
    private readonly options: SlowStreamOptions,
  ) {}

  frame(): void {
    const nowMs = this.options.localNow();
    if (!this.options.fanOut.isBounded || nowMs - this.#chosenMs < INTERVAL_MS) return;
    this.#chosenMs = nowMs;
    // With the server lost no link can be made, so none is given up.
    if (this.peers.hearsStreams) this.#chooseLinks();
    this.#send(nowMs);
  }

  receive(from: string, bytes: Uint8Array): void {
    const { peers } = this;
    const { localNow, clock, antiEntropy, onHeard, dropped } = this.options;
    peers.streamedMs = peers.listenedMs;
    const peer = peers.peerIn(from, undefined);
    if (!peer || peer.hasLeft) return;
    const broadcast = tryDecode(bytes, readBroadcast);
    if (!broadcast) {
      dropped("malformed datagram");
      return;
    }
    const { roomOffsetMs, documentSize, about, frame } = broadcast;
    antiEntropy.hearSize(from, documentSize);
    peer.wants = about?.wants ?? peer.wants;
    if (!peer.isDistant && peers.listenedMs - peer.linkHeardMs < LINK_SILENCE_MS) return;
    peer.hear(peers.listenedMs);
    if (about) peers.hearPresence(peer, about.presence);
    if (peer.isDistant || !peer.report) peer.clock.noteOneWay(frame.sentMs, localNow(), roomOffsetMs - clock.offsetMs);
    peer.show(frame, localNow());
    onHeard(peer);
  }

  #chooseLinks(): void {
    const { peers } = this;
    const { fanOut, own, isPartner } = this.options;
    const members = [...peers.known.values()].filter(
      (peer) => fanOut.isDistant(peer.id) !== undefined && peers.isPresent(peer),
    );
    const others = members.map(
      (peer): Candidate => ({
        id: peer.id,
        position: peers.isShown(peer) ? peer.position : undefined,
        isLinked: !peer.isDistant,
        isPartner: isPartner(peer.id),
      }),
    );
    const position = peers.presence.state === "invisible" ? undefined : own.body.head.position;
    this.#wants = wantedLinks(peers.self, position, others);
    const willing = members.filter(
      ({ id, wants, isDistant }) => this.#wants.includes(id) && (wants?.includes(peers.self) ?? !isDistant),
    );
    fanOut.setLinks(new Set([...ringOf(peers.self, others), ...willing.map(({ id }) => id)]));
  }

  #send(nowMs: number): void {
    const { fanOut, own, clock, log, antiEntropy } = this.options;
    const { presence } = this.peers;
    const wants = this.#wants.toSorted();
    const { atMs, parts } = own.sample(nowMs);
    const sample = { atMs, parts: parts.map((part) => part && { ...part, fingers: undefined }) };
    const isNews = presence !== this.#told.presence || wants.join() !== this.#told.wants;
    if (!isNews && this.#sent.wasAtRest && isAtRest(sample) && nowMs - this.#sent.atMs < AT_REST_MS) return;
    this.#sent = { atMs: nowMs, wasAtRest: isAtRest(sample) };
    const about = isNews || nowMs - this.#told.atMs >= REPEAT_MS ? { presence, wants } : undefined;
    if (about) this.#told = { atMs: nowMs, presence, wants: wants.join() };
    const frame: Frame = {
      seq: 0,
      sentMs: Math.round(nowMs),
      ack: undefined,
      event: log.latestEvent,
      traffic: "far",
      sample,
    };
    const broadcast = { roomOffsetMs: clock.offsetMs, documentSize: antiEntropy.size, about, frame };
    fanOut.broadcast(encoding.encode((out) => writeBroadcast(out, broadcast)));
  }
}

function writeBroadcast(out: encoding.Encoder, { roomOffsetMs, documentSize, about, frame }: Broadcast): void {
  encoding.writeVarInt(out, Math.round(roomOffsetMs));
  encoding.writeVarUint(out, documentSize);
  encoding.writeUint8(out, Number(about !== undefined));
  if (about) {
    writePresence(out, about.presence);
    writeList(out, about.wants, writePeer);
  }
  encoding.writeUint8Array(out, encodeFrame(frame, undefined));
}

const readBroadcast = (input: decoding.Decoder): Broadcast => ({
  roomOffsetMs: readOffset(input),
  documentSize: readInteger(input),
  about: readInteger(input, 1)
    ? { presence: readPresence(input), wants: readList(input, limits.links, readPeer) }
    : undefined,
  frame: insist(decodeFrame(decoding.readTailAsUint8Array(input), () => undefined)),
});
