import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Peer } from "../assembly/api.ts";
import { createPeer, type PeerOptions } from "../assembly/peer.ts";
import type { Physics } from "../assembly/world/physics.ts";
import { loadPhysics } from "../assembly/world/rapier.ts";
import { type Scene, withTiming } from "../assembly/world/scene.ts";
import { type Budget, Inbox } from "../modules/emulation/inbox.ts";
import { type Network, type NetworkName, resolveNetwork } from "../modules/emulation/networks.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { Timeline } from "../modules/emulation/timeline.ts";
import { Bottleneck, type Conditions } from "../modules/emulation/wire.ts";
import type { TimingName } from "../modules/simulation/timing/names.ts";
import { FRAME_MS } from "../peer/host.ts";
import { limits } from "../peer/limits.ts";
import type { StreamTuning } from "../peer/pose/traffic.ts";
import { Mesh, TICK_MS } from "../peer/transport/mesh.ts";
import { roomKeysFrom } from "../peer/transport/room-keys.ts";
import { loadScene } from "./scene-file.ts";
import { Device, type Traffic } from "./simulation/device.ts";
import { DirectLinks } from "./simulation/direct-link.ts";
import { type Path, Paths } from "./simulation/paths.ts";
import { SimulatedServer } from "./simulation/server.ts";

export type { Traffic };

type Link = Network | NetworkName | "down";

export interface JoinOptions {
  name?: string;
  /** How far this peer's own clock is from the simulation's. */
  clockOffsetMs?: number;
  /** A file from `save()`. A damaged one throws an error that names the cause. */
  saved?: Uint8Array;
  /** With `null` the peer is invited, and gets the scene and its models from the others. */
  scene?: null;
}

/**
 * Real peers and a real server's forwarding, on a simulated network and a virtual clock. A lost datagram is gone. A
 * lost reliable message arrives a retransmission later, and holds up those behind it.
 */
export interface SimulatedRoom {
  readonly now: number;
  join(options?: JoinOptions): Peer;
  advance(ms: number): void;
  /** Advances until the condition holds, or throws with what each peer showed. It waits a minute by default. */
  until(condition: () => boolean, timeoutMs?: number): void;
  /** Sets both directions between two peers, on every route: "down" cuts them off through the server too. */
  setLink(a: Peer, b: Peer, link: Link): void;
  setOneWay(from: Peer, to: Peer, link: Link): void;
  /** Lets two peers make a direct link, or keeps them from it, as some routers do. */
  setDirect(a: Peer, b: Peer, isPossible: boolean): void;
  /** Sets every peer's link to the server, which at first is the room's network. */
  setServer(link: Link): void;
  /** As a device sleeps: from now, its loop, its clock and its links stop for that long. */
  suspend(peer: Peer, ms: number): void;
  /** The peer stops, and tells nobody. */
  crash(peer: Peer): void;
  /** Payload that the peer has sent so far, to peers and to the server. Signalling counts with `datagrams`. */
  traffic(peer: Peer): { datagrams: Traffic; reliable: Traffic };
}

export interface SimulateOptions {
  /** A built-in scene's name or the path of a scene file. */
  scene: string;
  seed?: number;
  network?: Network | NetworkName;
  /** When inputs are applied, in a scene that is shared by force. */
  timing?: TimingName;
}

export async function simulate(options: SimulateOptions): Promise<SimulatedRoom> {
  return openSimulation(options);
}

/** As `simulate`, with the controls that only the lab and the tests use. */
export async function openSimulation(options: SimulateOptions & { forwards?: boolean }): Promise<Simulation> {
  const { scene, seed = 1, network = "lan", timing, forwards = true } = options;
  const resolved = resolveNetwork(network);
  return new Simulation(withTiming(await loadScene(scene), timing), await loadPhysics(), seed, resolved, forwards);
}

interface LabJoinOptions extends Omit<JoinOptions, "scene"> {
  person?: string;
  scene?: Scene | null;
  /** How much faster its clock runs, as a fraction. */
  clockDrift?: number;
  invisible?: boolean;
  tuning?: Partial<StreamTuning>;
  /** One bottleneck for all that the peer sends, in kilobits a second. */
  uplinkKbps?: number;
  budget?: Budget;
  /** Stands in for `createPeer`, to listen in on what the peer is given. */
  create?(options: PeerOptions): Peer;
}

const KEYS = roomKeysFrom(sha256(utf8ToBytes("a simulated room")));

const conditionsOf = (link: Link): Conditions => (link === "down" ? link : resolveNetwork(link));

export class Simulation implements SimulatedRoom {
  readonly timeline = new Timeline();
  readonly server: SimulatedServer;
  private readonly paths: Paths;
  private readonly links: DirectLinks;
  private readonly members = new WeakMap<Peer, { device: Device; mesh: Mesh }>();
  /** With their names. */
  private readonly running = new Map<Peer, string>();
  private lineage: string;
  private joined = 0;
  /** The empty room as its first peer started it. The others open this, and so have the scene without each storing it. */
  private founding: Uint8Array | undefined;

  constructor(
    readonly scene: Scene,
    private readonly physics: Physics,
    seed: number,
    network: Required<Network>,
    forwards = true,
  ) {
    this.lineage = String(seed);
    this.paths = new Paths(this.timeline, seededRandom(`network ${seed}`), network);
    this.links = new DirectLinks(this.timeline, this.paths);
    this.server = new SimulatedServer(this.timeline, seededRandom(`server ${seed}`), this.paths, network, forwards);
  }

  get now(): number {
    return this.timeline.now;
  }

  join(options: LabJoinOptions = {}): Peer {
    const { name = `Peer ${this.joined + 1}`, clockOffsetMs = 0, clockDrift = 0, create = createPeer } = options;
    const { saved, person, invisible, tuning, uplinkKbps, budget } = options;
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
      detoursTo:
        inbox &&
        (() => ({ in: { datagram: (_, take) => inbox.datagram(take), reliable: (_, take) => inbox.reliable(take) } })),
    });
    const isPlain = options.scene === undefined && !saved;
    const peer = create({
      host: device.host(FRAME_MS, seededRandom(`peer ${this.joined} ${lineage}`)),
      transport: mesh,
      physics: this.physics,
      scene: options.scene ?? (isPlain && !this.founding ? this.scene : undefined),
      name,
      person,
      invisible,
      tuning,
      saved: isPlain ? this.founding : saved,
    });
    if (isPlain) this.founding ??= peer.save();
    this.lineage = lineage;
    this.joined++;
    this.members.set(peer, { device, mesh });
    this.running.set(peer, name);
    peer.on("leave", () => this.running.delete(peer));
    return peer;
  }

  advance(ms: number): void {
    this.timeline.advance(ms);
  }

  until(condition: () => boolean, timeoutMs = 60_000): void {
    requireDuration("until", timeoutMs);
    for (const endMs = this.now + timeoutMs; !condition(); this.advance(Math.min(FRAME_MS, endMs - this.now))) {
      if (this.now < endMs - 1e-6) continue;
      const sights = Array.from(this.running, ([peer, name]) => `  ${name} ${sightOf(peer)}`);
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

function sightOf(peer: Peer): string {
  const { entities, progress } = peer.view();
  const links = peer.status().links.map(({ name, peer: id, route }) => `${name ?? id} (${route})`);
  const held = entities.filter(({ holders }) => holders.some((holder) => holder.peer === peer.id));
  return [
    `has links to ${links.join(", ") || "nobody"}`,
    `holds ${held.map(({ kind }) => kind).join(", ") || "nothing"}`,
    peer.scene ? `shows ${progress.done} of ${progress.total} done, with digest ${peer.digest()}` : "has no scene",
  ].join("; ");
}
