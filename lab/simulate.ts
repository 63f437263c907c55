import { bytesToHex } from "@noble/hashes/utils.js";
import type { Peer } from "../peer/api.ts";
import type { TimingName } from "../peer/forces/timing/names.ts";
import { FRAME_MS, type Host } from "../peer/host.ts";
import { limits } from "../peer/limits.ts";
import { type Budget, Inbox } from "../peer/network/inbox.ts";
import { type Network, type NetworkName, resolveNetwork } from "../peer/network/networks.ts";
import { Timeline } from "../peer/network/timeline.ts";
import { Bottleneck, Wire } from "../peer/network/wire.ts";
import { type Traffic, WiredTransport } from "../peer/network/wired-transport.ts";
import { createPeer, type PeerOptions } from "../peer/peer.ts";
import { seededRandom } from "../peer/random.ts";
import type { StreamTuning } from "../peer/streams/traffic.ts";
import { loadPhysics, type Physics } from "../peer/world/physics.ts";
import { type Scene, withTiming } from "../peer/world/scene.ts";
import { loadScene } from "./scene-file.ts";

export type { Traffic };

export interface JoinOptions {
  name?: string;
  /** How far this peer's own clock is from the simulation's. */
  clockOffsetMs?: number;
  /** A file from `save()`. A damaged one throws an error that names the cause. */
  saved?: Uint8Array;
}

/**
 * Real peers on a simulated network and a virtual clock. A lost datagram is gone. A lost reliable message arrives a
 * retransmission later, and holds up those behind it.
 */
export interface SimulatedRoom {
  readonly now: number;
  join(options?: JoinOptions): Peer;
  advance(ms: number): void;
  /** Sets both directions between two peers. */
  setLink(a: Peer, b: Peer, network: Network | NetworkName | "down"): void;
  /** The peer stops, and tells nobody. */
  crash(peer: Peer): void;
  /** Payload that the peer has sent so far, summed over its links. */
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
export async function openSimulation({
  scene,
  seed = 1,
  network = "lan",
  timing,
}: SimulateOptions): Promise<Simulation> {
  const resolved = resolveNetwork(network);
  return new Simulation(withTiming(await loadScene(scene), timing), await loadPhysics(), seed, resolved);
}

/** As in the WebRTC transport. What was waiting to be sent is lost, and the next link starts with a sync. */
const DEAD_LINK_MS = 9_000;

interface LabJoinOptions extends JoinOptions {
  person?: string;
  /** With `null` the peer is invited, and gets the scene from the others. */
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

interface Seat {
  transport: WiredTransport;
  /** To each other seat. */
  wires: Map<Seat, Wire>;
  isRunning: boolean;
  uplink: Bottleneck | undefined;
  inbox: Inbox | undefined;
}

export class Simulation implements SimulatedRoom {
  readonly timeline = new Timeline();
  private readonly seats = new WeakMap<Peer, Seat>();
  private readonly running = new Set<Seat>();
  private readonly random: () => number;
  private lineage: string;
  private joined = 0;
  /** The empty room as its first peer started it. The others open this, and so have the scene without each storing it. */
  private founding: Uint8Array | undefined;

  constructor(
    readonly scene: Scene,
    private readonly physics: Physics,
    seed: number,
    private readonly network: Required<Network>,
  ) {
    this.lineage = String(seed);
    this.random = seededRandom(`network ${seed}`);
  }

  get now(): number {
    return this.timeline.now;
  }

  join(options: LabJoinOptions = {}): Peer {
    const {
      name = `Peer ${this.joined + 1}`,
      clockOffsetMs = 0,
      clockDrift = 0,
      saved,
      person,
      invisible,
      tuning,
      uplinkKbps,
      budget,
      create = createPeer,
    } = options;
    if (!Number.isFinite(clockOffsetMs)) throw new RangeError(`clockOffsetMs must be a number, not ${clockOffsetMs}`);
    if (this.running.size >= limits.peers) throw new RangeError(`the room is full: the limit is ${limits.peers} peers`);
    // A file may come from a run with this seed, whose peers had the ids that this run would draw next.
    const lineage = saved ? `${this.lineage} ${bytesToHex(saved.subarray(0, 40))}` : this.lineage;
    const seat: Seat = {
      transport: new WiredTransport(() => this.stop(seat)),
      wires: new Map(),
      isRunning: true,
      uplink: uplinkKbps ? new Bottleneck(uplinkKbps) : undefined,
      inbox: budget && new Inbox(this.timeline, budget),
    };
    const isPlain = options.scene === undefined && !saved;
    const peer = create({
      host: this.hostFor(
        seat,
        () => this.now * (1 + clockDrift) + clockOffsetMs,
        seededRandom(`peer ${this.joined} ${lineage}`),
      ),
      transport: seat.transport,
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
    this.seats.set(peer, seat);
    for (const other of this.running) this.connect(seat, other);
    this.running.add(seat);
    return peer;
  }

  advance(ms: number): void {
    this.timeline.advance(ms);
  }

  setLink(a: Peer, b: Peer, network: Network | NetworkName | "down"): void {
    this.setOneWay(a, b, network);
    this.setOneWay(b, a, network);
  }

  setOneWay(from: Peer, to: Peer, network: Network | NetworkName | "down"): void {
    const conditions = network === "down" ? network : resolveNetwork(network);
    const wire = this.seatOf(from).wires.get(this.seatOf(to));
    if (!wire) return;
    const wasDown = wire.conditions === "down";
    wire.conditions = conditions;
    if (wasDown === (conditions === "down")) return;
    wire.downSinceMs = wasDown ? undefined : this.now;
    this.timeline.at(this.now + (wasDown ? 0 : DEAD_LINK_MS), () => this.mend(this.seatOf(from), this.seatOf(to)));
  }

  crash(peer: Peer): void {
    this.seatOf(peer).transport.close();
  }

  traffic(peer: Peer): { datagrams: Traffic; reliable: Traffic } {
    return structuredClone(this.seatOf(peer).transport.sent);
  }

  private seatOf(peer: Peer): Seat {
    const seat = this.seats.get(peer);
    if (!seat) throw new RangeError("that peer did not join this simulated room");
    return seat;
  }

  private connect(a: Seat, b: Seat): void {
    a.wires.set(b, new Wire(this.timeline, this.random, this.network, { uplink: a.uplink, inbox: b.inbox }));
    b.wires.set(a, new Wire(this.timeline, this.random, this.network, { uplink: b.uplink, inbox: a.inbox }));
    // After the caller has had its chance to set the link.
    this.timeline.at(this.now, () => this.mend(a, b));
  }

  /** A link opens when both ways are up, and closes when either has been down too long. */
  private mend(a: Seat, b: Seat): void {
    const [out, back] = [a.wires.get(b), b.wires.get(a)];
    if (!out || !back || !a.isRunning || !b.isRunning) return;
    const downSinceMs = Math.min(
      out.downSinceMs ?? Number.POSITIVE_INFINITY,
      back.downSinceMs ?? Number.POSITIVE_INFINITY,
    );
    if (downSinceMs + DEAD_LINK_MS <= this.now) {
      a.transport.unlink(b.transport);
      b.transport.unlink(a.transport);
    } else if (downSinceMs === Number.POSITIVE_INFINITY) {
      a.transport.link(b.transport, out);
      b.transport.link(a.transport, back);
    }
  }

  private stop(seat: Seat): void {
    seat.isRunning = false;
    this.running.delete(seat);
    for (const other of this.running) {
      other.transport.unlink(seat.transport);
      seat.transport.unlink(other.transport);
      other.wires.delete(seat);
    }
  }

  private hostFor(seat: Seat, now: () => number, random: () => number): Host {
    return {
      now,
      random,
      loop: (frame) => {
        const step = (): void => {
          if (!seat.isRunning) return;
          this.timeline.at(this.now + FRAME_MS, step);
          frame();
        };
        this.timeline.at(this.now + random() * FRAME_MS, step);
        return () => {
          seat.isRunning = false;
        };
      },
    };
  }
}
