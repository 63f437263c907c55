import { readFile } from "node:fs/promises";
import { readScene, type Scene, SceneError } from "../peer/world/scene.ts";
import { builtInScenes } from "../scenes/index.ts";

const builtInNames = (): string => [...builtInScenes.keys()].join(", ");

export function builtInScene(name: string): Scene {
  const file = builtInScenes.get(name);
  if (!file) throw new SceneError(`unknown scene "${name}": choose ${builtInNames()}`);
  return readScene(file);
}

export async function loadScene(nameOrPath: string): Promise<Scene> {
  if (builtInScenes.has(nameOrPath)) return builtInScene(nameOrPath);
  const bytes = await readFile(nameOrPath).catch((error: NodeJS.ErrnoException) => {
    throw new SceneError(
      error.code === "ENOENT"
        ? `unknown scene "${nameOrPath}": it is not one of ${builtInNames()}, and no file has that path`
        : `cannot read the scene file ${nameOrPath}: ${error.message}`,
    );
  });
  try {
    return readScene(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    if (!(error instanceof SceneError || error instanceof SyntaxError)) throw error;
    throw new SceneError(`${nameOrPath}: ${error.message}`);
  }
}
