import * as v from "valibot";
import type { Peer } from "../assembly/api.ts";
import { createPeer, type PeerOptions } from "../assembly/peer.ts";
import { readScene, type Scene, withTiming } from "../assembly/scene/scene.ts";
import type { DeliveryName } from "../modules/emulation/deliveries.ts";
import {
  NETWORK_OPTIONS,
  type Network,
  type NetworkName,
  type NetworkOptions,
  networkFrom,
} from "../modules/emulation/networks.ts";
import type { Physics } from "../modules/physics/engine.ts";
import { loadPhysics } from "../modules/physics/rapier.ts";
import type { TimingName } from "../modules/simulation/timing/names.ts";
import { requireKnownOptions } from "../peer/suggestion.ts";
import { sightOf } from "./moves/waits.ts";
import { loadScene } from "./scene-file.ts";
import type { NetworkControls } from "./simulation/controls.ts";
import { type DeviceJoinOptions, type HostingOptions, SimulatedNetwork } from "./simulation/network.ts";
import { networkBetween, peerSettingsFor, type RoomConditions, roomConditionsSchema } from "./study/conditions.ts";

export interface JoinOptions extends HostingOptions {
  name?: string;
  /** How far this peer's own clock is from the simulation's. */
  clockOffsetMs?: number;
  /** A file from `save()`. A damaged one throws an error that names the cause. */
  saved?: Uint8Array;
  /** With `null` the peer is invited, and gets the scene and its models from the others. */
  scene?: null;
}

export interface SimulatedRoom extends NetworkControls<Peer> {
  join(options?: JoinOptions): Peer;
}

/** These are the conditions that a study file takes, but for those that say who is in the room and for how long. */
export interface SimulateOptions extends NetworkOptions {
  /** A built-in scene's name, the path of a scene file, or what such a file holds, if it names no models. */
  scene: string | object;
  seed?: number;
  /** Changes the way between two peers, who are numbered from 1 as they join. */
  links?: ({ from: number; to: number; oneWay?: boolean; network?: NetworkName } & Partial<Network>)[];
  /** Messages a second that each receiver can take in, and the datagrams that may wait for it. */
  budget?: number;
  queue?: number;
  delivery?: DeliveryName;
  rates?: "by-region" | "uniform";
  /** When inputs are applied, in a scene that is shared by force. */
  timing?: TimingName;
}

const OPTIONS = ["scene", "seed", "timing", ...NETWORK_OPTIONS, ...Object.keys(roomConditionsSchema.entries)];
const JOIN_OPTIONS = ["name", "clockOffsetMs", "saved", "scene", "host", "hostKey", "key"];
const IN_A_SCRIPT = {
  peers: "call `join` for each",
  seconds: "call `advance`",
  seeds: "give one `seed`",
  transport: "use `connect` for WebRTC",
};

/** Throws, naming it, for an option that is not known or not valid. */
export async function simulate(options: SimulateOptions): Promise<SimulatedRoom> {
  for (const [name, instead] of Object.entries(IN_A_SCRIPT))
    if (name in { ...options })
      throw new RangeError(`simulate: "${name}" is only for a study. In a script, ${instead}.`);
  requireKnownOptions("simulate", options, OPTIONS);
  if (!options?.scene) throw new TypeError('simulate needs a scene: simulate({ scene: "archway" }).');
  const { budget, queue, delivery, rates, links } = options;
  const parsed = v.safeParse(roomConditionsSchema, { budget, queue, delivery, rates, links });
  if (!parsed.success) throw new RangeError(`simulate: ${v.getDotPath(parsed.issues[0])}: ${parsed.issues[0].message}`);
  return underConditions(await openSimulation(options), { ...options, ...parsed.output });
}

function underConditions(room: Simulation, conditions: RoomConditions & NetworkOptions): SimulatedRoom {
  const join = room.join.bind(room);
  const joined: Peer[] = [];
  room.join = (options = {}) => {
    requireKnownOptions("join", options, JOIN_OPTIONS);
    const peer = join({ ...peerSettingsFor(conditions), ...options });
    joined.push(peer);
    for (const { from, to } of conditions.links.filter((link) => Math.max(link.from, link.to) === joined.length)) {
      const [a, b] = [joined[from - 1], joined[to - 1]];
      if (!a || !b) continue;
      room.setOneWay(a, b, networkBetween(conditions, from, to));
      room.setOneWay(b, a, networkBetween(conditions, to, from));
    }
    return peer;
  };
  return room;
}

/** As `simulate`, with the controls that only the lab and the tests use. */
export async function openSimulation(options: SimulateOptions & { forwards?: boolean }): Promise<Simulation> {
  const { scene, seed = 1, timing, forwards = true } = options;
  const resolved = networkFrom(options);
  const loaded = typeof scene === "string" ? await loadScene(scene) : readScene(scene);
  return new Simulation(withTiming(loaded, timing), await loadPhysics(), seed, resolved, forwards);
}

interface LabJoinOptions extends DeviceJoinOptions, Pick<PeerOptions, "invisible" | "tuning" | "inputIntervals"> {
  scene?: Scene | null;
  /** Stands in for `createPeer`, to listen in on what the peer is given. */
  create?(options: PeerOptions): Peer;
}

export class Simulation extends SimulatedNetwork<Peer> implements SimulatedRoom {
  /** The empty room as its first peer started it. The others open this, and so have the scene without each storing it. */
  private founding: Uint8Array | undefined;

  constructor(
    readonly scene: Scene,
    private readonly physics: Physics,
    seed: number,
    network: Required<Network>,
    forwards = true,
  ) {
    super(seed, network, forwards);
  }

  join(options: LabJoinOptions = {}): Peer {
    const { saved, person, invisible, tuning, inputIntervals, create = createPeer } = options;
    const isPlain = options.scene === undefined && !saved;
    return this.add(options, (parts, onLeave) => {
      const peer = create({
        ...{ ...parts, person, invisible, tuning, inputIntervals },
        physics: this.physics,
        scene: options.scene ?? (isPlain && !this.founding ? this.scene : undefined),
        saved: isPlain ? this.founding : saved,
      });
      if (isPlain) this.founding ??= peer.save();
      peer.on("leave", onLeave);
      return peer;
    });
  }

  protected sightOf(peer: Peer): string {
    return sightOf(peer);
  }
}
