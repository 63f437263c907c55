// Apart from `Physics`, so that the published types do not need Rapier's.
import type * as Rapier from "@dimforge/rapier3d-compat";
import { distance, IDENTITY, length, ORIGIN, type Pose, type Quat, raise, type Vec3 } from "../../peer/math.ts";
import type { Solid } from "./body-shape.ts";
import { clearOfGround } from "./body-shape.ts";
import { FALL_STEP_MS, type Fall, type Launch, type Physics } from "./engine.ts";

const LONGEST_FALL_STEPS = 300;
const STILL_STEPS = 6;
const TOUCHING = 0.01;
const GROUND_DEPTH = 10;

export type RapierModule = typeof Rapier;

export async function startPhysics(rapier: RapierModule): Promise<Physics> {
  await rapier.init();
  // WebAssembly is compiled as it first runs. Better now than in the frame in which someone first lets go.
  const box: Solid = { pose: IDENTITY, size: [1, 1, 1] };
  runFall(rapier, { ...box, pose: raise(IDENTITY, 1.1), velocity: ORIGIN, spin: ORIGIN }, [box]);
  return { fall: (launch, obstacles) => runFall(rapier, launch, obstacles) };
}

let loading: Promise<Physics> | undefined;

/** For Node, where Rapier is on disk. It is large, so it is read only when this is first called. */
export function loadPhysics(): Promise<Physics> {
  loading ??= import("@dimforge/rapier3d-compat").then(startPhysics);
  return loading;
}

const xyz = ([x, y, z]: Vec3): Rapier.Vector => ({ x, y, z });
const xyzw = ([x, y, z, w]: Quat): Rapier.Rotation => ({ x, y, z, w });
const speedOf = ({ x, y, z }: Rapier.Vector): number => Math.hypot(x, y, z);

function poseOf(body: Rapier.RigidBody): Pose {
  const position = body.translation();
  const { x, y, z, w } = body.rotation();
  return { position: [position.x, position.y, position.z], orientation: [x, y, z, w] };
}

function runFall<Obstacle extends Solid>(rapier: RapierModule, launch: Launch, obstacles: Obstacle[]): Fall<Obstacle> {
  const world = new rapier.World({ x: 0, y: -9.81, z: 0 });
  try {
    world.timestep = FALL_STEP_MS / 1000;
    const box = ({ pose, size: [x, y, z] }: Solid) =>
      rapier.ColliderDesc.cuboid(x / 2, y / 2, z / 2)
        .setFriction(0.8)
        .setTranslation(...pose.position)
        .setRotation(xyzw(pose.orientation));
    const place = (solid: Solid): Rapier.Collider => world.createCollider(box(solid));

    const start = clearOfGround(launch.pose, launch);
    const [x, height, z] = start.position;
    const range = 2 * length(launch.size) + height + 2 * length(launch.velocity) + 1;
    place({ pose: { position: [x, -GROUND_DEPTH / 2, z], orientation: [0, 0, 0, 1] }, size: [200, GROUND_DEPTH, 200] });
    const nearby = obstacles
      .filter(({ pose, size }) => distance(pose.position, start.position) < range + length(size) / 2)
      .map((obstacle) => ({ obstacle, collider: place(obstacle) }));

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
    const falling = boxes.map((each) => world.createCollider(box(each).setDensity(600), body));

    const path = [start];
    for (let still = 0; still < STILL_STEPS && path.length <= LONGEST_FALL_STEPS; ) {
      world.step();
      path.push(clearOfGround(poseOf(body), launch));
      still = speedOf(body.linvel()) < 0.01 && speedOf(body.angvel()) < 0.03 ? still + 1 : 0;
    }
    const touching = nearby.filter(({ collider }) => falling.some((each) => each.contactCollider(collider, TOUCHING)));
    return { path, end: path.at(-1) ?? start, touching: touching.map(({ obstacle }) => obstacle) };
  } finally {
    world.free();
  }
}
