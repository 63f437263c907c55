import { unwatchFile, watchFile } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { writeServedScene } from "../assembly/scene/served.ts";
import { isBuiltIn, openScene, readerBeside } from "../lab/scene-file.ts";

/** The last version of a scene file that had no mistakes, and those that it has now. */
export interface ServedScene {
  readonly name: string;
  title: string;
  hash: string;
  bytes: Uint8Array;
  mistakes: string[];
}

/** Files are polled, as editors save by replacing them, which ends a watch. */
const POLLING = { interval: 500, persistent: false };

export async function loadServedScenes(files: string[], log: (line: string) => void): Promise<ServedScene[]> {
  const served: ServedScene[] = [];
  for (const file of files.filter((each) => !isBuiltIn(each))) {
    const scene = await follow(file, log);
    if (isBuiltIn(scene.name) || served.some(({ name }) => name === scene.name))
      throw new Error(`${file}: there is already a scene called "${scene.name}". Give this one another "name".`);
    served.push(scene);
  }
  return served;
}

/** Reads a scene, and again whenever its file changes, or one that it names. It keeps its first name in links. */
async function follow(file: string, log: (line: string) => void): Promise<ServedScene> {
  let watched: string[] = [];
  let reading = Promise.resolve();
  const onChange = (): void => {
    reading = reading.then(readAgain);
  };
  const watch = (path: string): void => {
    if (!watched.includes(path)) watchFile(path, POLLING, onChange);
    watched.push(path);
  };
  const read = async () => {
    for (const path of watched) unwatchFile(path, onChange);
    watched = [];
    watch(resolve(file));
    const { scene } = await openScene(file, (path, mostBytes) => {
      watch(resolve(dirname(file), path));
      return readerBeside(file)(path, mostBytes);
    });
    return { name: scene.name, title: scene.title, hash: scene.hash, bytes: writeServedScene(scene), mistakes: [] };
  };
  const first = read();
  async function readAgain(): Promise<void> {
    const served: ServedScene = await first;
    try {
      Object.assign(served, await read(), { name: served.name });
      log(`${file} has changed, and has no mistakes.`);
    } catch (error) {
      const words = error instanceof Error ? error.message : String(error);
      log(words);
      // Every visitor can read these, and need not learn the server's folders.
      served.mistakes = words.replaceAll(file, basename(file)).split("\n");
    }
  }
  return first;
}
