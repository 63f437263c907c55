import { writeServedScene } from "../assembly/scene/served.ts";
import { isBuiltIn, loadScene } from "../lab/scene-file.ts";

export interface ServedScene {
  name: string;
  title: string;
  bytes: Uint8Array;
}

export async function loadServedScenes(files: string[]): Promise<ServedScene[]> {
  const served: ServedScene[] = [];
  for (const file of files.filter((each) => !isBuiltIn(each))) {
    const scene = await loadScene(file);
    const { name, title } = scene;
    if (isBuiltIn(name) || served.some((other) => other.name === name))
      throw new Error(`${file}: there is already a scene called "${name}". Give this one another "name".`);
    served.push({ name, title, bytes: writeServedScene(scene) });
  }
  return served;
}
