import { packPose } from "../../peer/log/record.ts";
import {
  compose,
  distance,
  FORWARD,
  ORIGIN,
  type Pose,
  relativeTo,
  rotate,
  toWorld,
  UNTURNED,
  type Vec3,
} from "../../peer/math.ts";
import { refuse } from "../../peer/types.ts";
import type { Outcome } from "../api.ts";
import { BY_HAND } from "../scene/schema.ts";
import { type Hole, type Lodging, sameSpot } from "../world/assembly.ts";
import type { WorldEntity } from "../world/entity.ts";
import { reach } from "../world/reach.ts";
import { spotNear, tipOf, type Wood, woodBehind, woodenProps } from "../world/wood.ts";
import { isHeldBy } from "../world/world.ts";
import { letFall, type PhysicsContext, type WorldContext } from "./context.ts";

// Drilling and fastening away from the plan. Each action gives undefined if there is nothing near to act on.

/** In metres: further than a tool reaches, or a fastener goes. */
const WORKING_RADIUS = 1;

function woodenParts({ animator }: WorldContext, near: Pose): Wood[] {
  return animator
    .near(near.position, WORKING_RADIUS)
    .filter(({ entity }) => entity.kind.isWooden)
    .map(({ id, entity, pose }) => ({ id, pose, size: entity.kind.size }));
}

function surfaceAt(context: WorldContext, tip: Pose): Hole | undefined {
  const spot = spotNear(woodenParts(context, tip), tip.position, rotate(FORWARD, tip.orientation), reach.wood);
  return spot && { part: spot.wood.id, pose: spot.pose };
}

function nearestOf<Spot extends Hole>(
  { animator }: Pick<WorldContext, "animator">,
  spots: Spot[],
  to: Vec3,
  within: number,
): Spot | undefined {
  return spots
    .map((spot) => ({ spot, away: distance(toWorld(animator.poseOf(spot.part), spot.pose.position), to) }))
    .filter(({ away }) => away <= within)
    .sort((a, b) => a.away - b.away)[0]?.spot;
}

const occupantOf = ({ room }: Pick<WorldContext, "room">, { part, pose }: Hole): Lodging | undefined =>
  room.world?.assembly.lodgedIn.get(part)?.find((lodging) => sameSpot(lodging.pose, pose));

/** The nearest screw or nail that the plan has not driven. */
export function freeFastenerNear(context: WorldContext, tip: Vec3, within: number): Lodging | undefined {
  const lodgings = [...(context.room.world?.assembly.lodged.values() ?? [])].filter(({ driven }) => !driven);
  return nearestOf(context, lodgings, tip, within);
}

const tipPose = ({ animator }: Pick<WorldContext, "animator">, entity: WorldEntity): Pose =>
  compose(animator.solve(entity), { position: tipOf(entity.kind), orientation: UNTURNED });

function insertAt({ room }: Pick<WorldContext, "room">, { id }: WorldEntity, { part, pose }: Hole): Outcome {
  room.write({ type: "insert", fastener: id, part, pose: packPose(pose), isFree: true });
  return { ok: true, entity: id };
}

/** A screw finds its way into a hole that was drilled away from the plan, as it does into one of the plan's. */
export function dropIntoHole(context: WorldContext, fastener: WorldEntity): Outcome | undefined {
  const holes = context.room.world?.assembly.freeHoles ?? [];
  const { needsHole, drivenBy } = fastener.kind.fastener ?? {};
  if (holes.length === 0 || !needsHole || drivenBy === BY_HAND) return undefined;
  const hole = nearestOf(context, holes, tipPose(context, fastener).position, reach.hole);
  return hole && !occupantOf(context, hole) ? insertAt(context, fastener, hole) : undefined;
}

export function insertFreely(context: WorldContext, fastener: WorldEntity): Outcome | undefined {
  const { world } = context.room;
  const tip = tipPose(context, fastener);
  const holes = [...(world?.assembly.holesIn ?? [])].flatMap(([part, poses]) => poses.map((pose) => ({ part, pose })));
  const needsHole = fastener.kind.fastener?.needsHole;
  const hole = needsHole ? nearestOf(context, holes, tip.position, reach.wood) : undefined;
  const spot = hole ?? surfaceAt(context, tip);
  if (!spot) return undefined;
  const occupant = world?.entities.get(occupantOf(context, spot)?.fastener ?? "");
  if (occupant) return refuse(`there is a ${occupant.kind.label} here already`);
  return needsHole && !hole ? refuse("drill a hole first") : insertAt(context, fastener, spot);
}

export function workFreely(context: PhysicsContext, tool: WorldEntity): Outcome | undefined {
  const { world, self } = context.room;
  const tip = tipPose(context, tool);
  const isDrilling = tool.attachment === "drill";
  const lodging = freeFastenerNear(context, tip.position, isDrilling ? reach.hole : reach.wood);
  if (lodging) return drive(context, tool, lodging);
  const spot = surfaceAt(context, tip);
  const part = spot && world?.entities.get(spot.part);
  if (!spot || !part) return undefined;
  if (!isDrilling) return refuse("put a screw or nail in first, or change to the drill");
  if (isHeldBy(part, self)) return refuse("needs a second person");
  if (world?.assembly.holesIn.get(part.id)?.some((hole) => sameSpot(hole, spot.pose)))
    return refuse("there is a hole here already");
  context.room.write({ type: "hole", part: part.id, pose: packPose(spot.pose), isFree: true });
  return { ok: true, entity: part.id };
}

function drive(context: PhysicsContext, tool: WorldEntity, lodging: Lodging): Outcome | undefined {
  const { room, animator } = context;
  const { world } = room;
  const [fastener, part] = [world?.entities.get(lodging.fastener), world?.entities.get(lodging.part)];
  if (!world || !fastener || !part) return undefined;
  const { name, fastener: { drivenBy } = {} } = fastener.kind;
  if (lodging.join) return refuse(`this ${name} is already driven`);
  if (tool.attachment !== drivenBy) return refuse(`change to the ${drivenBy}`);
  if (!part.kind.isWooden) return refuse(`a ${part.kind.label} can be fastened only in its place`);

  const pose = animator.poseOf(part.id);
  const spot = compose(pose, lodging.pose);
  const woods = [...woodenParts(context, spot), ...woodenProps(world.scene)];
  const onto = woodBehind(woods, { id: part.id, pose, size: part.kind.size }, spot);
  if (!onto) return refuse(`there is no wood behind this ${name}: put the ${part.kind.label} against another part`);
  const both = [part, world.entities.get(onto.id) ?? part];
  if (both.some((each) => isHeldBy(each, room.self))) return refuse("needs a second person");
  const seated = both.find(({ status }) => status.type === "seated");
  if (seated) return refuse(`fasten the ${seated.kind.label} in its place first`);

  room.together(() => {
    room.write({
      type: "join",
      fastener: fastener.id,
      part: part.id,
      onto: onto.id,
      spot: packPose(lodging.pose),
      offset: packPose(relativeTo(onto.pose, pose)),
      pose: packPose(pose),
    });
    letFall(context, part.id, pose, ORIGIN);
  });
  return { ok: true, entity: fastener.id };
}
