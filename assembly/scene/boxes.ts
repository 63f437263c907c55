import type { Solid } from "../../modules/physics/body-shape.ts";
import { cross, dot, length, normalise, type Quat, rotate, subtract, type Vec3 } from "../../peer/math.ts";

export const AXES: [Vec3, Vec3, Vec3] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

const widthAlong = (way: Vec3, axes: Vec3[], size: Vec3): number =>
  axes.reduce((sum, axis, at) => sum + Math.abs(dot(axis, way)) * (size[at] ?? 0), 0);

/** The size of the upright box round a turned one. */
export function turnedSize(size: Vec3, orientation: Quat): Vec3 {
  const axes = AXES.map((axis) => rotate(axis, orientation));
  return AXES.map((way) => widthAlong(way, axes, size)) as Vec3;
}

/** How far apart two boxes are along the axis that parts them best. Below 0, it is how deep they overlap. */
export function gapBetween(a: Solid, b: Solid): number {
  const [ofA = [], ofB = []] = [a, b].map(({ pose }) => AXES.map((axis) => rotate(axis, pose.orientation)));
  const across = ofA.flatMap((one) => ofB.map((other) => cross(one, other))).filter((way) => length(way) > 1e-6);
  const apart = subtract(a.pose.position, b.pose.position);
  const gapAlong = (way: Vec3): number =>
    Math.abs(dot(apart, way)) - (widthAlong(way, ofA, a.size) + widthAlong(way, ofB, b.size)) / 2;
  return Math.max(...[...ofA, ...ofB, ...across.map(normalise)].map(gapAlong));
}
