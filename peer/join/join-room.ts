import { platform } from "#platform";
import { RoomAccess } from "../access/access.ts";
import { openDocument } from "../access/stored-state.ts";
import { RoomFileError, readRoomFile, roomFileOf, splitAttachments, writeRoomFile } from "../log/room-file.ts";
import type { RoomModule } from "../module.ts";
import { createRoom, hasWork } from "../room.ts";
import { requireKnownOptions } from "../suggestion.ts";
import { hostKeyIn, normaliseRoomCode } from "../transport/link.ts";
import { realHost } from "../transport/real-host.ts";
import type { VoiceLine, VoiceListener } from "../transport/voice-line.ts";
import { createWebRtcTransport } from "../transport/webrtc.ts";
import type { Room } from "../types.ts";
import { arrival } from "./arrival.ts";

export interface JoinOptions {
  /** Names the room, and is its key: whoever knows it can enter. `newRoomCode()` makes one that cannot be guessed. */
  code: string;
  /** Where `joinery serve` runs, such as `http://localhost:8080`. In a browser it defaults to the page's origin. */
  server?: string;
  /** What the others see this participant called. The default is "Guest". */
  name?: string;
  /** A file from `save()`, which is merged into the room. */
  saved?: Uint8Array;
  /** Optional behaviour, such as falling. Everyone in a room should give the same ones. */
  modules?: RoomModule[];
  /** A browser keeps the room in IndexedDB, unless this is `false`. Node keeps nothing. */
  storage?: boolean;
  /** Starts the room with this person as its host. If others have started it already, it joins as anyone would. */
  host?: boolean;
  /** From the host's `access.hostKey`. Without it, the first host that is seen is trusted. */
  hostKey?: string;
  /** The person's secret key, from `newKey()`. By default a browser keeps one, and Node makes one for each visit. */
  key?: string;
  /** In Node: the path of a file that keeps the person's key. It is made if it is missing. */
  keyFile?: string;
  /** For a server that needs one to start a room. */
  siteKey?: string;
  /** Called with an audio line for each direct link to someone who has given this too. */
  voice?: VoiceListener;
  /** In Node: the path of a self-signed certificate to trust, for `joinery serve --lan` on another machine. */
  certificate?: string;
}

const OPTIONS = [
  "code",
  "server",
  "name",
  "saved",
  "modules",
  "storage",
  "host",
  "hostKey",
  "key",
  "keyFile",
  "siteKey",
  "voice",
  "certificate",
] satisfies (keyof JoinOptions)[];

/**
 * Enters a room, from a browser or from Node. Resolves once the room can be used, alone or not. Rejects, with the cause,
 * if the code, the server or the file is bad, or the room is full. At a locked room it resolves with `access.role`
 * undefined, and knocks. A page leaves its room when it is closed or left.
 */
export async function joinRoom(options: JoinOptions): Promise<Room> {
  const code = typeof options?.code === "string" ? normaliseRoomCode(options.code) : "";
  if (!code) throw new Error("joinRoom needs the room's code, as text: joinRoom({ code: newRoomCode() }).");
  requireKnownOptions("joinRoom", options, OPTIONS);
  const { name = "Guest", saved, modules, storage = true, voice, certificate, keyFile, siteKey } = options;
  const hostKey = options.hostKey ?? hostKeyIn(options.code);
  const server = serverAddress(options.server);
  const brought = saved === undefined ? undefined : readRoomFile(saved);
  const sockets = await platform.sockets(server, certificate);
  const store = storage ? platform.openStore?.(code, name) : undefined;
  const [stored, snapshots, key] = await Promise.all([
    store?.load(),
    store && platform.openSnapshots?.(code),
    options.key ?? platform.keys({ storage, keyFile }),
  ]);

  let startListening = (): void => {};
  const listening = new Promise<void>((resolve) => {
    startListening = resolve;
  });

  function open(file: Uint8Array | undefined) {
    const transport = createWebRtcTransport({ code, siteKey: () => siteKey, ...sockets });
    const onUpdate = store && ((update: Uint8Array) => store.add(update));
    const room = createRoom({
      ...{ transport, code, name, key, hostKey, modules, snapshots, onUpdate, listening },
      host: realHost(),
      saved: file,
    });
    if (voice) transport.carryVoice((line) => voice(obeyingMute(line, room)));
    return { transport, room };
  }

  function openWithStored() {
    if (!stored) return open(saved);
    try {
      return open(brought ? roomFileOf([readRoomFile(stored), forThisCode(brought, code)]) : stored);
    } catch (error) {
      if (!(error instanceof RoomFileError)) throw error;
      store?.leaveAlone(error);
      return open(saved);
    }
  }

  const { room, transport } = openWithStored();
  const stopListening = platform.onExit?.(() => room.leave());
  room.on("close", () => {
    stopListening?.();
    // After the other listeners, whose last changes are stored too.
    queueMicrotask(() => store?.close());
  });
  await arrival(room, transport, server).catch((error: unknown) => {
    room.leave();
    throw error;
  });
  if (options.host && !room.access.hostKey && !(transport.hasSynced && hasWork(room))) {
    const gate = RoomAccess.gateOf(room.access);
    gate.found(gate.key);
  }
  store?.follow({ id: room.id, save: () => room.save(), describe: () => ({}) });
  startListening();
  return room;
}

/** A muted person is silenced where they are heard, so that it does not rest on their own program. */
function obeyingMute(line: VoiceLine, room: Room): VoiceLine {
  const obey = (): void => {
    line.heard.enabled = !room.access.isMuted(line.peer);
  };
  obey();
  line.closed.addEventListener("abort", room.on("access", obey));
  return line;
}

/** So that another room's hosts are not merged into this one. */
function forThisCode(update: Uint8Array, code: string): Uint8Array {
  const { document, attachments } = splitAttachments(update);
  return readRoomFile(writeRoomFile(openDocument(document, code), [attachments]));
}

/** As an HTTP address that ends in a slash. A path alone is on the page's own server. */
function serverAddress(given: string | undefined): string {
  const origin = platform.origin();
  if (given === undefined && !origin) {
    throw new Error('joinRoom needs the address of a Joinery server here, such as server: "http://localhost:8080".');
  }
  try {
    const text = given ?? "/";
    const url = new URL(text.replace(/^ws/i, "http"), text.startsWith("/") ? origin : undefined);
    if (/^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/?$/, "/");
  } catch {
    // Refused below, as an address with the wrong scheme is.
  }
  throw new Error(`"${given}" is not a server's address. One looks like http://localhost:8080`);
}
