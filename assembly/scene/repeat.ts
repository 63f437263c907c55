import { addScaled, compose, fromDegrees, type Pose, subtract, type Vec3, yaw } from "../../peer/math.ts";
import type { SceneFile } from "./schema.ts";

export type Repeat = SceneFile["plan"][number]["repeat"];

export const copiesIn = (repeat: { ring: number } | { row: number } | undefined): number =>
  !repeat ? 1 : "ring" in repeat ? repeat.ring : repeat.row;

/** The pose of each copy, from that of the first. */
export function repeated(first: Pose, repeat: Repeat): Pose[] {
  if (!repeat) return [first];
  const { position, orientation } = first;
  return Array.from({ length: copiesIn(repeat) }, (_, copy) => {
    if ("row" in repeat) return { position: addScaled(position, repeat.step, copy), orientation };
    const { ring, axis, centre } = repeat;
    const degrees: Vec3 = axis === "x" ? [(360 * copy) / ring, 0, 0] : [0, 0, (360 * copy) / ring];
    const turn = axis === "y" ? yaw((2 * Math.PI * copy) / ring) : fromDegrees(degrees);
    return compose({ position: centre, orientation: turn }, { position: subtract(position, centre), orientation });
  });
}

export const posesOf = ({ position, rotation, repeat }: { position: Vec3; rotation: Vec3; repeat?: Repeat }): Pose[] =>
  repeated({ position, orientation: fromDegrees(rotation) }, repeat);

/** Fills in `{i}`, `{i+1}` and the like, for a copy that is counted from 0. */
export const numbered = (id: string, copy: number, copies: number): string =>
  id.replace(/\{i([+-]\d+)?\}/g, (_match, shift = 0) =>
    String(((((copy + Number(shift)) % copies) + copies) % copies) + 1),
  );
