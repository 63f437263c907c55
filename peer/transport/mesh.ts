import type SimplePeer from "simple-peer";
import type { Doc } from "yjs";
import { limits } from "../limits.ts";
import type { Inbox } from "../network/inbox.ts";
import type { ConnectionSettings } from "./connection.ts";
import { Detour, type Impairment } from "./detour.ts";
import { DocumentRoom } from "./document-room.ts";
import { PeerLink } from "./peer-link.ts";
import type { TransportEvents } from "./port.ts";
import type { SignallingMessage } from "./signalling-frames.ts";
import { isUp, type LinkState } from "./status.ts";
import type { VoiceListener } from "./voice-line.ts";

/** The signalling server that a message came through. */
export interface Origin {
  publish(message: SignallingMessage): void;
  standBack(reason: "room is full"): void;
}

interface Neighbour {
  state: LinkState;
  link?: PeerLink;
  attempt: number;
  ticksSinceHeard: number;
  /** As it last announced. */
  hasVoice?: boolean;
}

/** A peer with no link that has missed two announcements is gone. */
export const FORGET_TICKS = 7;

export interface MeshOptions {
  id: string;
  doc: Doc;
  /** Asked for each new link, since TURN credentials expire. */
  settings(): ConnectionSettings;
  events: TransportEvents;
  impairment: Impairment;
  inbox: Inbox | undefined;
  /** Gives nothing while this peer takes no part in voice. */
  voiceListener(): VoiceListener | undefined;
  onChange(): void;
  /** A link closed, and its other end has not left. */
  onLinkLost(): void;
}

/** A link to every other peer that signalling tells of. Of each pair the lower id offers, so offers never cross. */
export class Mesh {
  readonly #options: MeshOptions;
  readonly #room: DocumentRoom;
  readonly #neighbours = new Map<string, Neighbour>();
  #attempts = 0;

  constructor(options: MeshOptions) {
    this.#options = options;
    this.#room = new DocumentRoom(options.doc);
    this.#room.connect();
  }

  get links(): { peer: string; state: LinkState }[] {
    return Array.from(this.#neighbours, ([peer, { state }]) => ({ peer, state }));
  }

  get hasLinkUp(): boolean {
    return this.links.some(({ state }) => isUp(state));
  }

  receive(message: SignallingMessage, origin: Origin): void {
    const { id } = this.#options;
    const { from, to } = message;
    if (from === id || (to !== undefined && to !== id)) return;
    if (message.type === "full") {
      // With a link up we are in, and the sender only counts someone who has gone.
      if (!this.hasLinkUp) this.#withdraw(origin);
      return;
    }
    const neighbour = this.#neighbours.get(from) ?? this.#meet(from, origin);
    if (!neighbour) return;
    neighbour.ticksSinceHeard = 0;

    if (message.type === "signal") {
      if (from < id && message.attempt > neighbour.attempt) this.#link(from, neighbour, message.attempt, origin);
      if (message.attempt !== neighbour.attempt) return;
      neighbour.link?.signal(message.connection, message.signal as SimplePeer.SignalData);
      return;
    }
    neighbour.hasVoice = message.voice;
    if (message.returned) abandonIfOpening(neighbour);
    if (neighbour.link) return;
    if (id < from) this.#link(from, neighbour, ++this.#attempts, origin);
    else this.announce(origin, { to: from });
  }

  announce(origin: Origin, details: { to?: string; returned?: boolean } = {}): void {
    const { id, voiceListener } = this.#options;
    origin.publish({ type: "announce", from: id, voice: voiceListener() && true, ...details });
  }

  /** For when signals may have been lost: starting again is quicker than waiting for those links to time out. */
  abandonOpeningLinks(): void {
    this.#neighbours.forEach(abandonIfOpening);
  }

  linkTo(peer: string): PeerLink | undefined {
    return this.#neighbours.get(peer)?.link;
  }

  tick(): void {
    for (const [peer, neighbour] of this.#neighbours) {
      neighbour.link?.tick();
      if (++neighbour.ticksSinceHeard <= FORGET_TICKS || neighbour.link) continue;
      this.#neighbours.delete(peer);
      this.#options.onChange();
    }
  }

  leave(): void {
    this.#room.disconnect();
    const neighbours = [...this.#neighbours.values()];
    this.#neighbours.clear();
    for (const { link } of neighbours) link?.leave();
  }

  #withdraw(origin: Origin): void {
    this.abandonOpeningLinks();
    this.#neighbours.clear();
    origin.standBack("room is full");
  }

  #meet(peer: string, origin: Origin): Neighbour | undefined {
    // The server counts too, but after a restart it may give a member's place to someone who was waiting.
    if (this.#neighbours.size >= limits.peers - 1) {
      this.#options.events.dropped("room is full");
      origin.publish({ type: "full", from: this.#options.id, to: peer });
      return undefined;
    }
    const neighbour: Neighbour = { state: "connecting", attempt: 0, ticksSinceHeard: 0 };
    this.#neighbours.set(peer, neighbour);
    this.#options.onChange();
    return neighbour;
  }

  #link(peer: string, neighbour: Neighbour, attempt: number, origin: Origin): void {
    const { id, settings, events, impairment, voiceListener, onChange, onLinkLost } = this.#options;
    const offers = id < peer;
    const isCurrent = () => this.#neighbours.get(peer) === neighbour && neighbour.link === link;
    abandonIfOpening(neighbour);
    neighbour.link?.close();
    neighbour.attempt = attempt;
    const link: PeerLink = new PeerLink({
      remoteId: peer,
      offers,
      // The side that answers may not have heard an announcement yet, so it follows the offer.
      onVoice: !offers || neighbour.hasVoice ? voiceListener() : undefined,
      room: this.#room,
      settings: settings(),
      detours: {
        out: new Detour(() => impairment(peer, "out")),
        in: new Detour(() => impairment(peer, "in"), this.#options.inbox),
      },
      dropped: (cause) => events.dropped(cause),
      onSignal: (connection, signal) =>
        origin.publish({ type: "signal", from: id, to: peer, attempt, connection, signal: { ...signal } }),
      onDatagram: (bytes) => {
        if (isCurrent()) events.datagram(peer, bytes);
      },
      onUp: (state) => {
        if (!isCurrent()) return;
        const wasUp = isUp(neighbour.state);
        neighbour.state = state;
        if (!wasUp) events.linked(peer);
        onChange();
      },
      onClosed: (left) => {
        if (!isCurrent()) return;
        const wasUp = isUp(neighbour.state);
        neighbour.link = undefined;
        neighbour.state = wasUp ? "connecting" : "failed";
        if (left) this.#neighbours.delete(peer);
        else onLinkLost();
        if (wasUp) events.unlinked(peer);
        onChange();
      },
    });
    neighbour.link = link;
  }
}

/** The attempt does not count as a failure. */
function abandonIfOpening(neighbour: Neighbour): void {
  const { link } = neighbour;
  if (isUp(neighbour.state)) return;
  neighbour.link = undefined;
  link?.close();
}
