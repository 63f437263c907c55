import {
  BoxGeometry,
  BufferGeometry,
  CircleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  IcosahedronGeometry,
  LatheGeometry,
  OctahedronGeometry,
  SphereGeometry,
  TorusGeometry,
  Vector2,
} from "three";

/** What is left of a wedge's width at its narrow end. */
const WEDGE_TIP = 0.06;

function wedge(): BufferGeometry {
  const geometry = new BoxGeometry();
  const corners = geometry.getAttribute("position");
  for (let index = 0; index < corners.count; index++)
    if (corners.getX(index) < 0) corners.setZ(index, corners.getZ(index) * WEDGE_TIP);
  return geometry;
}

/** Turned about Y, from the bottom up. Where the outline meets the axis, the triangles with no area are left out. */
function turned(sides: number, radii: number[], heights: number[]): BufferGeometry {
  const geometry = new LatheGeometry(
    radii.map((radius, index) => new Vector2(radius, heights[index])),
    sides,
  );
  const corners = [...(geometry.index?.array ?? [])];
  const isOnAxis = (corner: number): boolean => radii[corner % radii.length] === 0;
  const triangles = Array.from({ length: corners.length / 3 }, (_, index) => corners.slice(index * 3, index * 3 + 3));
  return geometry.setIndex(triangles.filter((triangle) => triangle.filter(isOnAxis).length < 2).flat());
}

function clump(): BufferGeometry {
  const geometry = new IcosahedronGeometry(0.5, 1);
  const corners = geometry.getAttribute("position");
  for (let index = 0; index < corners.count; index++) {
    const [x, y, z] = [corners.getX(index), corners.getY(index), corners.getZ(index)];
    const swell = 1 + 0.09 * Math.sin(x * 23 + y * 37 + z * 51);
    corners.setXYZ(index, x * swell, y * swell, z * swell);
  }
  return geometry;
}

/** Loose triangles, lit as the lawn is whichever way they face. */
function sheet(corners: number[]): BufferGeometry {
  const upward = corners.map((_, index) => Number(index % 3 === 1));
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(corners, 3))
    .setAttribute("normal", new Float32BufferAttribute(upward, 3));
}

const blade = (angle: number): number[] => {
  const [x, z] = [Math.sin(angle), Math.cos(angle)];
  return [(x + z) * 0.12, -0.5, (z - x) * 0.12, (x - z) * 0.12, -0.5, (z + x) * 0.12, x / 2, 0.3 + z * 0.2, z / 2];
};

/** Each form fills a unit cube, so that scaling it by a size gives that size. */
export const forms = {
  box: new BoxGeometry(),
  wedge: wedge(),
  cylinder: new CylinderGeometry(0.5, 0.5, 1, 12),
  /** A cylinder with no ends, at a third of the cost. */
  tube: new CylinderGeometry(0.5, 0.5, 1, 8, 1, true),
  /** A tube that narrows toward +Y. */
  limb: new CylinderGeometry(0.42, 0.5, 1, 8, 1, true),
  cone: new ConeGeometry(0.5, 1, 8),
  ball: new SphereGeometry(0.5, 12, 8),
  /** A ball for what is small. */
  bead: new SphereGeometry(0.5, 6, 4),
  bone: turned(6, [0, 0.5, 0.48, 0], [-0.5, -0.36, 0.38, 0.5]),
  /** Widest toward -Z, at the knuckles. */
  palm: turned(8, [0, 0.32, 0.5, 0.5, 0], [-0.5, -0.48, -0.05, 0.42, 0.5]).rotateX(-Math.PI / 2),
  torso: turned(10, [0.4, 0.41, 0.48, 0.5, 0.38, 0], [-0.5, -0.25, 0.1, 0.33, 0.46, 0.5]),
  helmet: turned(12, [0, 0.5, 0.43, 0.39, 0.25, 0], [-0.45, -0.5, -0.34, 0.05, 0.38, 0.5]),
  /** A dome, for a hat or a body that is far off. */
  cap: turned(6, [0.5, 0.44, 0], [-0.5, 0.28, 0.5]),
  clump: clump(),
  bud: new OctahedronGeometry(0.5),
  tuft: sheet([0, 1.3, 2.5, 3.8, 5].flatMap(blade)),
  /** Lies level. */
  disc: new CircleGeometry(0.5, 8).rotateX(-Math.PI / 2),
  /** These face along Z. A pennant hangs point down, and an arc bows toward X. */
  pennant: sheet([-0.5, 0.5, 0, 0, -0.5, 0, 0.5, 0.5, 0]),
  ring: new TorusGeometry(0.45, 0.05, 3, 20),
  arc: new TorusGeometry(0.47, 0.025, 3, 4, 1).rotateZ(-0.5),
} satisfies Record<string, BufferGeometry>;

export type Form = keyof typeof forms;
