import type { Peer } from "../peer/api.ts";
import { createPeer } from "../peer/peer.ts";
import { parseLink, requireRoomCode } from "../peer/transport/link.ts";
import { realHost } from "../peer/transport/real-host.ts";
import { isUp } from "../peer/transport/status.ts";
import { createWebRtcTransport, type TransportStatus, type WebRtcTransport } from "../peer/transport/webrtc.ts";
import { loadPhysics } from "../peer/world/physics.ts";
import { loadWrtc } from "./node-wrtc.ts";
import { builtInScene } from "./scene-file.ts";
import { reachSignalling } from "./signalling-socket.ts";

/** Someone who is there answers at once, and otherwise announces twice in this time. */
const EMPTY_ROOM_MS = 8_000;
/** Time for three attempts at a link. */
const SCENE_MS = 35_000;

export interface ConnectOptions {
  /** In place of the link's `name`. */
  name?: string;
  /** The path of a self-signed certificate to trust, for `joinery serve --lan` on another machine. */
  certificate?: string;
  /** A file from `save()`, to bring into the room. */
  saved?: Uint8Array;
  /** Has no avatar, as a keeper. */
  invisible?: boolean;
  /** With `false`, resolves without waiting for the scene, and stays however long the room is empty. */
  waitForScene?: boolean;
}

/** Joins a real room over WebRTC, by the link that a person would open. Resolves once it has the scene. */
export async function connect(link: string, options: ConnectOptions = {}): Promise<Peer> {
  const room = parseLink(link);
  const code = requireRoomCode(link);
  const scene = room.scene === undefined ? undefined : builtInScene(room.scene);
  const openSocket = await reachSignalling(room.signalling, options.certificate);
  const [wrtc, physics] = await Promise.all([loadWrtc(), loadPhysics()]);

  const transport = createWebRtcTransport({ code, signalling: [room.signalling], wrtc, openSocket });
  const { name = room.name ?? "Guest", saved, invisible, waitForScene = true } = options;
  const peer = createPeer({ host: realHost(), transport, physics, scene, name, saved, invisible });
  if (!peer.scene && waitForScene) await sceneArrival(peer, transport);
  return peer;
}

function sceneArrival(peer: Peer, transport: WebRtcTransport): Promise<void> {
  return new Promise((resolve, reject) => {
    const timers = [
      setTimeout(() => transport.status().links.length === 0 && giveUp(), EMPTY_ROOM_MS),
      setTimeout(giveUp, SCENE_MS),
    ];
    const stopListening = peer.on("scene", () => {
      timers.forEach(clearTimeout);
      stopListening();
      resolve();
    });

    function giveUp(): void {
      timers.forEach(clearTimeout);
      reject(new Error(whyNoScene(transport.status())));
      peer.leave();
    }
  });
}

function whyNoScene({ server, links }: TransportStatus): string {
  if (links.some(({ state }) => isUp(state))) return "Others are waiting here too, but nobody has a scene.";
  if (links.length > 0)
    return "Someone is in this room, but no connection to them could be made. Check for a firewall.";
  if (server !== "reachable") return "The signalling server stopped answering.";
  return "Nobody is here. Check the room code, or add ?scene=gazebo before the # to start the room.";
}
