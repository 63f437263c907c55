import {
  BackSide,
  CircleGeometry,
  DirectionalLight,
  Fog,
  Group,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Scene,
  SphereGeometry,
} from "three";
import { add, type Vec3, yaw } from "../../peer/pose.ts";
import { at, Brush } from "./brush.ts";
import { lawn, seeded, skyGradient } from "./textures.ts";

const HORIZON = "#dcecf2";
const LEAVES = ["#4d8a3c", "#5f9c43", "#3f7a3d", "#79a844"];
const PETALS = ["#f4d35e", "#ee8fb0", "#ffffff", "#b48be0", "#f08a5d"];
const LEAST_FENCE_RADIUS = 12;
const FENCE_MARGIN = 3;
const PICKET_SPACING = 0.2513;
const MOST_PICKETS = 900;

type Between = ReturnType<typeof seeded>;

const around = (angle: number, radius: number, y: number): Vec3 => [
  Math.sin(angle) * radius,
  y,
  Math.cos(angle) * radius,
];
const inTurn = (colours: string[], index: number): string | undefined => colours[index % colours.length];

/** The scenery, which no rule knows about. Returns the way to fence it for a scene of some radius. */
export function plantGarden(world: Scene): (sceneRadius: number) => void {
  world.fog = new Fog(HORIZON, 22, 130);
  const sky = new MeshBasicMaterial({ map: skyGradient("#5ea3e0", HORIZON), side: BackSide, fog: false });
  const ground = new Mesh(new CircleGeometry(200, 24), new MeshLambertMaterial({ map: lawn(130) }));
  ground.rotation.x = -Math.PI / 2;
  ground.receiveShadow = true;
  world.add(
    new Mesh(new SphereGeometry(200, 16, 16), sky),
    ground,
    new HemisphereLight("#e8f2ff", "#b5b58a", 1.9),
    sun(),
  );

  const scenery = new Group();
  world.add(scenery);
  const brush = new Brush(scenery);
  let planted = 0;
  const fit = (sceneRadius: number): void => {
    const radius = Math.max(LEAST_FENCE_RADIUS, sceneRadius + FENCE_MARGIN);
    if (radius === planted) return;
    planted = radius;
    brush.clear();
    const between = seeded(3);
    for (const plant of [fence, borders, trees, distance]) plant(brush, between, radius);
    scenery.traverse((object) => {
      object.castShadow = false;
    });
  };
  fit(0);
  return fit;
}

function sun(): DirectionalLight {
  const light = new DirectionalLight("#fff1d6", 1.9);
  light.position.set(7, 12, 8);
  light.castShadow = true;
  light.shadow.mapSize.set(2048, 2048);
  light.shadow.normalBias = 0.02;
  light.shadow.radius = 2;
  Object.assign(light.shadow.camera, { left: -9, right: 9, top: 9, bottom: -9, near: 4, far: 30 });
  return light;
}

function fence(brush: Brush, _between: Between, radius: number): void {
  const pickets = Math.min(MOST_PICKETS, 6 * Math.round((2 * Math.PI * radius) / PICKET_SPACING / 6));
  const paint = { shape: "box", material: "paint", colour: "#f6f1e4" } as const;
  for (let index = 0; index < pickets; index++) {
    const angle = (2 * Math.PI * index) / pickets;
    const pose = (y: number) => ({ position: around(angle, radius, y), orientation: yaw(angle) });
    const isPost = index % 6 === 0;
    brush.draw({ ...paint, size: isPost ? [0.13, 1.15, 0.13] : [0.11, 0.95, 0.025], pose: pose(isPost ? 0.57 : 0.5) });
    if (index % 6 === 3) for (const y of [0.3, 0.75]) brush.draw({ ...paint, size: [1.52, 0.07, 0.02], pose: pose(y) });
  }
}

function borders(brush: Brush, between: Between, radius: number): void {
  for (let index = 0; index < 64; index++) {
    const width = between(0.7, 1.4);
    const centre = around(between(0, 2 * Math.PI), radius - between(0.7, 1.6), width * 0.22);
    const size: Vec3 = [width, width * 0.8, width];
    brush.draw({ shape: "clump", material: "leaf", size, pose: at(centre), colour: inTurn(LEAVES, index) });
    for (let flower = 0; flower < 9; flower++) {
      const rise = between(0.1, 1.3);
      const bloom = add(centre, around(between(0, 7), Math.cos(rise) * width * 0.48, Math.sin(rise) * width * 0.39));
      brush.draw({
        shape: "bud",
        material: "leaf",
        size: [0.11, 0.11, 0.11],
        pose: at(bloom),
        colour: inTurn(PETALS, index),
      });
    }
  }
}

function trees(brush: Brush, between: Between, radius: number): void {
  const count = 38;
  for (let index = 0; index < count; index++) {
    const foot = around((2 * Math.PI * (index + between(-0.4, 0.4))) / count, radius + between(3, 18), 0);
    const height = between(2.4, 4.4);
    const crown = add(foot, [0, height, 0]);
    brush.rod(foot, crown, height * 0.11, "#6b4f36");
    for (let clump = 0; clump < 4; clump++) {
      const width = height * between(0.6, 0.9);
      const offset =
        clump === 0 ? around(0, 0, height * 0.35) : around(clump * 2.1 + index, height * 0.26, between(-0.3, 0.3));
      const pose = { position: add(crown, offset), orientation: yaw(between(0, 3)) };
      brush.draw({
        shape: "clump",
        material: "leaf",
        size: [width, width * 0.9, width],
        pose,
        colour: inTurn(LEAVES, index),
      });
    }
  }
}

/** Hills and clouds. */
function distance(brush: Brush, between: Between): void {
  for (let index = 0; index < 14; index++) {
    const angle = index * 0.45 + between(-0.15, 0.15);
    const size: Vec3 = [between(50, 70), between(10, 22), between(50, 70)];
    brush.draw({ shape: "ball", material: "paint", size, pose: at(around(angle, 88, 0)), colour: "#6b9c52" });
    const cloud = around(angle + between(0, 0.3), 150, between(32, 75));
    for (const puff of [-1, 0, 1]) {
      const width = puff === 0 ? between(17, 22) : between(11, 16);
      const pose = at(add(cloud, around(angle + Math.PI / 2, puff * 9, width * 0.15)));
      brush.draw({ shape: "clump", material: "cloud", size: [width, width * 0.36, width], pose, colour: "#f7fbff" });
    }
  }
}
