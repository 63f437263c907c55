import type { Solid } from "../../modules/physics/body-shape.ts";
import { FALL_STEP_MS, type Fall, type Launch, type Physics, rangeOf } from "../../modules/physics/engine.ts";
import { epochAfter } from "../../peer/log/epoch.ts";
import { isOnClock, packPose, packVector } from "../../peer/log/record.ts";
import {
  add,
  addScaled,
  angleBetween,
  cross,
  distance,
  flat,
  invert,
  length,
  mixPoses,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  raise,
  relativeTo,
  rotate,
  scale,
  slerp,
  subtract,
  UNTURNED,
  UP,
  type Vec3,
} from "../../peer/math.ts";
import type { WorldEntity } from "./entity.ts";
import { reach } from "./reach.ts";
import { takeIds } from "./record-index.ts";
import type { Fact, Rest } from "./records.ts";
import { solidsOf, TOUCHING } from "./support.ts";
import { footingOf, type World } from "./world.ts";

type Obstacle = Solid & { support?: [entity: string, footing: string] };

/** A part let go in a place tumbles clear at this speed. Left to itself it would balance there, and look fastened. */
const TUMBLE_SPEED = 1.3;
/** In metres. One run of the physics covers this, so any more empty air is skipped. */
const LONGEST_DROP = 20;

/** In metres: for a start that has to be moved clear of something first. */
const RANGE_MARGIN = 2;
/** A part whose ends move less than this as it settles again has not moved. */
const UNMOVED = 0.005;

type Admits = (entity: WorldEntity) => boolean;

function obstaclesTo(faller: WorldEntity, world: World, launch: Omit<Launch, "spin">, admits: Admits): Obstacle[] {
  const obstacles: Obstacle[] = [...world.scene.stacks, ...world.scene.props];
  for (const entity of world.supports.near(launch.pose.position, rangeOf(launch) + RANGE_MARGIN)) {
    const footing = footingOf(entity);
    const falls = entity.id === faller.id || (faller.joint && entity.joint?.compound === faller.joint.compound);
    if (!footing || falls || !admits(entity)) continue;
    const support: Obstacle["support"] = [entity.id, footing];
    for (const solid of solidsOf(entity)) obstacles.push({ ...solid, support });
  }
  return obstacles;
}

function runAhead(
  physics: Physics,
  world: World,
  entity: WorldEntity,
  from: Pose,
  velocity: Vec3,
  at: number,
): Fall<Obstacle> {
  const { size } = entity.kind;
  const isOlder = ({ status }: WorldEntity): boolean =>
    status.type !== "resting" || !status.rest || status.rest.at <= at || !isOnClock(status.rest);
  const fall = (launch: Launch, admits: Admits = isOlder): Fall<Obstacle> =>
    physics.fall(launch, obstaclesTo(entity, world, launch, admits));
  if (entity.joint) {
    const {
      compound: { shape },
      offset,
    } = entity.joint;
    const boxes = shape.boxes?.map((box) => ({ ...box, pose: relativeTo(offset, box.pose) }));
    return fall({ pose: from, size: shape.size, boxes, velocity, spin: ORIGIN });
  }
  const place = [...world.scene.places.values()].find(
    (each) => each.kind === entity.kind && distance(each.pose.position, from.position) < reach.seat,
  );
  if (!place) return fall({ pose: from, size, velocity, spin: ORIGIN });

  const outward = flat(rotate([0, 0, 1], place.pose.orientation));
  const away = scale(length(outward) > 0.1 ? normalise(outward) : [0, 0, 1], TUMBLE_SPEED);
  const tumble = fall(
    { pose: from, size, velocity: addScaled(add(velocity, away), UP, TUMBLE_SPEED), spin: cross(UP, away) },
    (other) => other.status.type !== "fixed" && isOlder(other),
  );
  // It starts inside what is built, and so passes through that. It must not end there.
  const onward: Launch = { pose: tumble.end, size, velocity: ORIGIN, spin: ORIGIN };
  const built = obstaclesTo(entity, world, onward, (other) => other.status.type === "fixed");
  if (!physics.areWithin([{ pose: tumble.end, size }], built, 0)) return tumble;
  const after = fall(onward);
  return { ...after, path: [...tumble.path, ...after.path] };
}

/** W5: runs the fall ahead, and says where it ends. */
export function restFor(physics: Physics, world: World, entity: WorldEntity, from: Pose, velocity: Vec3): Fact {
  const fall = runAhead(physics, world, entity, from, velocity, Number.POSITIVE_INFINITY);
  const sweep = (angleBetween(from.orientation, fall.end.orientation) * length(entity.kind.size)) / 2;
  const hasLostSupport = entity.status.type === "loose" && entity.records.rest !== undefined;
  // Exactly where it was, so that what lies on it need not fall too.
  const stays = hasLostSupport && distance(from.position, fall.end.position) + sweep < UNMOVED;
  return restAfter(stays ? { ...fall, path: [from], end: from } : fall, entity, from, velocity);
}

/** For an entity at rest: the rest of its fall, if it turns out to have further to go. */
export function furtherRest(physics: Physics, world: World, entity: WorldEntity): Fact | undefined {
  const { lastPose } = entity;
  const { size: bounds } = entity.joint?.compound.shape ?? entity.kind;
  const span = length(bounds);
  const below = { pose: { ...lastPose, position: flat(lastPose.position) }, size: bounds, velocity: ORIGIN };
  const floor = obstaclesTo(entity, world, below, () => true).reduce((top, { pose, size }) => {
    const offset = subtract(pose.position, lastPose.position);
    const isBelow = offset[1] < 0 && length(flat(offset)) < span + length(size);
    return isBelow ? Math.max(top, pose.position[1] + length(size)) : top;
  }, 0);
  const from = raise(lastPose, Math.min(0, floor + span + LONGEST_DROP - lastPose.position[1]));
  const fall = runAhead(physics, world, entity, from, ORIGIN, Number.POSITIVE_INFINITY);
  // Only ever downward, so that peers cannot go on correcting each other.
  return fall.end.position[1] < from.position[1] - TOUCHING / 2 ? restAfter(fall, entity, from, ORIGIN) : undefined;
}

function restAfter({ path, end, touching }: Fall<Obstacle>, entity: WorldEntity, from: Pose, velocity: Vec3): Fact {
  const on = [...new Set(touching.map(({ support }) => support))].filter((support) => support !== undefined);
  return restAt(entity, { from, velocity, to: end, on, durationMs: Math.round((path.length - 1) * FALL_STEP_MS) });
}

/** A rest that replaces any other which the entity has. */
export function restAt(
  { id, records, joint }: WorldEntity,
  { from, velocity, to, on, durationMs }: Pick<Rest, "from" | "velocity" | "to" | "on" | "durationMs">,
): Fact {
  return {
    type: "rest",
    entity: id,
    ends: takeIds(records),
    round: epochAfter(joint?.round ?? records.rest?.round),
    ...(joint && { whole: joint.restKey, afterJoin: joint.compound.lastJoinAt }),
    on,
    from: packPose(from),
    velocity: packVector(velocity),
    to: packPose(to),
    durationMs,
  };
}

/** Plays a rest's fall here, bent as it goes so that it ends on the rest's pose even if the obstacles differ. */
export function playFall(physics: Physics, world: World, entity: WorldEntity, rest: Rest): (elapsedMs: number) => Pose {
  const { path, end } = runAhead(physics, world, entity, rest.from, rest.velocity, rest.at);
  const miss = subtract(rest.to.position, end.position);
  const twist = multiply(rest.to.orientation, invert(end.orientation));
  return (elapsedMs) => {
    const step = elapsedMs / FALL_STEP_MS;
    const pose = mixPoses(path[Math.floor(step)] ?? end, path[Math.floor(step) + 1] ?? end, step % 1);
    const share = elapsedMs / rest.durationMs;
    return {
      position: addScaled(pose.position, miss, share),
      orientation: multiply(slerp(UNTURNED, twist, share), pose.orientation),
    };
  };
}
