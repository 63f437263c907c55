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
import { type Hole, type Lodging, sameSpot } from "../world/assembly.ts";
import type { Thing } from "../world/entity.ts";
import { reach } from "../world/reach.ts";
import { spotNear, tipOf, type Wood, woodBehind, woodenProps } from "../world/wood.ts";
import { isHeldBy } from "../world/world.ts";
import { letFall, type Site } from "./context.ts";

// Drilling and fastening away from the plan. Each action gives undefined if there is nothing near to act on.

function woodenParts({ room, animator }: Site): Wood[] {
  return [...(room.world?.things.values() ?? [])]
    .filter(({ kind }) => kind.isWooden)
    .map(({ id, kind }) => ({ id, pose: animator.poseOf(id), size: kind.size }));
}

function surfaceAt(site: Site, tip: Pose): Hole | undefined {
  const spot = spotNear(woodenParts(site), tip.position, rotate(FORWARD, tip.orientation), reach.wood);
  return spot && { part: spot.wood.id, pose: spot.pose };
}

function nearestOf<Spot extends Hole>({ animator }: Site, spots: Spot[], to: Vec3, within: number): Spot | undefined {
  return spots
    .map((spot) => ({ spot, away: distance(toWorld(animator.poseOf(spot.part), spot.pose.position), to) }))
    .filter(({ away }) => away <= within)
    .sort((a, b) => a.away - b.away)[0]?.spot;
}

const occupantOf = ({ room }: Site, { part, pose }: Hole): Lodging | undefined =>
  room.world?.assembly.lodgedIn.get(part)?.find((lodging) => sameSpot(lodging.pose, pose));

/** The nearest screw or nail that the plan has not driven. */
export function freeFastenerNear(site: Site, tip: Vec3, within: number): Lodging | undefined {
  const lodgings = [...(site.room.world?.assembly.lodged.values() ?? [])].filter(({ driven }) => !driven);
  return nearestOf(site, lodgings, tip, within);
}

const tipPose = ({ animator }: Site, thing: Thing): Pose =>
  compose(animator.solve(thing), { position: tipOf(thing.kind), orientation: UNTURNED });

function insertAt({ room }: Site, { id }: Thing, { part, pose }: Hole): Outcome {
  room.write({ type: "insert", fastener: id, part, pose: packPose(pose), isFree: true });
  return { ok: true, entity: id };
}

/** A screw finds its way into a hole that was drilled away from the plan, as it does into one of the plan's. */
export function dropIntoHole(site: Site, fastener: Thing): Outcome | undefined {
  const holes = site.room.world?.assembly.freeHoles ?? [];
  if (holes.length === 0 || !fastener.kind.fastener?.needsHole) return undefined;
  const hole = nearestOf(site, holes, tipPose(site, fastener).position, reach.hole);
  return hole && !occupantOf(site, hole) ? insertAt(site, fastener, hole) : undefined;
}

export function insertFreely(site: Site, fastener: Thing): Outcome | undefined {
  const { world } = site.room;
  const tip = tipPose(site, fastener);
  const holes = [...(world?.assembly.holesIn ?? [])].flatMap(([part, poses]) => poses.map((pose) => ({ part, pose })));
  const needsHole = fastener.kind.fastener?.needsHole;
  const hole = needsHole ? nearestOf(site, holes, tip.position, reach.wood) : undefined;
  const spot = hole ?? surfaceAt(site, tip);
  if (!spot) return undefined;
  const occupant = world?.things.get(occupantOf(site, spot)?.fastener ?? "");
  if (occupant) return refuse(`there is a ${occupant.kind.name} here already`);
  return needsHole && !hole ? refuse("drill a hole first") : insertAt(site, fastener, spot);
}

export function workFreely(site: Site, tool: Thing): Outcome | undefined {
  const { world, self } = site.room;
  const tip = tipPose(site, tool);
  const isDrilling = tool.attachment === "drill";
  const lodging = freeFastenerNear(site, tip.position, isDrilling ? reach.hole : reach.wood);
  if (lodging) return drive(site, tool, lodging);
  const spot = surfaceAt(site, tip);
  const part = spot && world?.things.get(spot.part);
  if (!spot || !part) return undefined;
  if (!isDrilling) return refuse("put a screw or nail in first, or change to the drill");
  if (isHeldBy(part, self)) return refuse("needs a second person");
  if (world?.assembly.holesIn.get(part.id)?.some((hole) => sameSpot(hole, spot.pose)))
    return refuse("there is a hole here already");
  site.room.write({ type: "hole", part: part.id, pose: packPose(spot.pose), isFree: true });
  return { ok: true, entity: part.id };
}

function drive(site: Site, tool: Thing, lodging: Lodging): Outcome | undefined {
  const { room, animator } = site;
  const { world } = room;
  const [fastener, part] = [world?.things.get(lodging.fastener), world?.things.get(lodging.part)];
  if (!world || !fastener || !part) return undefined;
  const { name, fastener: { drivenBy } = {} } = fastener.kind;
  if (lodging.join) return refuse(`this ${name} is already driven`);
  if (tool.attachment !== drivenBy) return refuse(`change to the ${drivenBy}`);
  if (!part.kind.isWooden) return refuse(`a ${part.kind.name} can be fastened only in its place`);

  const pose = animator.poseOf(part.id);
  const woods = [...woodenParts(site), ...woodenProps(world.scene)];
  const onto = woodBehind(woods, { id: part.id, pose, size: part.kind.size }, compose(pose, lodging.pose));
  if (!onto) return refuse(`there is no wood behind this ${name}: put the ${part.kind.name} against another part`);
  const both = [part, world.things.get(onto.id) ?? part];
  if (both.some((each) => isHeldBy(each, room.self))) return refuse("needs a second person");
  const seated = both.find(({ status }) => status.type === "seated");
  if (seated) return refuse(`fasten the ${seated.kind.name} in its place first`);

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
    letFall(site, part.id, pose, ORIGIN);
  });
  return { ok: true, entity: fastener.id };
}
