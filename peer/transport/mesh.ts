import type SimplePeer from "simple-peer";
import type { Doc } from "yjs";
import { limits } from "../limits.ts";
import type { ConnectionSettings } from "./connection.ts";
import { DocumentRoom } from "./document-room.ts";
import { PeerLink } from "./peer-link.ts";
import type { TransportEvents } from "./port.ts";
import type { SignallingMessage } from "./signalling.ts";
import { isUp, type LinkState } from "./status.ts";

type Reply = (message: SignallingMessage) => void;

interface Neighbour {
  state: LinkState;
  link?: PeerLink;
  attempt: number;
  ticksSinceHeard: number;
}

/** A peer with no link that has missed two announcements is gone. */
const FORGET_TICKS = 7;

export interface MeshOptions {
  id: string;
  doc: Doc;
  settings: ConnectionSettings;
  events: TransportEvents;
  onChange(): void;
}

/** A link to every other peer that signalling tells of. Of each pair the lower id offers, so offers never cross. */
export class Mesh {
  readonly #options: MeshOptions;
  readonly #room: DocumentRoom;
  readonly #neighbours = new Map<string, Neighbour>();
  #attempts = 0;

  constructor(options: MeshOptions) {
    this.#options = options;
    this.#room = new DocumentRoom(options.doc, options.settings);
    this.#room.connect();
  }

  get links(): { peer: string; state: LinkState }[] {
    return Array.from(this.#neighbours, ([peer, { state }]) => ({ peer, state }));
  }

  /** `reply` publishes on the server that the message came through. */
  receive(message: SignallingMessage, reply: Reply): void {
    const { id } = this.#options;
    const { from, to } = message;
    if (from === id || (to !== undefined && to !== id)) return;
    const neighbour = this.#neighbours.get(from) ?? this.#meet(from);
    if (!neighbour) return;
    neighbour.ticksSinceHeard = 0;

    if (message.type === "signal") {
      if (from < id && message.attempt > neighbour.attempt) this.#link(from, neighbour, message.attempt, reply);
      if (message.attempt !== neighbour.attempt) return;
      neighbour.link?.signal(message.connection, message.signal as SimplePeer.SignalData);
    } else if (!neighbour.link) {
      if (id < from) this.#link(from, neighbour, ++this.#attempts, reply);
      else reply({ type: "announce", from: id, to: from });
    }
  }

  sendDatagram(to: string, bytes: Uint8Array): void {
    this.#neighbours.get(to)?.link?.sendDatagram(bytes);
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

  #meet(peer: string): Neighbour | undefined {
    if (this.#neighbours.size >= limits.peers - 1) {
      this.#options.events.dropped("room is full");
      return undefined;
    }
    const neighbour: Neighbour = { state: "connecting", attempt: 0, ticksSinceHeard: 0 };
    this.#neighbours.set(peer, neighbour);
    this.#options.onChange();
    return neighbour;
  }

  #link(peer: string, neighbour: Neighbour, attempt: number, reply: Reply): void {
    const { id, settings, events, onChange } = this.#options;
    const isPresent = () => this.#neighbours.get(peer) === neighbour;
    neighbour.link?.close();
    neighbour.attempt = attempt;
    neighbour.link = new PeerLink({
      remoteId: peer,
      offers: id < peer,
      room: this.#room,
      settings,
      dropped: (cause) => events.dropped(cause),
      onSignal: (connection, signal) =>
        reply({ type: "signal", from: id, to: peer, attempt, connection, signal: { ...signal } }),
      onDatagram: (bytes) => {
        if (isPresent()) events.datagram(peer, bytes);
      },
      onConnected: () => {
        if (!isPresent()) return;
        neighbour.state = "direct";
        events.linked(peer);
        onChange();
      },
      onClosed: (left) => {
        if (!isPresent()) return;
        const wasConnected = isUp(neighbour.state);
        neighbour.link = undefined;
        neighbour.state = wasConnected ? "connecting" : "failed";
        if (left) this.#neighbours.delete(peer);
        if (wasConnected) events.unlinked(peer);
        onChange();
      },
    });
  }
}
