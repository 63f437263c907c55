import type * as Rapier from "@dimforge/rapier3d-compat";
import type { Quat, Vec3 } from "../../peer/math.ts";
import type { Solid } from "./body-shape.ts";

export type RapierModule = typeof Rapier;

export const xyz = ([x, y, z]: Vec3): Rapier.Vector => ({ x, y, z });
export const xyzw = ([x, y, z, w]: Quat): Rapier.Rotation => ({ x, y, z, w });
export const vecOf = ({ x, y, z }: Rapier.Vector): Vec3 => [x, y, z];

export const cuboidOf = (rapier: RapierModule, { size: [x, y, z] }: Solid): Rapier.Cuboid =>
  new rapier.Cuboid(x / 2, y / 2, z / 2);

export const colliderFor = (rapier: RapierModule, solid: Solid): Rapier.ColliderDesc =>
  new rapier.ColliderDesc(cuboidOf(rapier, solid))
    .setTranslation(...solid.pose.position)
    .setRotation(xyzw(solid.pose.orientation));
