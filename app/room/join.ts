import type { Peer } from "../../assembly/api.ts";
import { createPeer } from "../../assembly/peer.ts";
import { readScene, type Scene, withTiming } from "../../assembly/scene/scene.ts";
import { readServedScene } from "../../assembly/scene/served.ts";
import { impair } from "../../modules/emulation/link-conditioner.ts";
import { Neighbours } from "../../modules/emulation/neighbours.ts";
import { type Network, resolveNetwork } from "../../modules/emulation/networks.ts";
import { RealTimeline } from "../../modules/emulation/real-timeline.ts";
import { RoomFileError } from "../../peer/log/room-file.ts";
import { ownKeys } from "../../peer/storage/keyring.ts";
import { RoomStore } from "../../peer/storage/room-store.ts";
import { openSnapshots } from "../../peer/storage/snapshot-store.ts";
import { servedScenePath } from "../../peer/transport/link.ts";
import { realHost } from "../../peer/transport/real-host.ts";
import { createWebRtcTransport, type WebRtcTransport } from "../../peer/transport/webrtc.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { personId, type Visit } from "../lobby/visit.ts";
import { adviseReload, retry } from "../retry.ts";
import { Helpers } from "./helpers.ts";
import { downloadPhysics } from "./physics-download.ts";
import { siteKey } from "./site-key.ts";
import { Team } from "./team.ts";

export interface Connection {
  peer: Peer;
  transport: WebRtcTransport;
  store: RoomStore;
  helpers: Helpers;
  team: Team;
  /** Adds a network's delay and loss to this participant's links, both ways. */
  worsen(network: Network | undefined): void;
}

/** About eight seconds, during which the page says that it is loading. */
const SCENE_ATTEMPTS = 5;

async function sceneNamed(name: string): Promise<Scene> {
  if (builtInScenes.has(name)) return readScene(builtInScenes.get(name));
  const download = async (): Promise<ArrayBuffer | undefined> => {
    const response = await fetch(servedScenePath(name));
    if (response.status >= 500) throw new Error(`the server answered ${response.status}`);
    return response.ok ? response.arrayBuffer() : undefined;
  };
  const bytes = await retry(download, { attempts: SCENE_ATTEMPTS }).catch(adviseReload);
  if (!bytes) throw new Error(`the server no longer offers the scene "${name}"`);
  return readServedScene(new Uint8Array(bytes));
}

/** Joins the room with whatever this browser has of it, and leaves on `signal`. Throws if the visit's file is bad. */
export async function join(visit: Visit, signalling: string, signal: AbortSignal): Promise<Connection | undefined> {
  const store = new RoomStore(visit.code, visit.name, "remove it in the lobby");
  const saved = visit.file ?? (await store.load());
  // When storage fails, the room's own store says so.
  const snapshots = await openSnapshots(visit.code, () => {});
  // After a reload the stored room will do, though the server may no longer offer its scene.
  const isStored = saved && !builtInScenes.has(visit.scene ?? "");
  const scene = visit.describedScene ?? (visit.scene && !isStored ? await sceneNamed(visit.scene) : undefined);
  if (signal.aborted) return undefined;
  let added: Required<Network> | undefined;
  const transport = createWebRtcTransport({
    code: visit.code,
    signalling: [signalling],
    siteKey,
    conditionersFor: visit.study?.network?.conditionersFor ?? impair(() => added),
  });
  const timeline = new RealTimeline();
  const neighbours = new Neighbours(timeline, Math.random);
  // Rapier is the largest download, so the garden is drawn before it starts.
  const physics = new Promise(requestAnimationFrame).then(downloadPhysics);
  const helpers = new Helpers(
    (name) =>
      neighbours.admit((transport) => createPeer({ host: realHost(), transport, physics, name, sponsor: peer.access })),
    signal,
  );
  const team = new Team(visit.code);
  const options = {
    modules: [team.module, ...(visit.study?.modules ?? [])],
    tuning: visit.study?.tuning,
    host: realHost(),
    transport: neighbours.beside(transport),
    physics,
    name: visit.name,
    person: personId(),
    code: visit.code,
    key: visit.study?.key ?? ownKeys().map(({ key }) => key),
    hostKey: visit.hostKey,
    startsAsHost: visit.isHost,
    snapshots,
    scene: scene && withTiming(scene, visit.timing),
    onUpdate: (update: Uint8Array) => store.add(update),
  };
  let peer: Peer;
  try {
    peer = createPeer({ ...options, saved });
  } catch (error) {
    if (visit.file || !(error instanceof RoomFileError)) throw error;
    store.leaveAlone(error);
    peer = createPeer(options);
  }
  store.follow({
    id: peer.id,
    save: () => peer.save(),
    describe: () => peer.scene && { title: peer.scene.title, ...peer.view().progress },
    assetBytes: () => [...(peer.scene?.models.values() ?? [])].reduce((sum, { byteLength }) => sum + byteLength, 0),
  });
  peer.on("frame", () => timeline.catchUp());
  signal.addEventListener("abort", () => {
    // Leaving lets go of what the hands hold, which is stored too.
    peer.leave();
    store.close();
  });
  const worsen = (network: Network | undefined): void => {
    added = network && resolveNetwork(network);
    neighbours.worsen(network);
  };
  return { peer, transport, store, helpers, team, worsen };
}
