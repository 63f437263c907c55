import { openSceneFile } from "../../assembly/scene-files/open.ts";
import type { Scene } from "../../assembly/world/scene.ts";
import { limits } from "../../peer/limits.ts";
import type { Chosen } from "./chosen-files.ts";

const readUpTo = async (file: File, mostBytes: number): Promise<Uint8Array> =>
  new Uint8Array(await file.slice(0, mostBytes).arrayBuffer());

const nameIn = (path: string): string => path.slice(path.lastIndexOf("/") + 1).normalize();

/** Files that are chosen one by one have lost their folders, so a model is also found by its name alone. */
export async function openChosenScene(scene: Chosen, all: Chosen[]): Promise<Scene> {
  const folder = scene.path.slice(0, scene.path.lastIndexOf("/") + 1);
  const bytes = await readUpTo(scene.file, limits.sceneBytes + 1);
  const opened = await openSceneFile(scene.file.name, bytes, async (wanted, mostBytes) => {
    const namesakes = all.filter(({ path }) => nameIn(path) === nameIn(wanted));
    const exact = namesakes.find(({ path }) => path.normalize() === (folder + wanted.replace(/^\.\//, "")).normalize());
    const found = exact ?? (namesakes.length === 1 ? namesakes[0] : undefined);
    return found && readUpTo(found.file, mostBytes);
  });
  return opened.scene;
}
