import type { EntityView, Peer } from "../../peer/api.ts";
import { distance, length, lowestPoint } from "../../peer/pose.ts";
import type { Solid } from "../../peer/world/scene.ts";

const TOUCHING = 0.03;

/** Faults of meaning in a room that has come to rest. Peers that agree could still all be wrong. */
export function faultsAtRest(peer: Peer): string[] {
  const { scene } = peer;
  if (!scene) return [`${peer.id} has no scene`];
  const { entities, places, fasteners } = peer.view();
  const found: string[] = [];
  const solidOf = ({ kind, pose }: EntityView): Solid => ({ pose, size: scene.kinds.get(kind)?.size ?? [0, 0, 0] });
  const parts = entities.filter((entity) => !entity.makes);

  for (const part of parts) {
    if (part.holders.length > 0) found.push(`the ${part.kind} ${part.id} is still held`);
    const solid = solidOf(part);
    if (part.fixed || part.stuckIn || lowestPoint(solid.pose, solid.size) < TOUCHING) continue;
    const others = [...scene.stacks, ...scene.props, ...parts.filter((other) => other !== part).map(solidOf)];
    if (!others.some((other) => couldBear(other, solid))) found.push(`the ${part.kind} ${part.id} hangs in the air`);
  }
  const placed = places.flatMap(({ part }) => part ?? []);
  if (new Set(placed).size < placed.length) found.push("one part is in two places");
  const points = places.flatMap((place) => place.points).filter(({ next }) => next === "done").length;
  const driven = fasteners.filter((fastener) => fastener.driven).length;
  if (driven !== points) found.push(`${driven} fasteners are driven, for ${points} fastened points`);
  return found;
}

function couldBear(below: Solid, above: Solid): boolean {
  const top = 2 * below.pose.position[1] - lowestPoint(below.pose, below.size);
  const isNear =
    distance(below.pose.position, above.pose.position) < (length(below.size) + length(above.size)) / 2 + TOUCHING;
  return isNear && top > lowestPoint(above.pose, above.size) - TOUCHING;
}
