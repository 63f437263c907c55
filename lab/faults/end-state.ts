import type { EntityView, FastenerView, Peer } from "../../assembly/api.ts";
import { homeOf, type Scene } from "../../assembly/scene/scene.ts";
import type { Solid } from "../../modules/physics/body-shape.ts";
import type { Physics } from "../../modules/physics/engine.ts";
import { compose, distance, length, lowestPoint } from "../../peer/math.ts";

const TOUCHING = 0.03;
const INSIDE = 0.01;

/** Faults of meaning in a room that has come to rest. Peers that agree could still all be wrong. */
export function faultsAtRest(peer: Peer, physics: Physics): string[] {
  const { scene } = peer;
  if (!scene) return [`${peer.id} has no scene`];
  const { entities, places, fasteners } = peer.view();
  const found: string[] = [];
  const solidOf = ({ kind, pose }: EntityView): Solid => ({ pose, size: scene.kinds.get(kind)?.size ?? [0, 0, 0] });
  const parts = entities.filter((entity) => !entity.makes);

  for (const part of parts) {
    if (part.holders.length > 0) found.push(`the ${part.kind} ${part.id} is still held`);
    const movesWith = (other: EntityView): boolean =>
      other === part || (part.whole !== undefined && other.whole?.id === part.whole.id);
    const solids = parts.filter(movesWith).map(solidOf);
    if (part.fixed || part.stuckIn || solids.some(({ pose, size }) => lowestPoint(pose, size) < TOUCHING)) continue;
    const others = [
      ...scene.stacks,
      ...scene.props,
      ...parts.filter((other) => !movesWith(other) && !other.stuckIn).map(solidOf),
    ];
    if (!others.some((other) => solids.some((solid) => couldBear(other, solid))))
      found.push(`the ${part.kind} ${part.id} hangs in the air`);
  }
  const placed = places.flatMap(({ part }) => part ?? []);
  if (new Set(placed).size < placed.length) found.push("one part is in two places");
  const points = places.flatMap((place) => place.points).filter(({ next }) => next === "done").length;
  const driven = fasteners.filter((fastener) => fastener.driven && !fastener.isFree).length;
  if (driven !== points) found.push(`${driven} fasteners are driven, for ${points} fastened points`);
  return [...found, ...faultsOfJoins(parts, fasteners), ...(scene.challenge ? [] : overlaps(parts, scene, physics))];
}

/** Nothing that lies about is inside anything else, unless both have been put back in their stack. A challenge has contacts of its own. */
function overlaps(parts: EntityView[], scene: Scene, physics: Physics): string[] {
  const solids = parts.filter(({ stuckIn }) => !stuckIn);
  const shapesOf = ({ kind, pose }: EntityView): Solid[] =>
    scene.kinds.get(kind)?.shapes.map((shape) => ({ pose: compose(pose, shape.pose), size: shape.size })) ?? [];
  const isAtHome = ({ id, kind, pose }: EntityView): boolean =>
    distance(homeOf(scene, id, kind)?.position ?? [0, -1, 0], pose.position) < 0.001;
  return solids
    .filter((part) => !part.fixed && !isAtHome(part))
    .flatMap((part) => {
      const isIn = (others: Solid[]): boolean => physics.areWithin(shapesOf(part), others, -INSIDE);
      const other = solids.find(
        (each) => each !== part && !(part.whole && each.whole?.id === part.whole.id) && isIn(shapesOf(each)),
      );
      const what = other ? `the ${other.kind} ${other.id}` : isIn([...scene.stacks, ...scene.props]) && "scenery";
      return what ? [`the ${part.kind} ${part.id} rests inside ${what}`] : [];
    });
}

/** The joins that bear must make a forest, whose trees are just what moves as one or is fixed. */
function faultsOfJoins(parts: EntityView[], fasteners: FastenerView[]): string[] {
  const found: string[] = [];
  const parents = new Map<string, string>();
  const partOf = (id: string) => parts.find((part) => part.id === id);
  const rootOf = (id: string): string => {
    const parent = parents.get(id);
    const part = partOf(id);
    return parent ? rootOf(parent) : !part || (part.place && part.fixed) ? "ground" : id;
  };
  for (const { id, part, onto = "" } of fasteners.filter(({ bears }) => bears)) {
    const [a, b] = [rootOf(part), rootOf(onto)];
    if (a === b) found.push(`the fastener ${id} closes a cycle`);
    else if (a === "ground") parents.set(b, a);
    else parents.set(a, b);
  }
  for (const { id, part, onto = "", bears } of fasteners) {
    if (bears === undefined) continue;
    const [a, b] = [partOf(part), partOf(onto)];
    const isHeld = rootOf(part) === "ground" ? a?.fixed && (b?.fixed ?? true) : a?.whole && a.whole.id === b?.whole?.id;
    if (!isHeld || rootOf(part) !== rootOf(onto)) found.push(`the fastener ${id} is driven, and holds nothing`);
  }
  return found;
}

function couldBear(below: Solid, above: Solid): boolean {
  const top = 2 * below.pose.position[1] - lowestPoint(below.pose, below.size);
  const isNear =
    distance(below.pose.position, above.pose.position) < (length(below.size) + length(above.size)) / 2 + TOUCHING;
  return isNear && top > lowestPoint(above.pose, above.size) - TOUCHING;
}
