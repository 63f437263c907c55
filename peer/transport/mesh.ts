import { bytesToHex, concatBytes, randomBytes } from "@noble/hashes/utils.js";
import type { Doc } from "yjs";
import type { Host } from "../host.ts";
import { limits } from "../limits.ts";
import { DocumentSync } from "./document-sync.ts";
import { Handshakes } from "./handshakes.ts";
import { FORGET_MS, Neighbour } from "./neighbour.ts";
import { hasServer } from "./obstacles.ts";
import type { FanOut, LinkConditioners, Transport, TransportEvents } from "./port.ts";
import type { RoomKeys } from "./room-keys.ts";
import { ANNOUNCE_MS, SignallingClient } from "./signalling.ts";
import type { Announcement, SignallingMessage } from "./signalling-frames.ts";
import type { IceSettings, Sockets } from "./sockets.ts";
import { isUp, type Problem, type TransportStatus } from "./status.ts";

export const TICK_MS = 100;
/** A longer wait between two turns of the loop is a stall or a sleep here, and says nothing about anyone else. */
const LONGEST_STEP_MS = 250;
/** With no broadcast for this long in a bounded room, not even our own, it is the server that is silent. */
const BROADCAST_SILENCE_MS = 1_500;
// The first byte of a broadcast.
const STREAM = 0;
const UPDATE = 1;
const NEVER = Number.NEGATIVE_INFINITY;

export interface MeshOptions {
  host: Pick<Host, "now" | "loop">;
  sockets: Sockets;
  keys: RoomKeys | Promise<RoomKeys>;
  /** WebSocket addresses. Two peers meet if they have one server in common. */
  signalling: string[];
  /** For a server that needs one to start a room. It is asked for on each attempt. */
  siteKey?(): string | undefined;
  /** Besides those that the server names. */
  iceServers?: RTCIceServer[];
  /** Whether this peer takes part in voice. */
  hasVoice?(): boolean;
  /** Impairs the link to a peer, on every route. */
  conditionersFor?(peer: string): LinkConditioners;
}

interface Opened {
  id: string;
  events: TransportEvents;
  sync: DocumentSync;
  stopLoop(): void;
}

type Connected = Opened & { handshakes: Handshakes };

/**
 * A route to every other peer that signalling tells of, and direct links to all of them or, in a large room, to those
 * that it is told (R5). It does no I/O of its own, so a simulation runs it too.
 */
export class Mesh implements Transport {
  readonly #options: MeshOptions;
  readonly #servers: SignallingClient[] = [];
  readonly #neighbours = new Map<string, Neighbour>();
  readonly #listeners = new Set<(status: TransportStatus) => void>();
  readonly #otherVersionMs = { "newer version": NEVER, "older version": NEVER };
  /** Neighbours whose changes have been turned away, and must be asked for if they may write again. */
  readonly #viewers = new Set<string>();
  #opened: Opened | undefined;
  #handshakes: Handshakes | undefined;
  #isClosed = false;
  /** All timeouts are in this time, which leaves out stalls. */
  #listenedMs = 0;
  #loopedAtMs = 0;
  #tickedMs = 0;
  #announceAtMs = ANNOUNCE_MS;
  #numbers = 0;
  #reported = "";
  #broadcastMs = NEVER;
  readonly fanOut: FanOut & { isBounded: boolean } = {
    isBounded: false,
    isDistant: (peer) => this.#neighbours.get(peer)?.isDistant,
    setLinks: (peers) => {
      for (const [peer, neighbour] of this.#neighbours) this.#setDistant(neighbour, !peers.has(peer));
    },
    broadcast: (bytes) => this.#broadcast(STREAM, bytes),
  };

  constructor(options: MeshOptions) {
    this.#options = options;
  }

  open(id: string, doc: Doc, events: TransportEvents): void {
    if (this.#opened || this.#isClosed) throw new Error("A transport can be opened only once.");
    const { host, keys } = this.#options;
    this.#loopedAtMs = host.now();
    const sync = new DocumentSync(doc, events, {
      now: this.#now,
      isEager: (peer) => !this.fanOut.isDistant(peer),
      isAnswering: (peer) => this.#neighbours.get(peer)?.isAnswering ?? false,
      mayWrite: (peer) => events.gatekeeper.mayWrite(peer),
      onWritten: (message) => message.length <= limits.broadcastUpdateBytes && this.#broadcast(UPDATE, message),
    });
    const opened = { id, events, sync, stopLoop: host.loop(() => this.#loop()) };
    this.#opened = opened;
    if (keys instanceof Promise) void keys.then((derived) => this.#connect(opened, derived));
    else this.#connect(opened, keys);
  }

  send(to: string, bytes: Uint8Array): void {
    this.#neighbours.get(to)?.sendDatagram(bytes);
  }

  sendInOrder(to: string, bytes: Uint8Array): void {
    if (!this.#isClosed) this.#opened?.sync.sendDatagram(to, bytes);
  }

  pull(from: string): void {
    if (!this.#isClosed) this.#opened?.sync.pull(from);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#listeners.clear();
    this.#opened?.stopLoop();
    this.#opened?.sync.close();
    const neighbours = [...this.#neighbours.values()];
    this.#neighbours.clear();
    let waiting = neighbours.length + 1;
    const done = (): void => {
      if (--waiting === 0) for (const server of this.#servers.splice(0)) server.close();
    };
    for (const neighbour of neighbours) neighbour.leave(done);
    done();
  }

  status(): TransportStatus {
    const states = this.#servers.map(({ state }) => state);
    const allFailed = states.length > 0 && states.every((state) => state === "unreachable");
    return {
      server: states.includes("reachable") ? "reachable" : allFailed ? "unreachable" : "connecting",
      forwards: this.#servers.some(({ offersForwarding }) => offersForwarding),
      turnOffered: hasServer(this.#ice(), "turn"),
      problem: this.#problem(),
      hasOlderPeer: this.#hasHeardOf("older version"),
      ...(this.#handshakes?.hasRival && { hasRival: true }),
      links: Array.from(this.#neighbours.values(), ({ status }) => status),
    };
  }

  /** Whether any other peer's copy of the document has arrived. */
  get hasSynced(): boolean {
    return this.#opened?.sync.hasSynced ?? false;
  }

  /** Whether someone is here whose hosts' decisions have yet to be compared with this peer's. */
  get isComparing(): boolean {
    return this.#handshakes?.isComparing ?? false;
  }

  /** Calls `listener` on each change, until the returned function is called. */
  onStatus(listener: (status: TransportStatus) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  readonly #now = (): number =>
    this.#listenedMs + Math.min(this.#options.host.now() - this.#loopedAtMs, LONGEST_STEP_MS);

  get #hasLinkUp(): boolean {
    return [...this.#neighbours.values()].some(({ status }) => isUp(status.state));
  }

  #hasHeardOf(version: "newer version" | "older version"): boolean {
    return this.#listenedMs - this.#otherVersionMs[version] <= FORGET_MS;
  }

  #problem(): Problem | undefined {
    if (this.#hasHeardOf("newer version")) return "newer version";
    const isKeptOut = this.#servers.every(({ state, refusal }) => refusal || state !== "reachable");
    return isKeptOut && !this.#hasLinkUp ? this.#servers.find(({ refusal }) => refusal)?.refusal : undefined;
  }

  readonly #ice = (): IceSettings => {
    const named = this.#servers.flatMap(({ ice }) => [ice?.stun, ice?.turn]).filter((server) => server !== undefined);
    return {
      iceServers: [...(this.#options.iceServers ?? []), ...named],
      relayOnly: this.#servers.some(({ ice }) => ice?.relayOnly),
    };
  };

  readonly #report = (): void => {
    if (this.#listeners.size === 0) return;
    const current = JSON.stringify(this.status());
    if (current === this.#reported) return;
    this.#reported = current;
    for (const listener of this.#listeners) listener(this.status());
  };

  #connect(opened: Opened, keys: RoomKeys): void {
    if (this.#isClosed) return;
    const { id, events } = opened;
    const { gatekeeper } = events;
    const handshakes = new Handshakes({
      ...{ id, keys, gatekeeper },
      now: this.#now,
      isNeighbour: (peer) => this.#neighbours.has(peer),
      announcement: () => ({
        voice: this.#options.hasVoice?.() || undefined,
        bounded: this.fanOut.isBounded || undefined,
      }),
      dropped: (cause) => events.dropped(cause),
    });
    const connected = { ...opened, handshakes };
    this.#handshakes = handshakes;
    let { hostKey } = gatekeeper;
    gatekeeper.onReview(() => {
      this.#review(connected, hostKey !== gatekeeper.hostKey);
      hostKey = gatekeeper.hostKey;
    });
    for (const url of new Set(this.#options.signalling)) {
      const server: SignallingClient = new SignallingClient({
        id,
        keys,
        token: bytesToHex(randomBytes(16)),
        siteKey: () => this.#options.siteKey?.(),
        frameKey: (peer, isBroadcast) => handshakes.frameKey(peer, isBroadcast),
        now: this.#now,
        openSocket: () => this.#options.sockets.openSocket(url),
        greeting: (returned) => handshakes.announcement({ returned, asks: !returned }),
        onAdmitted: (returned) => returned && this.#neighbours.forEach(hangUpUnlessHeard),
        onMessage: (message) => this.#receive(connected, message, server),
        onForwarded: (from, payload) => this.#heard(connected, from, server)?.receiveForwarded(payload),
        onBroadcast: (from, payload) => this.#takeBroadcast(connected, from, payload, server),
        onUnreadable: (from) => this.#heard(connected, from, server) && handshakes.hail(from, server),
        onLeft: (peer) => {
          this.#neighbours.get(peer)?.lostServer();
          handshakes.left(peer);
        },
        onChange: this.#report,
        dropped: (cause) => {
          events.dropped(cause);
          if (cause === "newer version" || cause === "older version") this.#otherVersionMs[cause] = this.#now();
        },
      });
      this.#servers.push(server);
    }
  }

  #loop(): void {
    this.#listenedMs = this.#now();
    this.#loopedAtMs = this.#options.host.now();
    if (this.#listenedMs - this.#tickedMs < TICK_MS / 2) return;
    this.#tickedMs = this.#listenedMs;
    const hearsBroadcasts = this.#listenedMs - this.#broadcastMs < BROADCAST_SILENCE_MS;
    for (const [peer, neighbour] of this.#neighbours) {
      if (neighbour.isDistant && !hearsBroadcasts) neighbour.excuse();
      if (neighbour.isGone) this.#forget(peer);
      else neighbour.tick();
    }
    this.#opened?.sync.tick();
    this.#handshakes?.tick();
    const isSmall = hearsBroadcasts && this.#neighbours.size <= limits.links;
    if (this.fanOut.isBounded && (isSmall || this.#servers.every(({ refusesForwarding }) => refusesForwarding))) {
      this.fanOut.setLinks(new Set(this.#neighbours.keys()));
      this.fanOut.isBounded = false;
    }
    const hearsAll = this.#neighbours.size > 0 && [...this.#neighbours.values()].every(({ isHeard }) => isHeard);
    for (const server of this.#servers) server.tick(hearsAll);
    if (this.#handshakes && this.#listenedMs >= this.#announceAtMs) {
      this.#announceAtMs = this.#listenedMs + ANNOUNCE_MS;
      // In a bounded room the slow stream says who is there.
      if (this.fanOut.isBounded) for (const neighbour of this.#neighbours.values()) this.#invite(neighbour);
      else for (const server of this.#servers) server.publish(this.#handshakes.announcement());
    }
    this.#report();
  }

  #setDistant(neighbour: Neighbour, isDistant: boolean): void {
    if (!this.fanOut.isBounded || neighbour.isDistant === isDistant) return;
    neighbour.isDistant = isDistant;
    // Any offer that came while it was distant was lost.
    this.#invite(neighbour, true);
  }

  /** Either end may be the first to want the link, so each says so, and the offer waits for both. */
  #invite(neighbour: Neighbour, returned = false): void {
    if (!this.#handshakes || neighbour.isDistant || !neighbour.dialler.isDue) return;
    neighbour.publish(this.#handshakes.announcement({ to: neighbour.status.peer, returned }));
  }

  #broadcast(kind: number, bytes: Uint8Array): void {
    if (!this.fanOut.isBounded || this.#isClosed) return;
    this.#handshakes?.shareBroadcastKey();
    for (const server of this.#servers) server.broadcast(concatBytes(Uint8Array.of(kind), bytes), kind === STREAM);
  }

  #takeBroadcast(opened: Connected, from: string, payload: Uint8Array, server: SignallingClient): void {
    this.#broadcastMs = this.#now();
    const neighbour = this.#heard(opened, from, server);
    if (payload[0] === STREAM && (neighbour || from === opened.id)) opened.events.broadcast?.(from, payload.slice(1));
    else if (payload[0] === UPDATE && neighbour) opened.sync.receive(from, payload.slice(1), true);
  }

  #receive(opened: Connected, message: SignallingMessage, server: SignallingClient): void {
    const { id, handshakes } = opened;
    const { from, to } = message;
    if ((to !== undefined && to !== id) || from === id || this.#isClosed) return;
    if (message.type === "announce") {
      if (handshakes.takeAnnouncement(message, server)) this.#dial(opened, message, server);
    } else if (message.type === "sealed") {
      const signal = handshakes.take(message, server);
      const neighbour = signal && this.#heard(opened, from, server);
      if (neighbour && !neighbour.isDistant) neighbour.dialler.signal(signal);
    } else if (!this.#hasLinkUp) {
      // With a link up we are in, and whoever says that the room is full only counts someone who has gone.
      for (const peer of this.#neighbours.keys()) this.#forget(peer);
      server.standBack("room is full");
    }
  }

  #dial(opened: Connected, announcement: Announcement, server: SignallingClient): void {
    const { from, to, returned, voice, certificate, asks, bounded } = announcement;
    const neighbour = this.#heard(opened, from, server);
    if (!neighbour || neighbour.isDistant || bounded) return;
    const { dialler } = neighbour;
    // An announcement to this peer alone says that its sender has no link, whatever is left of it here.
    if (returned || (to && !certificate && dialler.path)) hangUpUnlessHeard(neighbour);
    if (!dialler.isDue) return;
    if (dialler.offers) dialler.offer(Boolean(voice));
    // One who asked has had an announcement already.
    else if (!asks) server.publish(opened.handshakes.announcement({ to: from }));
  }

  /** H3: ends the links that the policy no longer allows, and starts those that it now does. */
  #review(opened: Connected, hasNewHost: boolean): void {
    const { handshakes, sync, events } = opened;
    if (this.#isClosed) return;
    for (const [peer, neighbour] of this.#neighbours) {
      if (!events.gatekeeper.admits(peer) || (hasNewHost && !handshakes.sharesHost(peer))) {
        this.#neighbours.delete(peer);
        neighbour.dismiss();
      } else if (!events.gatekeeper.mayWrite(peer)) this.#viewers.add(peer);
      else if (this.#viewers.delete(peer)) sync.ask(peer);
    }
    for (const [peer, server] of handshakes.review()) this.#heard(opened, peer, server);
    this.#report();
  }

  #heard(opened: Connected, peer: string, server: SignallingClient): Neighbour | undefined {
    if (peer === opened.id || this.#isClosed) return undefined;
    const known = this.#neighbours.get(peer);
    if (known) opened.handshakes.heard(peer, server);
    const neighbour =
      known ?? (opened.handshakes.welcomes(peer, server) ? this.#meet(opened, peer, server) : undefined);
    neighbour?.heardThrough(server);
    return neighbour;
  }

  #meet({ id, events, sync, handshakes }: Connected, peer: string, server: SignallingClient): Neighbour | undefined {
    // The server counts too, but after a restart it may give a member's place to someone who was waiting.
    if (this.#neighbours.size >= limits.peers - 1) {
      const [absent] = [...this.#neighbours].find(([, { seemsAbsent }]) => seemsAbsent) ?? [];
      if (absent) this.#forget(absent);
      else {
        events.dropped("room is full");
        server.publish({ type: "full", from: id, to: peer });
        return undefined;
      }
    }
    const { sockets, conditionersFor } = this.#options;
    this.fanOut.isBounded ||= server.offersForwarding && this.#neighbours.size >= limits.links;
    const neighbour = new Neighbour(
      {
        ...{ id, sockets, sync, events },
        remoteId: peer,
        conditioners: conditionersFor?.(peer) ?? {},
        now: this.#now,
        nextNumber: () => ++this.#numbers,
        ice: this.#ice,
        signal: (message, through) => handshakes.send(peer, message, through),
        onChange: this.#report,
        onGoodbye: () => this.#forget(peer),
      },
      server,
      this.fanOut.isBounded,
    );
    this.#neighbours.set(peer, neighbour);
    if (!events.gatekeeper.mayWrite(peer)) this.#viewers.add(peer);
    return neighbour;
  }

  #forget(peer: string): void {
    const neighbour = this.#neighbours.get(peer);
    this.#neighbours.delete(peer);
    this.#viewers.delete(peer);
    neighbour?.close();
  }
}

/** For when signals may have been lost, or an address has changed: starting again is quicker than timing out. */
function hangUpUnlessHeard({ dialler, hearsDirectly }: Neighbour): void {
  if (!hearsDirectly) dialler.hangUp();
}
