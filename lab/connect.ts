import type { Peer } from "../assembly/api.ts";
import { createPeer, type PeerOptions } from "../assembly/peer.ts";
import { type Scene, SceneError, withTiming } from "../assembly/scene/scene.ts";
import { readServedScene } from "../assembly/scene/served.ts";
import { loadPhysics } from "../modules/physics/rapier.ts";
import { limits } from "../peer/limits.ts";
import { download } from "../peer/node/download.ts";
import { keyAt } from "../peer/node/key-file.ts";
import { reachSignalling } from "../peer/node/signalling-socket.ts";
import { loadWrtc } from "../peer/node/wrtc.ts";
import { requireKnownOptions } from "../peer/suggestion.ts";
import { parseLink, requireRoomCode, servedScenePath } from "../peer/transport/link.ts";
import type { LinkConditioners } from "../peer/transport/port.ts";
import { realHost } from "../peer/transport/real-host.ts";
import type { TransportStatus } from "../peer/transport/status.ts";
import { createWebRtcTransport } from "../peer/transport/webrtc.ts";
import { arrival } from "./arrival.ts";
import { builtInNames, builtInScene, isBuiltIn } from "./scene-file.ts";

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
  /** With a link that has `?scene=`: starts the room with this person as its host. */
  host?: boolean;
  /** The person's secret key, or the path of a file that keeps it, which is made if it is missing. By default it is new. */
  key?: string;
  keyFile?: string;
  /** For a server that needs one to start a room. */
  siteKey?: string;
  /** Called on being made to wait at a locked room. */
  onKnock?(): void;
  /** Called whenever the state of the server or of a link changes. */
  onNetwork?(status: TransportStatus): void;
}

const OPTIONS = [
  "name",
  "certificate",
  "saved",
  "invisible",
  "waitForScene",
  "host",
  "key",
  "keyFile",
  "siteKey",
  "onKnock",
  "onNetwork",
] satisfies (keyof ConnectOptions)[];

/**
 * Joins a real room over WebRTC, by the link that a person would open. Resolves once it is let in and has the scene.
 * At a locked room it knocks, and waits for as long as that takes.
 */
export async function connect(link: string, options: ConnectOptions = {}): Promise<Peer> {
  requireKnownOptions("connect", options, OPTIONS);
  return connectWith(link, options);
}

/** As `connect`, with what only the lab uses. */
export async function connectWith(
  link: string,
  options: ConnectOptions &
    Pick<PeerOptions, "modules" | "tuning"> & { conditionersFor?(peer: string): LinkConditioners },
): Promise<Peer> {
  const room = parseLink(link);
  const code = requireRoomCode(link);
  const { url, openSocket, ca } = await reachSignalling(link, options.certificate);
  const scene = room.scene === undefined ? undefined : withTiming(await sceneAt(link, room.scene, ca), room.timing);
  const [wrtc, physics] = await Promise.all([loadWrtc(), loadPhysics()]);
  const key = options.key ?? (options.keyFile === undefined ? undefined : await keyAt(options.keyFile));

  const transport = createWebRtcTransport({
    code,
    signalling: [url],
    wrtc,
    openSocket,
    siteKey: () => options.siteKey,
    conditionersFor: options.conditionersFor,
  });
  if (options.onNetwork) transport.onStatus(options.onNetwork);
  const { name = room.name ?? "Guest", saved, invisible, waitForScene = true } = options;
  const peer = createPeer({
    ...{ transport, physics, scene, code, name, key, saved, invisible },
    host: realHost(),
    modules: options.modules,
    tuning: options.tuning,
    hostKey: room.hostKey,
    startsAsHost: options.host,
  });
  await arrival(peer, transport, { waitForScene, onKnock: options.onKnock });
  return peer;
}

/** A built-in scene, or one that the link's server offers. */
async function sceneAt(link: string, name: string, ca: string[] | undefined): Promise<Scene> {
  if (isBuiltIn(name)) return builtInScene(name);
  const bytes = await download(new URL(servedScenePath(name), link), ca, limits.roomBytes).catch((cause: Error) => {
    throw new Error(`the scene "${name}" could not be fetched: ${cause.message}`, { cause });
  });
  try {
    return readServedScene(new Uint8Array(bytes));
  } catch (cause) {
    // Not the status: a static host may answer any path with a page.
    const choices = `choose ${builtInNames()}, or one that was given to \`joinery serve --scene\``;
    throw new SceneError(`unknown scene "${name}": ${choices}`, { cause });
  }
}
