// Apart from `Physics`, so that the published types do not need Rapier's.
import type * as Rapier from "@dimforge/rapier3d-compat";
import { add, distance, IDENTITY, length, ORIGIN, type Pose, raise, scale, UP, type Vec3 } from "../../peer/math.ts";
import { boxesAt, clearOfGround, mayTouch, type Solid } from "./body-shape.ts";
import { FALL_STEP_MS, type Fall, type Launch, type Physics, rangeOf } from "./engine.ts";
import { RapierColliders } from "./rapier-colliders.ts";
import { colliderFor, cuboidOf, type RapierModule, xyz, xyzw } from "./rapier-shapes.ts";

const LONGEST_FALL_STEPS = 300;
const STILL_STEPS = 6;
const TOUCHING = 0.01;
const GROUND_DEPTH = 10;
/** Any deeper, and the solver might squeeze a body through an obstacle, or leave it there. */
const DEEPEST_START = 0.006;
const WAYS_OUT: Vec3[] = [UP, [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];

export async function startPhysics(rapier: RapierModule): Promise<Physics> {
  await rapier.init();
  // WebAssembly is compiled as it first runs. Better now than in the frame in which someone first lets go.
  const box: Solid = { pose: IDENTITY, size: [1, 1, 1] };
  runFall(rapier, { ...box, pose: raise(IDENTITY, 1.1), velocity: ORIGIN, spin: ORIGIN }, [box]);
  return {
    fall: (launch, obstacles) => runFall(rapier, launch, obstacles),
    areWithin: (these, those, gap) => areWithin(rapier, these, those, gap),
    createColliders: () => new RapierColliders(rapier),
  };
}

let loading: Promise<Physics> | undefined;

/** For Node, where Rapier is on disk. It is large, so it is read only when this is first called. */
export function loadPhysics(): Promise<Physics> {
  loading ??= import("@dimforge/rapier3d-compat").then(startPhysics);
  return loading;
}

const speedOf = ({ x, y, z }: Rapier.Vector): number => Math.hypot(x, y, z);

function poseOf(body: Rapier.RigidBody): Pose {
  const position = body.translation();
  const { x, y, z, w } = body.rotation();
  return { position: [position.x, position.y, position.z], orientation: [x, y, z, w] };
}

function areWithin(rapier: RapierModule, these: Solid[], those: Solid[], gap: number): boolean {
  const posed = ({ pose }: Solid) => [xyz(pose.position), xyzw(pose.orientation)] as const;
  const gapBetween = (a: Solid, b: Solid): number =>
    cuboidOf(rapier, a).contactShape(...posed(a), cuboidOf(rapier, b), ...posed(b), Math.max(0, gap))?.distance ??
    Number.POSITIVE_INFINITY;
  return these.some((a) => those.some((b) => mayTouch(a, b, gap) && gapBetween(a, b) < gap));
}

/** About the nearest pose, up or to a side, at which the body is inside nothing. */
function clearOf(rapier: RapierModule, pose: Pose, launch: Launch, obstacles: Solid[]): Pose {
  const isClear = (at: Pose): boolean => !areWithin(rapier, boxesAt(at, launch), obstacles, -DEEPEST_START);
  if (isClear(pose)) return pose;
  for (let metres = 0.01; ; metres *= 1.5) {
    const clear = WAYS_OUT.map((way) => ({ ...pose, position: add(pose.position, scale(way, metres)) })).find(isClear);
    if (clear) return clear;
  }
}

function runFall<Obstacle extends Solid>(rapier: RapierModule, launch: Launch, obstacles: Obstacle[]): Fall<Obstacle> {
  const world = new rapier.World({ x: 0, y: -9.81, z: 0 });
  try {
    world.timestep = FALL_STEP_MS / 1000;
    const box = (solid: Solid) => colliderFor(rapier, solid).setFriction(0.8);
    const place = (solid: Solid): Rapier.Collider => world.createCollider(box(solid));

    const start = clearOf(rapier, clearOfGround(launch.pose, launch), launch, obstacles);
    const [x, , z] = start.position;
    const range = rangeOf({ ...launch, pose: start });
    place({ pose: { position: [x, -GROUND_DEPTH / 2, z], orientation: [0, 0, 0, 1] }, size: [200, GROUND_DEPTH, 200] });
    const nearby = obstacles.filter(
      ({ pose, size }) => distance(pose.position, start.position) < range + length(size) / 2,
    );
    for (const obstacle of nearby) place(obstacle);

    const body = world.createRigidBody(
      rapier.RigidBodyDesc.dynamic()
        .setTranslation(...start.position)
        .setRotation(xyzw(start.orientation))
        .setLinvel(...launch.velocity)
        .setAngvel(xyz(launch.spin))
        .setAngularDamping(0.5)
        .setSoftCcdPrediction(0.5),
    );
    const boxes = launch.boxes ?? [{ pose: IDENTITY, size: launch.size }];
    for (const each of boxes) world.createCollider(box(each).setDensity(600), body);

    const path = [start];
    for (let still = 0; still < STILL_STEPS && path.length <= LONGEST_FALL_STEPS; ) {
      world.step();
      path.push(clearOfGround(poseOf(body), launch));
      still = speedOf(body.linvel()) < 0.01 && speedOf(body.angvel()) < 0.03 ? still + 1 : 0;
    }
    const end = clearOf(rapier, path.pop() ?? start, launch, obstacles);
    const touching = nearby.filter((obstacle) => areWithin(rapier, boxesAt(end, launch), [obstacle], TOUCHING));
    return { path: [...path, end], end, touching };
  } finally {
    world.free();
  }
}
