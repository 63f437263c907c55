import { createReadStream } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type OpenedScene, openSceneFile } from "../assembly/scene/open.ts";
import { readScene, type Scene, SceneError } from "../assembly/scene/scene.ts";
import type { ReadBeside } from "../modules/assets/model-file.ts";
import { limits } from "../peer/limits.ts";
import { builtInScenes } from "../scenes/index.ts";

export const builtInNames = (): string => [...builtInScenes.keys()].join(", ");

export const isBuiltIn = (name: string): boolean => builtInScenes.has(name);

export function builtInScene(name: string): Scene {
  const file = builtInScenes.get(name);
  if (!file) throw new SceneError(`unknown scene "${name}": choose ${builtInNames()}`);
  return readScene(file);
}

const readUpTo = (path: string, mostBytes: number): Promise<Uint8Array> =>
  buffer(createReadStream(path, { end: mostBytes - 1 }));

export const readerBeside =
  (file: string): ReadBeside =>
  async (path, mostBytes) => {
    const read = async (form: string) => readUpTo(resolve(dirname(file), path.normalize(form)), mostBytes);
    // A name that has been on a Mac may have its accents as characters of their own.
    return read("NFC").catch(() => read("NFD").catch(() => undefined));
  };

export async function openScene(nameOrPath: string, readBeside = readerBeside(nameOrPath)): Promise<OpenedScene> {
  if (isBuiltIn(nameOrPath)) return { scene: builtInScene(nameOrPath), warnings: [] };
  const bytes = await readUpTo(nameOrPath, limits.sceneBytes + 1).catch((error: NodeJS.ErrnoException) => {
    throw new SceneError(
      error.code === "ENOENT"
        ? `unknown scene "${nameOrPath}": it is not one of ${builtInNames()}, and no file has that path`
        : `cannot read the scene file ${nameOrPath}: ${error.message}`,
    );
  });
  return openSceneFile(nameOrPath, bytes, readBeside);
}

export const loadScene = async (nameOrPath: string): Promise<Scene> => (await openScene(nameOrPath)).scene;
