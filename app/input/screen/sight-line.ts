import { Box3, Ray, Vector3 } from "three";
import type { Solid } from "../../../modules/physics/body-shape.ts";
import {
  addScaled,
  FORWARD,
  invert,
  multiply,
  normalise,
  type Pose,
  rotate,
  toLocal,
  turnBetween,
  type Vec3,
} from "../../../peer/math.ts";
import type { FieldOfView } from "../../guide/pointer.ts";
import { isCarriedBy, type Situation } from "../../guide/situation.ts";
import type { Pointer } from "./screen-input.ts";

/** The ground beyond this is as good as the sky. */
export const FURTHEST_SPOT = 40;

export interface Lens {
  /** Vertical, in degrees. */
  fov: number;
  aspect: number;
}

/** From the eyes, with its -Z through the pointer. */
export function aimThrough({ position, orientation }: Pose, { fov, aspect }: Lens, { x, y }: Pointer): Pose {
  const spread = Math.tan((fov * Math.PI) / 360);
  const offCentre = turnBetween(FORWARD, normalise([x * spread * aspect, y * spread, -1]));
  return { position, orientation: multiply(orientation, offCentre) };
}

/** Infinite for a miss. */
export function rangeTo(origin: Vec3, direction: Vec3, { pose, size }: Solid): number {
  const ray = new Ray(
    new Vector3(...toLocal(pose, origin)),
    new Vector3(...rotate(direction, invert(pose.orientation))),
  );
  const box = new Box3().setFromCenterAndSize(new Vector3(), new Vector3(...size));
  return ray.intersectBox(box, new Vector3())?.distanceTo(ray.origin) ?? Number.POSITIVE_INFINITY;
}

/** Where `aim` first meets a part, a stack, a prop, a bright outline or the ground. What you hold is looked through. */
export function spotUnder({ me, scene, view }: Situation, aim: Pose): Vec3 | undefined {
  const direction = rotate(FORWARD, aim.orientation);
  const parts = [
    ...view.entities.filter((entity) => !isCarriedBy(entity, me)),
    ...view.places.filter(({ state }) => state === "open"),
  ].flatMap(({ kind, pose }) => {
    const size = scene.kinds.get(kind)?.size;
    return size ? [{ pose, size }] : [];
  });
  const toGround = direction[1] < 0 ? -aim.position[1] / direction[1] : Number.POSITIVE_INFINITY;
  const range = [...parts, ...scene.stacks, ...scene.props].reduce(
    (nearest, solid) => Math.min(nearest, rangeTo(aim.position, direction, solid)),
    toGround,
  );
  return range <= FURTHEST_SPOT ? addScaled(aim.position, direction, range) : undefined;
}

/** The edges are left out, as a target there is easily missed. */
export function fieldOf({ fov, aspect }: Lens): FieldOfView {
  const up = 0.9 * Math.tan((fov * Math.PI) / 360);
  return { across: up * aspect, up };
}
