import { readFile, stat, writeFile } from "node:fs/promises";
import { KeyFileError, newKey, readKeyFile, requireKeyFileSize, writeKeyFile } from "../access/key-file.ts";

/** Undefined only when there is no such file. */
export async function readKeyAt(path: string): Promise<string | undefined> {
  try {
    requireKeyFileSize((await stat(path)).size);
    return readKeyFile(new TextDecoder().decode(await readFile(path))).key;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new KeyFileError(`Cannot read the key in ${path}: ${(cause as Error).message}.`, { cause });
  }
}

/** The key in that file. If there is none, `key` is written there, for its owner's eyes only. */
export async function keyAt(path: string, key = newKey()): Promise<string> {
  const kept = await readKeyAt(path);
  if (kept) return kept;
  try {
    await writeFile(path, writeKeyFile({ key }), { flag: "wx", mode: 0o600 });
    return key;
  } catch (cause) {
    // Another process has just made it.
    const theirs = (cause as NodeJS.ErrnoException).code === "EEXIST" && (await readKeyAt(path));
    if (theirs) return theirs;
    throw new KeyFileError(`Cannot keep a key in ${path}: ${(cause as Error).message}.`, { cause });
  }
}
