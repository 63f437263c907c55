import type { Peer } from "../assembly/api.ts";
import { createPeer, type PeerOptions } from "../assembly/peer.ts";
import { readScene, type Scene, withTiming } from "../assembly/scene/scene.ts";
import { type Network, type NetworkName, resolveNetwork } from "../modules/emulation/networks.ts";
import type { Physics } from "../modules/physics/engine.ts";
import { loadPhysics } from "../modules/physics/rapier.ts";
import type { TimingName } from "../modules/simulation/timing/names.ts";
import { loadScene } from "./scene-file.ts";
import type { NetworkControls } from "./simulation/controls.ts";
import { type DeviceJoinOptions, type HostingOptions, SimulatedNetwork } from "./simulation/network.ts";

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

export interface SimulateOptions {
  /** A built-in scene's name, the path of a scene file, or what such a file holds, if it names no models. */
  scene: string | object;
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
    const { entities, progress } = peer.view();
    const held = entities.filter(({ holders }) => holders.some((holder) => holder.peer === peer.id));
    return [
      `holds ${held.map(({ kind }) => kind).join(", ") || "nothing"}`,
      peer.scene ? `shows ${progress.done} of ${progress.total} done, with digest ${peer.digest()}` : "has no scene",
    ].join("; ");
  }
}
