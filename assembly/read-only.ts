import { copyPose } from "../peer/math.ts";
import { frozenCopy, frozenOnce } from "../peer/read-only.ts";
import type { AvatarView } from "./api.ts";
import type { Scene } from "./scene/scene.ts";

const frozenScenes = new WeakMap<Scene, Scene>();

/** Its models are the peer's own, since they fill in as they arrive. */
export function frozenScene(scene: Scene): Scene {
  if (Object.isFrozen(scene)) return scene;
  if (!frozenScenes.has(scene))
    frozenScenes.set(scene, frozenCopy(scene, new Map([...scene.models.values()].map((each) => [each, each]))));
  return frozenScenes.get(scene) as Scene;
}

/** A head and hands are new in every frame, and copying three poses costs less than freezing them. */
export function copyOfAvatar(avatar: AvatarView): AvatarView {
  const copy = { ...avatar, head: copyPose(avatar.head) };
  if (avatar.left) copy.left = copyPose(avatar.left);
  if (avatar.right) copy.right = copyPose(avatar.right);
  if (avatar.fingers) copy.fingers = frozenOnce(avatar.fingers);
  return copy;
}
