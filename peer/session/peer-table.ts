import { limits } from "../limits.ts";
import type { StreamTuning } from "../pose/traffic.ts";
import type { FanOut } from "../transport/port.ts";
import type { Channels } from "../wire/channel.ts";
import type { Epochs, Presence } from "../wire/datagram.ts";
import { HEARING_MS, hearsAtAll } from "./relay.ts";
import { RemotePeer, type Route } from "./remote-peer.ts";

/** O5: with no word for this long, a peer is taken to be gone. */
export const SILENCE_MS = 3_000;
/** On a slower link one retransmission on the server's route could outlast that, so the rest of the round trip is added. */
const USUAL_ROUND_TRIP_MS = 500;
const FORGET_MS = 60_000;
/** A frame longer than this is a stall here, and says nothing about anyone else. */
const LONGEST_LISTENING_MS = 250;
/** A tab's last datagrams may arrive this long after its replacement's first. */
const STRAGGLER_MS = 200;
/** With nobody's slow stream for this long, not even our own, it is the server that is silent. */
const STREAM_SILENCE_MS = 900;

const lastWordOf = ({ heardMs, knownSinceMs }: RemotePeer): number => Math.max(heardMs, knownSinceMs);
const isSameList = (a: string[], b: string[]): boolean => a.length === b.length && a.every((id, at) => id === b[at]);

/** H1, H3: what a session must know of identity and the door. */
export interface Guard {
  /** Whether anything may pass between this peer and that one. */
  admits(id: string): boolean;
  keyOf(id: string): string | undefined;
  /** Marks a datagram as this peer's, for a third to pass on. */
  tag(destination: string, datagram: Uint8Array): void;
  isFrom(origin: string, relay: string, datagram: Uint8Array): boolean;
}

interface PeerTableOptions {
  self: string;
  tuning: StreamTuning;
  channels: Pick<Channels, "open">;
  fanOut: FanOut | undefined;
  log: { appliedOf(author: string): number };
  guard: Guard;
  dropped(cause: string): void;
}

/** Who else is in the room. Timeouts run on listening time, which stops when this peer stalls. */
export class PeerTable {
  readonly known = new Map<string, RemotePeer>();
  listenedMs = 0;
  /** This peer's own. It is replaced whenever it changes. */
  presence: Presence;
  /** When anyone's slow stream was last heard. */
  streamedMs = Number.NEGATIVE_INFINITY;
  readonly #linked = new Set<string>();
  #epochs = 0;

  constructor(
    private readonly options: PeerTableOptions,
    presence: Omit<Presence, "isBounded" | "hears" | "hearsForwarded">,
  ) {
    this.presence = { ...presence, isBounded: false, hears: [], hearsForwarded: [] };
  }

  get self(): string {
    return this.options.self;
  }

  get hearsStreams(): boolean {
    return this.listenedMs - this.streamedMs < STREAM_SILENCE_MS;
  }

  isLinked(id: string): boolean {
    return this.#linked.has(id);
  }

  changePresence(changes: Partial<Presence>): void {
    this.presence = { ...this.presence, ...changes };
  }

  link(id: string): void {
    this.#linked.add(id);
    this.#meet(id);
  }

  unlink(id: string): void {
    this.#linked.delete(id);
  }

  /** After a change in who is admitted. */
  review(): void {
    for (const id of this.known.keys()) if (!this.options.guard.admits(id)) this.known.delete(id);
    for (const id of this.#linked) this.#meet(id);
    for (const { presence } of [...this.known.values()]) if (presence) this.#meetAllIn(presence);
  }

  /** For a peer that was a stranger when others told of it. */
  meetIfHeardOf(id: string): void {
    for (const { presence } of this.known.values()) if (presence && hearsAtAll(presence, id)) this.#meet(id);
  }

  isPresent(peer: RemotePeer): boolean {
    return !peer.hasLeft && this.#silenceFrom(peer) < SILENCE_MS;
  }

  /** It is present, and not just because the server is lost. */
  isHeard(peer: RemotePeer): boolean {
    return this.isPresent(peer) && (!peer.isDistant || this.hearsStreams);
  }

  /** O5, R5: whether this peer can tell from its silence that another has gone. */
  canJudge(id: string): boolean {
    if (this.#linked.has(id) && !this.known.get(id)?.isDistant) return true;
    const heard = [...this.known.values()].flatMap((peer) => (this.isHeard(peer) && peer.presence) || []);
    if (![this.presence, ...heard].some(({ isBounded }) => isBounded)) return true;
    return this.hearsStreams && !heard.some((presence) => hearsAtAll(presence, id));
  }

  /** It is present, and has an avatar. */
  isShown(peer: RemotePeer): boolean {
    const state = peer.presence?.state ?? "invisible";
    return state !== "invisible" && this.isPresent(peer) && !this.#isReplaced(peer);
  }

  /** One who is silent may still be hearing the room. */
  isInRoom(peer: RemotePeer): boolean {
    return !peer.hasLeft && !this.#isReplaced(peer) && (this.isPresent(peer) || this.isReachable(peer));
  }

  /** Linked to us, or heard by someone whom we hear. */
  isReachable({ id, isDistant }: RemotePeer): boolean {
    if (isDistant || this.#linked.has(id)) return this.#linked.has(id);
    return [...this.known.values()].some(
      (other) =>
        (this.hears(other, "direct") || this.hears(other, "forwarded")) &&
        other.presence &&
        hearsAtAll(other.presence, id),
    );
  }

  hears(peer: RemotePeer, route: Route): boolean {
    return !peer.hasLeft && !peer.isDistant && this.listenedMs - peer.heardByMs[route] < HEARING_MS;
  }

  silenceOf(id: string): number {
    if (id === this.self) return 0;
    const peer = this.known.get(id);
    return peer ? this.#silenceFrom(peer) : Number.POSITIVE_INFINITY;
  }

  listen(elapsedMs: number): void {
    this.listenedMs += Math.min(elapsedMs, LONGEST_LISTENING_MS);
    const hears: string[] = [];
    const hearsForwarded: string[] = [];
    const { fanOut } = this.options;
    const isBounded = fanOut?.isBounded ?? false;
    if (isBounded !== this.presence.isBounded) this.changePresence({ isBounded });
    for (const peer of this.known.values()) {
      peer.clock.advance(elapsedMs);
      if (isBounded || peer.isDistant) peer.isDistant = fanOut?.isDistant(peer.id) ?? false;
      if (peer.isDistant && !this.hearsStreams && this.isPresent(peer)) peer.excusedMs = this.listenedMs;
      if (this.listenedMs - lastWordOf(peer) > FORGET_MS && !this.isReachable(peer)) this.known.delete(peer.id);
      else if (hears.length + hearsForwarded.length >= limits.heardPeers) continue;
      else if (this.hears(peer, "direct")) hears.push(peer.id);
      else if (this.hears(peer, "forwarded")) hearsForwarded.push(peer.id);
    }
    if (isSameList(hears, this.presence.hears) && isSameList(hearsForwarded, this.presence.hearsForwarded)) return;
    this.changePresence({ hears, hearsForwarded });
  }

  hearPresence(peer: RemotePeer, presence: Presence): void {
    if (presence.person !== peer.presence?.person) {
      for (const other of this.known.values()) {
        if (other.presence?.person !== presence.person) continue;
        other.sharesPerson = true;
        peer.sharesPerson = true;
      }
    }
    peer.presence = presence;
    this.#meetAllIn(presence);
  }

  /** R4: starts afresh if the other end has. Undefined for a datagram from before either end last did. */
  peerIn(id: string, epochs: Epochs | undefined): RemotePeer | undefined {
    let peer = this.#meet(id);
    if (!peer || !epochs || peer.hasLeft) return peer;
    if (epochs.own < peer.theirEpoch) return undefined;
    if (peer.theirEpoch !== 0 && epochs.own > peer.theirEpoch) {
      const { epoch, outbox } = peer;
      this.known.delete(id);
      peer = this.#add(id, epoch);
      // Our epoch goes on, and so do its numbers.
      peer.outbox.nextSeq = outbox.nextSeq;
    }
    peer.theirEpoch = epochs.own;
    return epochs.theirs === 0 || epochs.theirs === peer.epoch ? peer : undefined;
  }

  /**
   * W1: a tab that reloads is a new peer with the old person id. A duplicated tab has that id too, but then both keep
   * talking, and both are shown.
   */
  #isReplaced(old: RemotePeer): boolean {
    if (!old.sharesPerson) return false;
    const { guard } = this.options;
    for (const other of this.known.values()) {
      const isNewer = other.presence?.person === old.presence?.person && other.firstHeardMs > old.firstHeardMs;
      if (isNewer && old.heardMs < other.firstHeardMs + STRAGGLER_MS && guard.keyOf(other.id) === guard.keyOf(old.id))
        return true;
    }
    return false;
  }

  /** A burst that was held up looks like a slow link too, so the allowance is bounded, and ends with the link. */
  #silenceFrom({ id, heardMs, excusedMs, clock }: RemotePeer): number {
    const slownessMs = clock.quickestRoundTripMs - USUAL_ROUND_TRIP_MS;
    const allowanceMs = slownessMs > 0 && this.#linked.has(id) ? Math.min(slownessMs, SILENCE_MS) : 0;
    return this.listenedMs - Math.max(heardMs, excusedMs) - allowanceMs;
  }

  #meetAllIn({ hears, hearsForwarded }: Presence): void {
    for (const id of [...hears, ...hearsForwarded]) this.#meet(id);
  }

  #meet(id: string): RemotePeer | undefined {
    const known = this.known.get(id);
    if (known || id === this.self || !this.options.guard.admits(id)) return known;
    if (this.known.size >= limits.knownPeers) {
      const absent = [...this.known.values()].filter((peer) => !this.isPresent(peer));
      const [longestGone] = absent.sort((a, b) => lastWordOf(a) - lastWordOf(b));
      if (!longestGone) {
        this.options.dropped("too many peers");
        return undefined;
      }
      this.known.delete(longestGone.id);
    }
    return this.#add(id, ++this.#epochs);
  }

  #add(id: string, epoch: number): RemotePeer {
    const { tuning, log, channels, fanOut } = this.options;
    const peer = new RemotePeer(id, epoch, this.listenedMs, tuning, () => log.appliedOf(id));
    peer.isDistant = fanOut?.isDistant(id) ?? false;
    this.known.set(id, peer);
    channels.open(peer);
    return peer;
  }
}
