import { boxesAt, clearOfGround, mayTouch, type Solid } from "../../modules/physics/body-shape.ts";
import type { Physics } from "../../modules/physics/engine.ts";
import { compose, distance, length, lowestPoint, type Pose } from "../../peer/math.ts";
import { homeOf, type Scene } from "../scene/scene.ts";
import { seatedPose } from "./assembly.ts";
import type { WorldEntity } from "./entity.ts";
import type { World } from "./world.ts";

/** A gap of this many metres is no gap. A stack offers its parts from a little above its top. */
export const TOUCHING = 0.025;
/** Things that rest on each other are never this deep in each other. */
const SUNK_IN = 0.008;

/** As it is shown. A record may put a part under the ground. */
function poseOf({ status, lastPose, kind, joint }: WorldEntity): Pose {
  if (status.type === "fixed") return seatedPose(status.seating.place, status.seating.flipped);
  return joint ? lastPose : clearOfGround(lastPose, kind);
}

/** What others run into: a box for each of its shapes. */
export const solidsOf = (entity: WorldEntity): Solid[] =>
  entity.kind.shapes.map(({ pose, size }) => ({ pose: compose(poseOf(entity), pose), size }));

/** What it falls as: one box round them all. */
const boundsOf = (entity: WorldEntity): Solid => ({ pose: poseOf(entity), size: entity.kind.size });

const movesWith = (a: WorldEntity, b: WorldEntity): boolean =>
  a === b || (a.joint !== undefined && a.joint.compound === b.joint?.compound);

/** What is put back is in its stack, with any number of others. A tool is where its scene has it. */
function isAtHome({ id, kind, joint, lastPose }: WorldEntity, scene: Scene): boolean {
  const home = homeOf(scene, id, kind.name);
  return !joint && home !== undefined && distance(home.position, lastPose.position) < 0.001;
}

/** The entity is at rest, and nothing that its record names, nor the ground, touches it. */
export function isUnsupported(physics: Physics, entity: WorldEntity, { scene, entities }: World): boolean {
  const rest = entity.status.type === "resting" && entity.status.rest;
  if (!rest || isAtHome(entity, scene)) return false;
  const parts = entity.joint?.compound.members.flatMap(({ id }) => entities.get(id) ?? []) ?? [entity];
  const boxes = parts.map(boundsOf);
  if (boxes.some(({ pose, size }) => lowestPoint(pose, size) < TOUCHING)) return false;
  const named = rest.on.flatMap(([id]) => entities.get(id) ?? []).filter((support) => !parts.includes(support));
  return !physics.areWithin(boxes, [...scene.stacks, ...scene.props, ...named.flatMap(solidsOf)], TOUCHING);
}

/**
 * W5: what must move because of where the entity is, which is at rest or built in. Of two that are inside each other
 * it is the one at rest, or the later.
 */
export function displacedBy(physics: Physics, entity: WorldEntity, { scene, supports }: World): WorldEntity[] {
  const bounds = boundsOf(entity);
  const canMove = (each: WorldEntity): boolean => each.status.type === "resting" && !isAtHome(each, scene);
  const isIn = (a: WorldEntity, solids: Solid[]): boolean =>
    physics.areWithin(boxesAt(poseOf(a), a.kind), solids, -SUNK_IN);
  if (canMove(entity) && isIn(entity, [...scene.stacks, ...scene.props])) return [entity];
  const displaced: WorldEntity[] = [];
  for (const other of supports.near(bounds.pose.position, length(bounds.size) / 2)) {
    if (movesWith(entity, other) || !mayTouch(bounds, boundsOf(other))) continue;
    const [loser] = [entity, other].filter(canMove).sort(latestFirst);
    // A fall clears one's bounds of the other's shapes, so that must count as clear, whichever fell.
    if (loser && isIn(entity, solidsOf(other)) && isIn(other, solidsOf(entity))) displaced.push(loser);
  }
  return displaced;
}

function latestFirst(a: WorldEntity, b: WorldEntity): number {
  const restedAt = ({ status }: WorldEntity): number => (status.type === "resting" && status.rest?.at) || 0;
  return restedAt(b) - restedAt(a) || (a.id < b.id ? 1 : -1);
}
