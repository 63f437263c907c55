import { setTimeout as pause } from "node:timers/promises";
import type { Peer } from "../assembly/api.ts";
import { type ConnectOptions, connect } from "../lab/connect.ts";
import { KEY_EXTENSION, newKey } from "../peer/access/key-file.ts";
import { RoomFileError } from "../peer/log/room-file.ts";
import { keyAt, readKeyAt } from "../peer/node/key-file.ts";
import { UnreachableError } from "../peer/node/signalling-socket.ts";
import { invitationLink, parseLink, requireRoomCode } from "../peer/transport/link.ts";
import { followAccess } from "./follow-access.ts";
import { interrupted } from "./interrupted.ts";
import { keptFilePath, readKeptFile, unreadable } from "./keep-file.ts";
import { KeepWriter } from "./keep-writer.ts";

const RETRY_MS = 2_000;

interface KeepOptions extends Pick<ConnectOptions, "certificate" | "keyFile" | "host" | "siteKey"> {
  dir: string;
}

/** Stays in a room, unseen, until interrupted, and keeps it in a file from which the next run resumes. */
export async function keep(link: string, options: KeepOptions): Promise<void> {
  const { certificate, host, siteKey } = options;
  const { name = "Keeper" } = parseLink(link);
  const path = await keptFilePath(options.dir, requireRoomCode(link));
  const saved = await readKeptFile(path);
  const keyFile = options.keyFile ?? path.replace(/\.joinery$/, KEY_EXTENSION);
  const key = options.keyFile || host ? await keyAt(keyFile) : ((await readKeyAt(keyFile)) ?? newKey());
  // Unheard, this signal would end the process when a file outgrows its quota. Heard, the write just fails.
  process.on("SIGXFSZ", () => {});

  const settings = { name, saved, key, host, siteKey, certificate, invisible: true, waitForScene: false };
  const peer = await connectPatiently(link, settings).catch((error: unknown) => {
    throw error instanceof RoomFileError ? unreadable(path, error) : error;
  });
  const stopped = interrupted();
  console.log(`${saved ? "Resumed from" : "Keeping the room in"} ${path}\nPress Ctrl-C to stop.`);
  if (!peer.scene) console.log("Waiting for someone who has the room.");
  const writer = new KeepWriter(peer, path);
  const stopWatching = peer.on("frame", () => {
    if (!peer.status().dropped["newer version"]) return;
    console.error("Someone in this room has a newer Joinery. Update this one to keep their work.");
    stopWatching();
  });
  if (host && peer.access.role === "host")
    console.log(
      `Its invitation is ${invitationLink(link, requireRoomCode(link), peer.access.hostKey)}\nThe host's key is in ${keyFile}`,
    );
  try {
    await Promise.race([stopped, followAccess(peer), keepKey(peer, keyFile, key)]);
  } finally {
    peer.leave();
    await writer.finish();
  }
}

/** Only a room with hosts needs to know its keeper again. It never resolves. */
function keepKey(peer: Peer, path: string, key: string): Promise<never> {
  return new Promise((_, reject) => {
    const check = (): void => {
      if (!peer.access.hostKey) return;
      stop();
      keyAt(path, key).catch(reject);
    };
    const stop = peer.on("access", check);
    check();
  });
}

async function connectPatiently(link: string, options: ConnectOptions): Promise<Peer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await connect(link, options);
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      if (attempt === 1) console.log(`${error.message} Waiting for it.`);
      await pause(RETRY_MS);
    }
  }
}
