import { Dialler } from "./dialler.ts";
import type { DocumentSync } from "./document-sync.ts";
import { ForwardedLink } from "./forwarded-link.ts";
import type { LinkConditioners, TransportEvents } from "./port.ts";
import { ANNOUNCE_MS, QUIET_MS, type SignallingClient } from "./signalling.ts";
import type { SignallingMessage, SignalMessage } from "./signalling-frames.ts";
import type { IceSettings, Sockets } from "./sockets.ts";
import type { LinkState, LinkStatus } from "./status.ts";

/** A peer that has missed two announcements, and has no direct link, is gone. */
export const FORGET_MS = 2 * ANNOUNCE_MS + 1_000;
/** Sent when nothing else has been. A peer's own heartbeats come sooner. */
const KEEPALIVE_MS = 400;
const KEEPALIVE = Uint8Array.of(0);
/** A direct link that is silent for this long may be dead, so the server's route is used as well. */
const STALE_MS = 1_000;
/** A route that is silent for this long is no longer shown as up. */
const SILENT_MS = 3_000;
const NEVER = Number.NEGATIVE_INFINITY;

export interface NeighbourOptions {
  id: string;
  remoteId: string;
  sockets: Sockets;
  sync: DocumentSync;
  events: TransportEvents;
  conditioners: LinkConditioners;
  now(): number;
  /** Higher on each call, for the life of this peer. */
  nextNumber(): number;
  ice(): IceSettings;
  signal(message: SignalMessage, server: SignallingClient): void;
  onChange(): void;
  onGoodbye(): void;
}

/** The routes to one other peer, and which of them is in use (R1, R3). */
export class Neighbour {
  readonly dialler: Dialler;
  #isDistant: boolean;
  readonly #options: NeighbourOptions;
  readonly #forwarded: ForwardedLink;
  #server: SignallingClient;
  #route: "direct" | "server" | undefined;
  #hasSynced = false;
  #sentMs = NEVER;
  /** Anything from it through the server, announcements included. */
  #signalledMs: number;
  #forwardedMs = NEVER;
  /** When it last said that it was not hearing the direct link. */
  #fallbackMs = NEVER;

  constructor(options: NeighbourOptions, server: SignallingClient, isDistant: boolean) {
    const { id, remoteId, sockets, now, nextNumber, ice, onGoodbye } = options;
    const dropped = (cause: string): void => options.events.dropped(cause);
    this.#options = options;
    this.#server = server;
    this.#isDistant = isDistant;
    this.#signalledMs = now();
    this.#forwarded = new ForwardedLink({
      now,
      dropped,
      nextEpoch: nextNumber,
      isReady: () => this.#server.isReady,
      send: (payload, mayDrop) => this.#server.forward(remoteId, payload, mayDrop),
      onDatagram: (bytes, isFallback) => {
        this.#fallbackMs = isFallback ? now() : NEVER;
        this.#takeDatagram(bytes, true);
      },
      onMessage: (message) => this.#takeMessage(message, true),
      onLoss: () => options.sync.repair(remoteId),
    });
    this.dialler = new Dialler({
      ...{ id, remoteId, sockets, now, ice, onGoodbye, dropped },
      nextAttempt: nextNumber,
      isTurnRefused: () => Boolean(this.#server.ice?.turnRefused),
      roundTripMs: () => Math.max(this.#forwarded.roundTripMs, 2 * this.#server.roundTripMs),
      signal: (message) => options.signal(message, this.#server),
      onDatagram: (bytes) => this.#takeDatagram(bytes, false),
      onMessage: (message) => this.#takeMessage(message, false),
      onChange: () => {
        this.#chooseRoute();
        options.onChange();
      },
    });
  }

  get status(): LinkStatus {
    const { obstacle } = this.dialler;
    const peer = this.#options.remoteId;
    if (this.#isDistant) return { peer, state: this.#route ? "forwarded" : "connecting", isDistant: true };
    return { peer, state: this.#state, ...(obstacle && { obstacle }) };
  }

  /** R5: it has no direct link, and is sent nothing but what is meant for it alone. */
  get isDistant(): boolean {
    return this.#isDistant;
  }

  set isDistant(isDistant: boolean) {
    if (isDistant === this.#isDistant) return;
    this.#isDistant = isDistant;
    if (isDistant) this.dialler.hangUp();
    else this.#options.sync.ask(this.#options.remoteId);
  }

  /** On the server that it is on. */
  publish(message: SignallingMessage): void {
    this.#server.publish(message);
  }

  /** Its silence is this peer's own, and is not held against it. */
  excuse(): void {
    if (!this.#hasLeftServer) this.#signalledMs = this.#options.now();
  }

  /** Whether it has missed an announcement and all else, or its socket has closed. Then a newcomer may have its place. */
  get seemsAbsent(): boolean {
    return this.#hasLeftServer || this.#since(Math.max(this.#signalledMs, this.dialler.heardMs)) > QUIET_MS;
  }

  get isGone(): boolean {
    const { path, heardMs } = this.dialler;
    return path ? this.#hasLeftServer && this.#since(heardMs) > SILENT_MS : !this.#isAnnouncing;
  }

  get hearsDirectly(): boolean {
    return this.dialler.path !== undefined && this.#since(this.dialler.heardMs) < STALE_MS;
  }

  get isHeard(): boolean {
    return this.#isDistant ? this.isAnswering : this.hearsDirectly || this.#since(this.#forwardedMs) < STALE_MS;
  }

  /** Announcements count too, so that it is true of a peer that has just been met. */
  get isAnswering(): boolean {
    return this.hearsDirectly || this.#since(this.#signalledMs) < STALE_MS;
  }

  /** Something of its own has come through this server. */
  heardThrough(server: SignallingClient): void {
    if (!this.#server.forwards || !this.#isAnnouncing) this.#server = server;
    this.#signalledMs = this.#options.now();
    this.#chooseRoute();
  }

  /** The server says that its socket has closed. */
  lostServer(): void {
    this.#signalledMs = NEVER;
  }

  receiveForwarded(payload: Uint8Array): void {
    this.#forwardedMs = this.#options.now();
    this.#forwarded.receive(payload);
  }

  sendDatagram(bytes: Uint8Array): void {
    const { conditioners } = this.#options;
    this.#sentMs = this.#options.now();
    if (conditioners.out) conditioners.out.datagram(bytes.length, () => this.#routeDatagram(bytes));
    else this.#routeDatagram(bytes);
  }

  tick(): void {
    this.dialler.tick();
    this.#chooseRoute();
    this.#forwarded.tick();
    if (!this.#isDistant && this.#since(this.#sentMs) >= KEEPALIVE_MS) {
      this.#sentMs = this.#options.now();
      this.#routeDatagram(KEEPALIVE);
    }
  }

  #chooseRoute(): void {
    const isDirectSound = this.hearsDirectly && this.#since(this.#fallbackMs) >= STALE_MS;
    const canForward = this.#server.forwards && this.#isAnnouncing;
    this.#take(canForward && !isDirectSound ? "server" : this.dialler.path && "direct");
  }

  close(): void {
    this.lostServer();
    this.dialler.hangUp();
    this.#take(undefined);
  }

  /** What has been sent still arrives, with a goodbye behind it, and nothing more does. */
  dismiss(): void {
    this.#forwarded.flush();
    this.dialler.leave();
    this.close();
  }

  /** Calls back once all that was sent has been handed to a socket. */
  leave(done: () => void): void {
    this.#behindConditioner("out", 0, () => {
      this.#forwarded.flush();
      this.dialler.leave();
      done();
    });
  }

  get #hasLeftServer(): boolean {
    return this.#signalledMs === NEVER;
  }

  get #isAnnouncing(): boolean {
    return this.#since(this.#signalledMs) < FORGET_MS + 2 * this.#server.roundTripMs;
  }

  get #state(): LinkState {
    const { path, heardMs, obstacle } = this.dialler;
    if (this.#route === "server" && this.#since(this.#forwardedMs) < SILENT_MS) return "forwarded";
    if (path && this.#since(heardMs) < SILENT_MS) return path;
    return obstacle ? "failed" : "connecting";
  }

  #since(atMs: number): number {
    return this.#options.now() - atMs;
  }

  #take(route: "direct" | "server" | undefined): void {
    const { remoteId, sync, events } = this.#options;
    const before = this.#route;
    if (route === before) return;
    this.#route = route;
    // On the way up to a direct link, what the server already has still arrives. Any other change may lose something.
    const isLossless = before === "server" && route === "direct" && !this.#forwarded.hasUnsent;
    if (before === "server" && !isLossless) this.#forwarded.restart();
    if (!route) {
      sync.remove(remoteId);
      events.unlinked(remoteId);
      return;
    }
    if (!before) sync.add(remoteId, (message) => this.#sendMessage(message));
    if (this.#hasSynced && !isLossless) sync.repair(remoteId);
    this.#hasSynced = true;
    if (!before) events.linked(remoteId);
  }

  /** A direct link that is in doubt still gets everything, or the other end would never learn that it had come back. */
  #routeDatagram(bytes: Uint8Array): void {
    this.dialler.link?.sendDatagram(bytes);
    if (this.#route === "server") this.#forwarded.sendDatagram(bytes, !this.hearsDirectly);
  }

  #sendMessage(message: Uint8Array): void {
    this.#behindConditioner("out", message.length, () => {
      if (this.#route === "server") this.#forwarded.sendMessage(message);
      else this.dialler.link?.sendMessage(message);
    });
  }

  #takeDatagram(bytes: Uint8Array, isForwarded: boolean): void {
    const { remoteId, events, conditioners } = this.#options;
    if (bytes.length === 1 && bytes[0] === KEEPALIVE[0]) return;
    if (!conditioners.in) events.datagram(remoteId, bytes, isForwarded);
    else conditioners.in.datagram(bytes.length, () => events.datagram(remoteId, bytes, isForwarded));
  }

  #takeMessage(message: Uint8Array, isForwarded: boolean): void {
    const { remoteId, sync } = this.#options;
    this.#behindConditioner("in", message.length, () => sync.receive(remoteId, message, isForwarded));
  }

  #behindConditioner(direction: keyof LinkConditioners, bytes: number, deliver: () => void): void {
    const conditioner = this.#options.conditioners[direction];
    if (conditioner) conditioner.reliable(bytes, deliver);
    else deliver();
  }
}
