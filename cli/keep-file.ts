import { constants } from "node:fs";
import { access, mkdir, open, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { readRoomFile } from "../peer/room-file.ts";
import { deriveRoomKeys } from "../peer/transport/room-keys.ts";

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

/** Whatever happens meanwhile, the path holds either the old file or the new one, whole. */
export async function writeKeptFile(path: string, file: Uint8Array): Promise<void> {
  // A room past the size limit must not replace one that can still be opened.
  readRoomFile(file);
  // The library takes a short write for success, as a filling disk gives. Node's `writeFile` fails on one instead.
  await writeFileAtomic(path, Buffer.from(file), { tmpfileCreated: (draft) => writeFile(draft, file) });
  if (process.platform === "win32") return;
  // The rename survives a power cut only once the folder is flushed too.
  const folder = await open(dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}

/** A keeper that is killed while writing leaves `<file>.<number>` behind. */
export async function removeDrafts(path: string): Promise<void> {
  const isDraft = (name: string): boolean => /\.\d{5,}$/.test(name) && name.replace(/\.\d+$/, "") === basename(path);
  for (const name of await readdir(dirname(path))) {
    if (isDraft(name)) await rm(join(dirname(path), name), { force: true });
  }
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
