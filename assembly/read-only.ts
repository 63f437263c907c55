import { frozenCopy } from "../peer/read-only.ts";
import type { Scene } from "./scene/scene.ts";

const frozenScenes = new WeakMap<Scene, Scene>();

/** Its models are the peer's own, since they fill in as they arrive. */
export function frozenScene(scene: Scene): Scene {
  if (Object.isFrozen(scene)) return scene;
  if (!frozenScenes.has(scene))
    frozenScenes.set(scene, frozenCopy(scene, new Map([...scene.models.values()].map((each) => [each, each]))));
  return frozenScenes.get(scene) as Scene;
}
