import type { Solid } from "../../modules/physics/body-shape.ts";
import { distance, length, lowestPoint } from "../../peer/math.ts";
import { homeOf } from "../scene/scene.ts";
import { seatedPose } from "./assembly.ts";
import type { WorldEntity } from "./entity.ts";
import type { World } from "./world.ts";

/** A gap of this many metres is no gap. A stack offers its parts from a little above its top. */
export const TOUCHING = 0.025;

function solidOf({ status, lastPose, kind }: WorldEntity): Solid {
  const pose = status.type === "fixed" ? seatedPose(status.seating.place, status.seating.flipped) : lastPose;
  return { pose, size: kind.size };
}

function couldBear(below: Solid, above: Solid): boolean {
  const top = 2 * below.pose.position[1] - lowestPoint(below.pose, below.size);
  const isNear =
    distance(below.pose.position, above.pose.position) < (length(below.size) + length(above.size)) / 2 + TOUCHING;
  return isNear && top > lowestPoint(above.pose, above.size) - TOUCHING;
}

/** A quick test, without physics: the entity is at rest, and nothing, not even the ground, is near enough to bear it. */
export function seemsUnsupported(entity: WorldEntity, { scene, entities }: World): boolean {
  const rest = entity.status.type === "resting" && entity.status.rest;
  if (!rest) return false;
  const parts = entity.joint?.compound.members.flatMap(({ id }) => entities.get(id) ?? []) ?? [entity];
  const solids = parts.map(solidOf);
  if (solids.some(({ pose, size }) => lowestPoint(pose, size) < TOUCHING)) return false;
  const home = homeOf(scene, entity.id, entity.kind.name);
  if (home && !entity.joint && distance(home.position, rest.to.position) < 0.001) return false;
  const named = rest.on.flatMap(([id]) => entities.get(id) ?? []).filter((support) => !parts.includes(support));
  const supports = [...scene.stacks, ...scene.props, ...named.map(solidOf)];
  return !supports.some((support) => solids.some((solid) => couldBear(support, solid)));
}
