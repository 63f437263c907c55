import { type Pose, toLocal, type Vec3 } from "../../peer/math.ts";

/** How much of the garden is plainly in view, as tangents of the angles from its middle to its edges. */
export interface FieldOfView {
  across: number;
  up: number;
}

/** From -1 to 1 across the view, with +y up. Beyond that it is out of view. Undefined behind the eyes. */
export function placeInView(eyes: Pose, { across, up }: FieldOfView, spot: Vec3): { x: number; y: number } | undefined {
  const [x, y, z] = toLocal(eyes, spot);
  return z < 0 ? { x: x / -z / across, y: y / -z / up } : undefined;
}

/** The way to turn toward a target that is out of view: radians from the right, anticlockwise. */
export function wayToward(eyes: Pose, field: FieldOfView, target: Vec3 | undefined): number | undefined {
  if (!target) return undefined;
  const seen = placeInView(eyes, field, target);
  if (seen && Math.max(Math.abs(seen.x), Math.abs(seen.y)) <= 1) return undefined;
  const [x, y, z] = toLocal(eyes, target);
  // What is behind is reached by turning round, and never by looking further up or down.
  return Math.atan2(Math.atan2(y, Math.hypot(x, z)), Math.atan2(x, -z));
}

export function wordFor(way: number): "left" | "right" | "up" | "down" {
  if (Math.abs(Math.sin(way)) > Math.SQRT1_2) return way > 0 ? "up" : "down";
  return Math.cos(way) > 0 ? "right" : "left";
}
