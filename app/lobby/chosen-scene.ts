import { openSceneFile } from "../../assembly/scene/open.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import type { ReadBeside } from "../../modules/assets/model-file.ts";
import { limits } from "../../peer/limits.ts";

/** A file, and where it lay among those that were dropped. */
export interface Chosen {
  file: File;
  path: string;
}

const readUpTo = async (file: File, mostBytes: number): Promise<Uint8Array> =>
  new Uint8Array(await file.slice(0, mostBytes).arrayBuffer());

const nameIn = (path: string): string => path.slice(path.lastIndexOf("/") + 1).normalize();

/** Files that are chosen one by one have lost their folders, so one is also found by its name alone. */
export function readerBeside(chosen: Chosen, all: Chosen[]): ReadBeside {
  const folder = chosen.path.slice(0, chosen.path.lastIndexOf("/") + 1);
  return async (wanted, mostBytes) => {
    const namesakes = all.filter(({ path }) => nameIn(path) === nameIn(wanted));
    const exact = namesakes.find(({ path }) => path.normalize() === (folder + wanted.replace(/^\.\//, "")).normalize());
    const found = exact ?? (namesakes.length === 1 ? namesakes[0] : undefined);
    return found && readUpTo(found.file, mostBytes);
  };
}

export async function openChosenScene(scene: Chosen, all: Chosen[]): Promise<Scene> {
  const bytes = await readUpTo(scene.file, limits.sceneBytes + 1);
  return (await openSceneFile(scene.file.name, bytes, readerBeside(scene, all))).scene;
}
