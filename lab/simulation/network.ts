import { bytesToHex } from "@noble/hashes/utils.js";
import { type Budget, Inbox } from "../../modules/emulation/inbox.ts";
import { type Network, resolveNetwork } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { Timeline } from "../../modules/emulation/timeline.ts";
import { Bottleneck, type Conditions } from "../../modules/emulation/wire.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { limits } from "../../peer/limits.ts";
import type { RoomOptions } from "../../peer/room.ts";
import { Mesh, TICK_MS } from "../../peer/transport/mesh.ts";
import { roomKeysFrom } from "../../peer/transport/room-keys.ts";
import type { Room } from "../../peer/types.ts";
import type { Link, NetworkControls, Traffic } from "./controls.ts";
import { Device } from "./device.ts";
import { DirectLinks } from "./direct-link.ts";
import { SimulatedKeys } from "./keys.ts";
import { type Path, Paths } from "./paths.ts";
import { SimulatedServer } from "./server.ts";

export interface HostingOptions {
  /** Starts the room with this person as its host. */
  host?: boolean;
  /** By default, that of the first who joined as a host. With `null` there is none, as for a typed code. */
  hostKey?: string | null;
  /** From `newKey()`, to be the same person as another peer. By default each is a new person. */
  key?: string;
}

type Parts = Pick<RoomOptions, "host" | "name" | "key" | "hostKey" | "startsAsHost" | "curve"> & { transport: Mesh };

export interface DeviceJoinOptions extends HostingOptions {
  name?: string;
  /** As a tab's. It also stands for the person's key. */
  person?: string;
  saved?: Uint8Array;
  clockOffsetMs?: number;
  /** How much faster its clock runs, as a fraction. */
  clockDrift?: number;
  /** One bottleneck for all that the peer sends, in kilobits a second. */
  uplinkKbps?: number;
  budget?: Budget;
}

/** For the error when a wait fails. */
export function linksOf(peer: Pick<Room, "status">): string {
  const links = peer.status().links.map((link) => `${link.name ?? link.peer} (${link.route})`);
  return `has links to ${links.join(", ") || "nobody"}`;
}

const KEYS = roomKeysFrom("0".repeat(32), new Uint8Array(32), new Uint8Array(32));

const conditionsOf = (link: Link): Conditions => (link === "down" ? link : resolveNetwork(link));

/** The devices, links and server under a simulated room, whatever kind of peer runs on them. */
export abstract class SimulatedNetwork<Peer extends Pick<Room, "status" | "access">> implements NetworkControls<Peer> {
  readonly timeline = new Timeline();
  readonly server: SimulatedServer;
  private readonly paths: Paths;
  private readonly links: DirectLinks;
  private readonly members = new WeakMap<Peer, { device: Device; mesh: Mesh }>();
  /** With their names. */
  private readonly running = new Map<Peer, string>();
  private readonly keys = new SimulatedKeys();
  private hostKey: string | undefined;
  private lineage: string;
  private joined = 0;

  constructor(seed: number, network: Required<Network>, forwards = true) {
    this.lineage = String(seed);
    this.paths = new Paths(this.timeline, seededRandom(`network ${seed}`), network);
    this.links = new DirectLinks(this.timeline, this.paths);
    this.server = new SimulatedServer(this.timeline, seededRandom(`server ${seed}`), this.paths, network, forwards);
  }

  get now(): number {
    return this.timeline.now;
  }

  /** What it shows, for the error when `until` gives up. */
  protected abstract sightOf(peer: Peer): string;

  /** `create` must call `onLeave` when its peer leaves. */
  protected add(options: DeviceJoinOptions, create: (parts: Parts, onLeave: () => void) => Peer): Peer {
    const { name = `Peer ${this.joined + 1}`, clockOffsetMs = 0, clockDrift = 0 } = options;
    const { saved, uplinkKbps, budget } = options;
    if (!Number.isFinite(clockOffsetMs)) throw new RangeError(`clockOffsetMs must be a number, not ${clockOffsetMs}`);
    if (this.running.size >= limits.peers) throw new RangeError(`the room is full: the limit is ${limits.peers} peers`);
    // A file may come from a run with this seed, whose peers had the ids that this run would draw next.
    const lineage = saved ? `${this.lineage} ${bytesToHex(saved.subarray(0, 40))}` : this.lineage;
    const device = new Device(this.timeline, {
      clockOffsetMs,
      clockDrift,
      uplink: uplinkKbps ? new Bottleneck(uplinkKbps) : undefined,
    });
    const inbox = budget && new Inbox(this.timeline, budget);
    const mesh = new Mesh({
      host: device.host(TICK_MS, seededRandom(`mesh ${this.joined} ${lineage}`)),
      sockets: { openSocket: () => this.server.openSocket(device), openLink: (link) => this.links.open(device, link) },
      keys: KEYS,
      signalling: ["simulated"],
      conditionersFor:
        inbox &&
        (() => ({ in: { datagram: (_, take) => inbox.datagram(take), reliable: (_, take) => inbox.reliable(take) } })),
    });
    const seed = `peer ${this.joined} ${lineage}`;
    let secrets = 0;
    const host = {
      ...device.host(FRAME_MS, seededRandom(seed)),
      secret: () => this.keys.secretFrom(`${seed} ${secrets++}`),
    };
    const { person, key = person && bytesToHex(this.keys.secretFrom(`person ${person}`)) } = options;
    const hostKey = options.hostKey === null ? undefined : (options.hostKey ?? this.hostKey);
    const parts = { host, transport: mesh, name, key, hostKey, startsAsHost: options.host, curve: this.keys };
    const peer = create(parts, () => this.running.delete(peer));
    if (options.host) this.hostKey ??= peer.access.hostKey;
    this.lineage = lineage;
    this.joined++;
    this.members.set(peer, { device, mesh });
    this.running.set(peer, name);
    return peer;
  }

  advance(ms: number): void {
    this.timeline.advance(ms);
  }

  until(condition: () => boolean, timeoutMs = 60_000): void {
    requireDuration("until", timeoutMs);
    for (const endMs = this.now + timeoutMs; !condition(); this.advance(Math.min(FRAME_MS, endMs - this.now))) {
      if (this.now < endMs - 1e-6) continue;
      const sights = Array.from(this.running, ([peer, name]) => `  ${name} ${linksOf(peer)}; ${this.sightOf(peer)}`);
      throw new Error([`still false after ${timeoutMs} ms: ${condition}`, ...sights].join("\n"));
    }
  }

  setLink(a: Peer, b: Peer, link: Link): void {
    this.setOneWay(a, b, link);
    this.setOneWay(b, a, link);
  }

  setOneWay(from: Peer, to: Peer, link: Link): void {
    this.pathBetween(from, to).set(conditionsOf(link));
  }

  setDirect(a: Peer, b: Peer, isPossible: boolean): void {
    for (const path of [this.pathBetween(a, b), this.pathBetween(b, a)]) path.set(path.conditions, !isPossible);
  }

  setServer(link: Link): void {
    this.server.setConditions(conditionsOf(link));
  }

  suspend(peer: Peer, ms: number): void {
    requireDuration("suspend", ms);
    this.memberOf(peer).device.suspend(ms);
  }

  /** As when a phone leaves its Wi-Fi: all its connections die without a word, and new ones work. */
  changeAddress(peer: Peer): void {
    this.memberOf(peer).device.address++;
  }

  crash(peer: Peer): void {
    const { device } = this.memberOf(peer);
    device.hasCrashed = true;
    this.server.closeSocketsOf(device);
    this.running.delete(peer);
  }

  traffic(peer: Peer): { datagrams: Traffic; reliable: Traffic } {
    const { datagrams, reliable, signalling } = this.trafficByKind(peer);
    return {
      datagrams: { count: datagrams.count + signalling.count, bytes: datagrams.bytes + signalling.bytes },
      reliable,
    };
  }

  trafficByKind(peer: Peer): Device["sent"] {
    return structuredClone(this.memberOf(peer).device.sent);
  }

  transportOf(peer: Peer): Mesh {
    return this.memberOf(peer).mesh;
  }

  private memberOf(peer: Peer): { device: Device; mesh: Mesh } {
    const member = this.members.get(peer);
    if (!member) throw new RangeError("that peer did not join this simulated room");
    return member;
  }

  private pathBetween(from: Peer, to: Peer): Path {
    return this.paths.between(this.memberOf(from).device, this.memberOf(to).device);
  }
}

function requireDuration(call: string, ms: number): void {
  if (!(ms >= 0 && Number.isFinite(ms))) throw new RangeError(`${call} takes milliseconds from 0 up, not ${ms}`);
}
