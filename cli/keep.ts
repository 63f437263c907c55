import { setTimeout as pause } from "node:timers/promises";
import type { Peer } from "../assembly/api.ts";
import { type ConnectOptions, connect } from "../lab/connect.ts";
import { RoomFileError } from "../peer/log/room-file.ts";
import { UnreachableError } from "../peer/node/signalling-socket.ts";
import { parseLink, requireRoomCode } from "../peer/transport/link.ts";
import { interrupted } from "./interrupted.ts";
import { keptFilePath, readKeptFile, unreadable } from "./keep-file.ts";
import { KeepWriter } from "./keep-writer.ts";

const RETRY_MS = 2_000;

/** Stays in a room, unseen, until interrupted, and keeps it in a file from which the next run resumes. */
export async function keep(link: string, options: { dir: string; certificate?: string }): Promise<void> {
  const { name = "Keeper" } = parseLink(link);
  const path = await keptFilePath(options.dir, requireRoomCode(link));
  const saved = await readKeptFile(path);
  // Unheard, this signal would end the process when a file outgrows its quota. Heard, the write just fails.
  process.on("SIGXFSZ", () => {});

  const settings = { name, saved, certificate: options.certificate, invisible: true, waitForScene: false };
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
  await stopped;
  peer.leave();
  await writer.finish();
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
