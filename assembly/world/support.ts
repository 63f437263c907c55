import type { Solid } from "../../modules/physics/body-shape.ts";
import { distance, length, lowestPoint } from "../../peer/math.ts";
import { homeOf } from "../scene/scene.ts";
import { seatedPose } from "./assembly.ts";
import type { Thing } from "./entity.ts";
import type { World } from "./world.ts";

/** A gap of this many metres is no gap. A stack offers its parts from a little above its top. */
export const TOUCHING = 0.025;

function solidOf({ status, lastPose, kind }: Thing): Solid {
  const pose = status.type === "fixed" ? seatedPose(status.seating.place, status.seating.flipped) : lastPose;
  return { pose, size: kind.size };
}

function couldBear(below: Solid, above: Solid): boolean {
  const top = 2 * below.pose.position[1] - lowestPoint(below.pose, below.size);
  const isNear =
    distance(below.pose.position, above.pose.position) < (length(below.size) + length(above.size)) / 2 + TOUCHING;
  return isNear && top > lowestPoint(above.pose, above.size) - TOUCHING;
}

/** A quick test, without physics: the thing is at rest, and neither the ground nor anything else is near enough to bear it. */
export function seemsUnsupported(thing: Thing, { scene, things }: World): boolean {
  const rest = thing.status.type === "resting" && thing.status.rest;
  if (!rest) return false;
  const parts = thing.joint?.whole.members.flatMap(({ id }) => things.get(id) ?? []) ?? [thing];
  const solids = parts.map(solidOf);
  if (solids.some(({ pose, size }) => lowestPoint(pose, size) < TOUCHING)) return false;
  const home = homeOf(scene, thing.id, thing.kind.name);
  if (home && !thing.joint && distance(home.position, rest.to.position) < 0.001) return false;
  const named = rest.on.flatMap(([id]) => things.get(id) ?? []).filter((support) => !parts.includes(support));
  const supports = [...scene.stacks, ...scene.props, ...named.map(solidOf)];
  return !supports.some((support) => solids.some((solid) => couldBear(support, solid)));
}
