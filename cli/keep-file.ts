import { constants } from "node:fs";
import { access, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { readRoomFile, roomFileOf } from "../peer/log/room-file.ts";
import { deriveRoomKeys } from "../peer/transport/room-keys.ts";
import { updateFile } from "./keep-update.ts";

/** Makes the folder if need be. The name gives nothing away: it is derived from the code by a slow hash. */
export async function keptFilePath(folder: string, code: string): Promise<string> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.R_OK | constants.W_OK);
  } catch (cause) {
    throw new Error(`Cannot keep rooms in ${folder} (${reasonOf(cause)}).`, { cause });
  }
  const { topic } = await deriveRoomKeys(code);
  return join(folder, `${topic.slice(0, 16)}.joinery`);
}

/** Undefined only when there is no such file. */
export async function readKeptFile(path: string): Promise<Uint8Array | undefined> {
  try {
    const file = await readFile(path);
    readRoomFile(file);
    return file;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw unreadable(path, cause);
  }
}

export function unreadable(path: string, cause: unknown): Error {
  return new Error(`Cannot read ${path}: ${reasonOf(cause)}. It was left as it is. Move it away to start afresh.`, {
    cause,
  });
}

/**
 * Adds a room to whatever the file holds, and returns whether the file now holds just `room`. `known` is an earlier save
 * of the same peer's, which need not be merged. The path always holds a whole file, and no other keeper's write is lost.
 */
export async function mergeIntoKeptFile(path: string, room: Uint8Array, known?: Uint8Array): Promise<boolean> {
  const written = await updateFile(path, (before) => {
    const isNews = before && !(known && before.equals(known));
    const file = isNews ? roomFileOf([before, room].map(readRoomFile)) : room;
    // A room past the size limit must not replace one that can still be opened.
    readRoomFile(file);
    return file;
  });
  return Buffer.compare(written, room) === 0;
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
