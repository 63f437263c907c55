import {
  BoxGeometry,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  SphereGeometry,
  TorusGeometry,
} from "three";

/** What is left of a wedge's width at its narrow end. */
const WEDGE_TIP = 0.06;

function wedge(): BufferGeometry {
  const geometry = new BoxGeometry();
  const corners = geometry.getAttribute("position");
  const uv = geometry.getAttribute("uv");
  for (let index = 0; index < corners.count; index++) {
    if (corners.getX(index) > 0) continue;
    corners.setZ(index, corners.getZ(index) * WEDGE_TIP);
    uv.setY(index, 0.5 + (uv.getY(index) - 0.5) * WEDGE_TIP);
  }
  return geometry;
}

/** Each form fills a unit cube, so that scaling it by a size gives that size. */
export const forms = {
  box: new BoxGeometry(),
  wedge: wedge(),
  cylinder: new CylinderGeometry(0.5, 0.5, 1, 12),
  cone: new ConeGeometry(0.5, 1, 12),
  ball: new SphereGeometry(0.5, 14, 10),
  clump: new IcosahedronGeometry(0.5, 1),
  bud: new IcosahedronGeometry(0.5, 0),
  /** Faces along Z. */
  ring: new TorusGeometry(0.45, 0.05, 6, 24),
} satisfies Record<string, BufferGeometry>;

export type Form = keyof typeof forms;
