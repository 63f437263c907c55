import { BackSide, Fog, Mesh, MeshBasicMaterial, SphereGeometry } from "three";
import { add, type Vec3, yaw } from "../../peer/math.ts";
import { at, type Brush } from "./brush.ts";
import { seeded, sky } from "./textures.ts";

const HORIZON = "#dcecf2";
const LEAVES = ["#5c9c48", "#72b04e", "#4c8c4a", "#8fba50"];
const FIR = "#3f7d52";
const BLADES = ["#5b8d3e", "#79a84c", "#4f8139", "#86ad55"];
const PETALS = ["#f4d35e", "#ee8fb0", "#ffffff", "#b48be0", "#f08a5d"];
const PICKET_SPACING = 0.2513;
const MOST_PICKETS = 900;

type Between = ReturnType<typeof seeded>;

const around = (angle: number, radius: number, y: number): Vec3 => [
  Math.sin(angle) * radius,
  y,
  Math.cos(angle) * radius,
];
const inTurn = (colours: string[], index: number): string | undefined => colours[index % colours.length];

export const GARDEN_FOG = new Fog(HORIZON, 22, 130);

export function skyDome(): Mesh {
  return new Mesh(
    new SphereGeometry(200, 24, 8, 0, 2 * Math.PI, 0, Math.PI / 2 + 0.02),
    new MeshBasicMaterial({ map: sky("#4f9be0", HORIZON), side: BackSide, fog: false }),
  );
}

export function plantGarden(brush: Brush, fenceRadius: number): void {
  const between = seeded(3);
  for (const plant of [fence, borders, grass, trees, hills]) plant(brush, between, fenceRadius);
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
  for (let index = 0; index < 44; index++) {
    const width = between(0.8, 1.6);
    const centre = around(index * 0.143 + between(-0.09, 0.09), radius - between(0.8, 1.6), width * 0.22);
    const pose = { position: centre, orientation: yaw(index) };
    const size: Vec3 = [width, width * 0.8, width];
    brush.draw({ shape: "clump", material: "leaf", size, pose, colour: inTurn(LEAVES, index) });
    brush.shade(pose, width * 1.7);
    for (let flower = 0; flower < 8; flower++) {
      const rise = between(0.1, 1.3);
      const bloom = add(centre, around(between(0, 7), Math.cos(rise) * width * 0.5, Math.sin(rise) * width * 0.4));
      const colour = inTurn(PETALS, index);
      brush.draw({ shape: "bud", material: "paint", size: [0.13, 0.11, 0.13], pose: at(bloom), colour });
    }
  }
}

/** Long where the mower does not reach, and short enough elsewhere to hide no screw. */
function grass(brush: Brush, between: Between, radius: number): void {
  for (let index = 0; index < 420; index++) {
    const isEdge = index % 3 > 0;
    const height = isEdge ? between(0.16, 0.34) : between(0.04, 0.08);
    const out = isEdge ? radius - between(0.1, 2.4) : radius * Math.sqrt(between(0.03, 0.7));
    const pose = { position: around(between(0, 2 * Math.PI), out, height / 2), orientation: yaw(index) };
    const size: Vec3 = [height * 1.3, height, height * 1.3];
    brush.draw({ shape: "tuft", material: "paper", size, pose, colour: inTurn(BLADES, index) });
  }
}

function trees(brush: Brush, between: Between, radius: number): void {
  const count = 36;
  for (let index = 0; index < count; index++) {
    const foot = around((2 * Math.PI * (index + between(-0.4, 0.4))) / count, radius + between(3, 16), 0);
    const height = between(2.4, 4.4);
    const up = (share: number): Vec3 => add(foot, [0, height * share, 0]);
    brush.span("cone", foot, up(1.6), height * 0.14, "#6b4f36");
    brush.shade(at(foot), height * 1.5);
    if (index % 3 === 0) {
      for (const tier of [0, 1, 2, 3])
        brush.span("cone", up(0.3 + tier * 0.36), up(1.1 + tier * 0.3), height * (0.95 - tier * 0.19), FIR, "leaf");
      continue;
    }
    for (let clump = 0; clump < 4; clump++) {
      const width = height * between(0.6, 0.9);
      const position =
        clump === 0 ? up(1.35) : add(up(1), around(clump * 2.1 + index, height * 0.26, between(-0.3, 0.3)));
      const pose = { position, orientation: yaw(between(0, 3)) };
      const size: Vec3 = [width, width * 0.9, width];
      brush.draw({ shape: "clump", material: "leaf", size, pose, colour: inTurn(LEAVES, index) });
    }
  }
}

function hills(brush: Brush, between: Between): void {
  for (let index = 0; index < 11; index++) {
    const size: Vec3 = [between(60, 76), between(10, 22), between(60, 76)];
    const pose = at(around(index * 0.57 + between(-0.12, 0.12), 90, 0));
    brush.draw({ shape: "ball", material: "paint", size, pose, colour: "#6b9c52" });
  }
}
