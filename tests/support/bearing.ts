import type { View } from "../../assembly/api.ts";
import type { Carry } from "../../assembly/scene/challenge.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { addScaled, flat, mix, normalise, subtract, type Vec3 } from "../../peer/math.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { must } from "./browser-driver.ts";

const { path } = readScene(builtInScenes.get("stretcher")).challenge as Carry;
const LOOK_AHEAD = 0.7;

/** From a bearer's handle to where it should be a little further along the path. */
export function wayAlongPath({ entities }: View, me: string): Vec3 {
  const { grips, holders, pose } = must(
    entities.find(({ id }) => id === "stretcher"),
    "stretcher",
  );
  const { grip } = must(
    holders.find(({ peer }) => peer === me),
    "handle in the hand",
  );
  const along = Math.min(path.metres, path.nearest(pose.position).along + LOOK_AHEAD);
  const [front, back] = [path.at(along + 1.1), path.at(along - 1.1)];
  const middle = mix(path.at(along), mix(front, back, 0.5), 0.5);
  const goal = addScaled(middle, normalise(subtract(front, back)), grip === 1 ? 1.1 : -1.1);
  return flat(subtract(goal, must(grips[grip], "handle")));
}
