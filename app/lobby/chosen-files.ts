import { MODEL_FILE, STEP_FILE } from "../../modules/assets/model-file.ts";
import { limits } from "../../peer/limits.ts";
import { adviseReload } from "../retry.ts";
import { readChosenFile } from "../storage/files.ts";
import type { Chosen } from "./chosen-scene.ts";
import type { Visit } from "./visit.ts";

const SCENE_FILE = /(?<!\.schema)\.jsonc?$/i;

export const asChosen = (files: Iterable<File>): Chosen[] => Array.from(files, (file) => ({ file, path: file.name }));

/** What was dropped, with all that is in its folders. It must be called during the event. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<Chosen[]> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some(({ isDirectory }) => isDirectory)) return asChosen(files);
  const found: Chosen[] = [];
  for (const entry of entries) {
    if (entries.length > limits.droppedFiles)
      throw new Error(`that folder holds more than ${limits.droppedFiles} files`);
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      found.push({ file, path: entry.fullPath });
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const more = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch = await more(); batch.length > 0; batch = await more()) entries.push(...batch);
  }
  return found;
}

/** Reads a saved room, a scene with its models, or an assembly. Rejects with a message fit to show. */
export async function readChosen(chosen: Chosen[]): Promise<Pick<Visit, "file" | "describedScene" | "draft">> {
  const [scene, ...others] = chosen.filter(({ path }) => SCENE_FILE.test(path));
  if (others.length > 0) throw new Error("there is more than one scene file: give one, with its models");
  if (scene) {
    const { openChosenScene } = await import("./chosen-scene.ts").catch(adviseReload);
    return { describedScene: await openChosenScene(scene, chosen) };
  }
  const [model, ...otherModels] = chosen.filter(({ path }) => MODEL_FILE.test(path));
  if (model && otherModels.length === 0)
    return (await import("./chosen-assembly.ts").catch(adviseReload)).openChosenAssembly(model, chosen);
  const [only] = chosen;
  if (only && STEP_FILE.test(only.path))
    throw new Error(
      `a page cannot read STEP: export it as glTF, or run \`joinery init lesson.jsonc --from ${only.file.name}\``,
    );
  if (!only || chosen.length > 1)
    throw new Error("there is no scene file: give a .json or .jsonc file together with its models");
  return { file: await readChosenFile(only.file) };
}
