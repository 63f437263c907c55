import { setTimeout } from "node:timers/promises";
import { WebSocket } from "ws";
import type { Peer } from "../assembly/api.ts";
import type { PeerOptions } from "../assembly/peer.ts";
import { type Scene, withTiming } from "../assembly/scene/scene.ts";
import { impair } from "../modules/emulation/link-conditioner.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { loadPhysics } from "../modules/physics/rapier.ts";
import { loadWrtc } from "../peer/node/wrtc.ts";
import { newRoomCode } from "../peer/transport/link.ts";
import { realHost } from "../peer/transport/real-host.ts";
import type { TransportStatus } from "../peer/transport/status.ts";
import { createWebRtcTransport, type WebRtcTransport } from "../peer/transport/webrtc.ts";
import { loadScene } from "./scene-file.ts";
import { openSimulation } from "./simulate.ts";
import { type Conditions, networkBetween, peerSettingsFor } from "./study/conditions.ts";

const LINKING_MS = 60_000;

/** Where a trial runs: on a simulated network and clock, or on real ones. */
export interface TrialRoom {
  scene: Scene;
  now(): number;
  /** Brings in the peers, made by `create`, and links them. */
  fill(create: (options: PeerOptions) => Peer): Promise<Peer[]>;
  advance(ms: number): Promise<void> | void;
}

const settingsOf = (conditions: Conditions, index: number) => ({
  name: `Bot ${index + 1}`,
  ...peerSettingsFor(conditions),
});

/** A trial measures the links that it was given, and not the server's route, on which every peer starts. */
const isLinked = ({ links }: TransportStatus, { peers }: Conditions): boolean =>
  links.filter(({ state }) => state === "direct").length === peers - 1;

export async function simulatedRoom(conditions: Conditions): Promise<TrialRoom> {
  const { scene, seed, timing } = conditions;
  const room = await openSimulation({ scene, seed, timing });
  return {
    scene: room.scene,
    now: () => room.now,
    advance: (ms) => room.advance(ms),
    async fill(create) {
      const peers = Array.from({ length: conditions.peers }, (_, index) =>
        room.join({ ...settingsOf(conditions, index), create }),
      );
      for (const [from, a] of peers.entries()) {
        for (const [to, b] of peers.entries())
          if (a !== b) room.setOneWay(a, b, networkBetween(conditions, from + 1, to + 1));
      }
      // A link may be too bad ever to open, and that is for the trial to show.
      room.until(
        () => room.now >= LINKING_MS || peers.every((peer) => isLinked(room.transportOf(peer).status(), conditions)),
        LINKING_MS,
      );
      return peers;
    },
  };
}

/** Real peers in this process, over WebRTC on this machine. Each receiver adds the impairments to what reaches it. */
export async function webRtcRoom(conditions: Conditions, signalling: string): Promise<TrialRoom> {
  const scene = withTiming(await loadScene(conditions.scene), conditions.timing);
  const [wrtc, physics] = await Promise.all([loadWrtc(), loadPhysics()]);
  const code = newRoomCode();
  const peers: Peer[] = [];
  const beganMs = performance.now();
  const impairmentAt = (to: number) => {
    const networks = Array.from({ length: conditions.peers }, (_, from) =>
      networkBetween(conditions, from + 1, to + 1),
    );
    return (peer: string, direction: "out" | "in") =>
      direction === "in" ? networks[peers.findIndex(({ id }) => id === peer)] : undefined;
  };
  return {
    scene,
    now: () => performance.now(),
    advance: (ms) => setTimeout(ms),
    async fill(create) {
      const transports: WebRtcTransport[] = [];
      for (let index = 0; index < conditions.peers; index++) {
        const { budget, ...settings } = settingsOf(conditions, index);
        const transport = createWebRtcTransport({
          code,
          signalling: [signalling],
          wrtc,
          openSocket: (url) => new WebSocket(url),
          conditionersFor: impair(impairmentAt(index), budget),
        });
        const host = { ...realHost(), random: seededRandom(`peer ${index} ${conditions.seed}`) };
        transports.push(transport);
        peers.push(create({ ...settings, host, transport, physics, scene }));
      }
      const haveMet = (): boolean =>
        transports.every((transport) => isLinked(transport.status(), conditions)) &&
        peers.every((peer) => peer.view().avatars.length === peers.length - 1);
      while (!haveMet()) {
        if (performance.now() - beganMs > LINKING_MS) {
          for (const peer of peers) peer.leave();
          throw new Error(`the peers did not all hear each other within ${LINKING_MS / 1000} s`);
        }
        await setTimeout(50);
      }
      return peers;
    },
  };
}
