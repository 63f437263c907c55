import { max, sum } from "d3-array";
import type { Vec3 } from "../../peer/math.ts";

export interface Stand {
  size: Vec3;
  position: Vec3;
  /** Degrees about Y. */
  facing: number;
}

/** In metres. */
const GAP = 0.15;
const MARGIN = 0.06;
const AISLE = 1.5;
const LEAST_SIDE = 0.3;
const HEIGHT = { small: 0.8, large: 0.3 };
const LARGE = 0.9;
/** Of a full turn. The rest is left open, where people come from. */
const ARC = 0.7;

/** Something for each of these to lie on, in an arc behind the work, from left to right. */
export function standsFor(sizes: Vec3[], workRadius: number): Stand[] {
  const stands = sizes.map((size): Vec3 => {
    const [width = 0, , depth = 0] = size.map((side) => Math.max(LEAST_SIDE, side + MARGIN));
    return [width, Math.max(...size) > LARGE ? HEIGHT.large : HEIGHT.small, depth];
  });
  const around = sum(stands, ([width]) => width + GAP);
  const radius = Math.max(workRadius + AISLE, around / (2 * Math.PI * ARC), (max(stands, ([width]) => width) ?? 0) / 2);
  let along = -around / 2;
  return stands.map((size) => {
    const angle = (along + (size[0] + GAP) / 2) / radius;
    along += size[0] + GAP;
    const out = radius + size[2] / 2;
    return { size, position: [Math.sin(angle) * out, 0, -Math.cos(angle) * out], facing: (-180 * angle) / Math.PI };
  });
}
