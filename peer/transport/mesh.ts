import { concatBytes } from "@noble/hashes/utils.js";
import type { Doc } from "yjs";
import type { Host } from "../host.ts";
import { limits } from "../limits.ts";
import { DocumentSync } from "./document-sync.ts";
import { FORGET_MS, Neighbour } from "./neighbour.ts";
import { hasServer } from "./obstacles.ts";
import type { FanOut, LinkConditioners, Transport, TransportEvents } from "./port.ts";
import type { RoomKeys } from "./room-keys.ts";
import { ANNOUNCE_MS, SignallingClient } from "./signalling.ts";
import type { SignallingMessage } from "./signalling-frames.ts";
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
  #opened: Opened | undefined;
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
      onWritten: (message) => message.length <= limits.broadcastUpdateBytes && this.#broadcast(UPDATE, message),
    });
    const opened = { id, events, sync, stopLoop: host.loop(() => this.#loop(id)) };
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
      links: Array.from(this.#neighbours.values(), ({ status }) => status),
    };
  }

  /** Whether any other peer's copy of the document has arrived. */
  get hasSynced(): boolean {
    return this.#opened?.sync.hasSynced ?? false;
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
    for (const url of new Set(this.#options.signalling)) {
      const server: SignallingClient = new SignallingClient({
        id,
        keys,
        now: this.#now,
        openSocket: () => this.#options.sockets.openSocket(url),
        greeting: (returned) => this.#announcement(id, { returned }),
        onAdmitted: (returned) => returned && this.#neighbours.forEach(hangUpUnlessHeard),
        onMessage: (message) => this.#receive(opened, message, server),
        onForwarded: (from, payload) => this.#heard(opened, from, server)?.receiveForwarded(payload),
        onBroadcast: (from, payload) => this.#takeBroadcast(opened, from, payload, server),
        onLeft: (peer) => this.#neighbours.get(peer)?.lostServer(),
        onChange: this.#report,
        dropped: (cause) => {
          events.dropped(cause);
          if (cause === "newer version" || cause === "older version") this.#otherVersionMs[cause] = this.#now();
        },
      });
      this.#servers.push(server);
    }
  }

  #loop(id: string): void {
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
    const isSmall = hearsBroadcasts && this.#neighbours.size <= limits.links;
    if (this.fanOut.isBounded && (isSmall || this.#servers.every(({ refusesForwarding }) => refusesForwarding))) {
      this.fanOut.setLinks(new Set(this.#neighbours.keys()));
      this.fanOut.isBounded = false;
    }
    const hearsAll = this.#neighbours.size > 0 && [...this.#neighbours.values()].every(({ isHeard }) => isHeard);
    for (const server of this.#servers) server.tick(hearsAll);
    if (this.#listenedMs >= this.#announceAtMs) {
      this.#announceAtMs = this.#listenedMs + ANNOUNCE_MS;
      // In a bounded room the slow stream says who is there.
      if (this.fanOut.isBounded) for (const neighbour of this.#neighbours.values()) this.#invite(neighbour);
      else for (const server of this.#servers) server.publish(this.#announcement(id));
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
    if (!this.#opened || neighbour.isDistant || !neighbour.dialler.isDue) return;
    neighbour.publish(this.#announcement(this.#opened.id, { to: neighbour.status.peer, returned }));
  }

  #broadcast(kind: number, bytes: Uint8Array): void {
    if (!this.fanOut.isBounded || this.#isClosed) return;
    for (const server of this.#servers) server.broadcast(concatBytes(Uint8Array.of(kind), bytes), kind === STREAM);
  }

  #takeBroadcast(opened: Opened, from: string, payload: Uint8Array, server: SignallingClient): void {
    this.#broadcastMs = this.#now();
    const neighbour = this.#heard(opened, from, server);
    if (payload[0] === STREAM && (neighbour || from === opened.id)) opened.events.broadcast?.(from, payload.slice(1));
    else if (payload[0] === UPDATE && neighbour) opened.sync.receive(from, payload.slice(1), true);
  }

  #announcement(from: string, details: { to?: string; returned?: boolean } = {}): SignallingMessage {
    const { to, returned } = details;
    const voice = this.#options.hasVoice?.() || undefined;
    return { type: "announce", from, to, voice, returned: returned || undefined };
  }

  #receive(opened: Opened, message: SignallingMessage, server: SignallingClient): void {
    const { id } = opened;
    const { from, to } = message;
    if (to !== undefined && to !== id) return;
    if (message.type === "full") {
      // With a link up we are in, and the sender only counts someone who has gone.
      if (this.#hasLinkUp) return;
      for (const peer of this.#neighbours.keys()) this.#forget(peer);
      server.standBack("room is full");
      return;
    }
    const neighbour = this.#heard(opened, from, server);
    if (!neighbour || neighbour.isDistant) return;
    const { dialler } = neighbour;
    if (message.type === "signal") {
      dialler.signal(message);
      return;
    }
    // An announcement to this peer alone says that its sender has no link, whatever is left of it here.
    if (message.returned || (to && dialler.path)) hangUpUnlessHeard(neighbour);
    if (!dialler.isDue) return;
    if (dialler.offers) dialler.offer(Boolean(message.voice));
    else server.publish(this.#announcement(id, { to: from }));
  }

  #heard(opened: Opened, peer: string, server: SignallingClient): Neighbour | undefined {
    if (peer === opened.id || this.#isClosed) return undefined;
    const neighbour = this.#neighbours.get(peer) ?? this.#meet(opened, peer, server);
    neighbour?.heardThrough(server);
    return neighbour;
  }

  #meet({ id, events, sync }: Opened, peer: string, server: SignallingClient): Neighbour | undefined {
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
        onChange: this.#report,
        onGoodbye: () => this.#forget(peer),
      },
      server,
      this.fanOut.isBounded,
    );
    this.#neighbours.set(peer, neighbour);
    return neighbour;
  }

  #forget(peer: string): void {
    const neighbour = this.#neighbours.get(peer);
    this.#neighbours.delete(peer);
    neighbour?.close();
  }
}

/** For when signals may have been lost, or an address has changed: starting again is quicker than timing out. */
function hangUpUnlessHeard({ dialler, hearsDirectly }: Neighbour): void {
  if (!hearsDirectly) dialler.hangUp();
}
