import { randomInt } from "node:crypto";
import { open, readdir, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

// Several processes may update one file. A lock would have to expire, in case its holder was killed, and a holder that
// was only stalled would then wake and write over the others. So each makes its draft, deletes every other draft, and
// only then reads the file. Of two that overlap, one finds its draft gone when it comes to rename it, and starts again.

/** A draft that stays this long is taken to be a dead writer's. Being wrong costs that writer one more attempt. */
const PATIENCE_MS = 2_000;
const LOOK_MS = 50;

type Change = (before: Buffer | undefined) => Uint8Array | Promise<Uint8Array>;

function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  return undefined;
}

/** Replaces a file with what `change` makes of it, as one step, and returns that. `change` may be called again. */
export async function updateFile(path: string, change: Change): Promise<Uint8Array> {
  const target = (await realpath(path).catch(ifMissing)) ?? path;
  // Patience grows, so that two slow writers do not go on undoing each other.
  for (let attempt = 1; ; attempt++) {
    const deadlineMs = performance.now() + attempt * PATIENCE_MS;
    while (performance.now() < deadlineMs && (await draftsOf(target)).length > 0) await pause(randomInt(LOOK_MS));
    const written = await tryUpdate(target, change);
    if (written) return written;
    await pause(randomInt(LOOK_MS));
  }
}

async function draftsOf(path: string): Promise<string[]> {
  const isDraft = (name: string): boolean =>
    name.replace(/\.\d{5,}$/, "") === basename(path) && name !== basename(path);
  return (await readdir(dirname(path))).filter(isDraft).map((name) => join(dirname(path), name));
}

/** Undefined if another writer has deleted the draft. */
async function tryUpdate(path: string, change: Change): Promise<Uint8Array | undefined> {
  // Not by process id, which writers in two containers may share.
  const draft = join(dirname(path), `${basename(path)}.${randomInt(10 ** 13, 10 ** 14)}`);
  const handle = await open(draft, "wx", (await stat(path).catch(ifMissing))?.mode);
  try {
    for (const other of await draftsOf(path)) if (other !== draft) await rm(other, { force: true });
    const file = await change(await readFile(path).catch(ifMissing));
    await handle.writeFile(file);
    await handle.sync();
    await handle.close();
    if (!(await rename(draft, path).then(() => true, ifMissing))) return undefined;
    await flushFolder(dirname(path));
    return file;
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}

/** A rename survives a power cut only once its folder is flushed too. */
async function flushFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
