import type { Model } from "../../modules/assets/model.ts";
import type { BodyShape } from "../../modules/physics/body-shape.ts";
import type { Pose, Vec3 } from "../../peer/math.ts";

export interface Shape {
  shape: "box" | "wedge" | "cylinder" | "cone";
  size: Vec3;
  material: "wood" | "metal" | "paint";
  colour?: string;
  /** Drawn in its place, once it has arrived. */
  model?: Model;
  /** In the frame of whatever it is a shape of. */
  pose: Pose;
}

/** What carrying and falling need to know of a kind of part, or of several parts that are joined. */
export type PartShape = BodyShape & Pick<Kind, "grips" | "heavy">;

export interface Kind {
  name: string;
  /** What people are told that it is called. */
  label: string;
  size: Vec3;
  shapes: Shape[];
  grips: Vec3[];
  /** From its origin to its furthest grip. */
  gripRadius: number;
  massKg: number;
  /** Too much for one person. */
  heavy: boolean;
  /** It can be drilled and fastened anywhere. */
  isWooden: boolean;
  reversible: boolean;
  /** It must be turned the right way round to be seated. */
  isOneWay: boolean;
  fastener?: { needsHole: boolean; drivenBy: string };
  tool?: { tip: Vec3; attachments: string[] };
}

/** The most that one person can carry. */
export const LIFTABLE_KG = 15;
const HEAVY_KG = 25;
const TIMBER_KG_PER_CUBIC_METRE = 450;

export const isHeavy = (massKg: number): boolean => massKg > LIFTABLE_KG;

/** What is only called light weighs as much as its size in timber, or as much as one can carry if that is less. */
export function massOf({ weight, size: [x, y, z] }: { weight: "light" | "heavy" | number; size: Vec3 }): number {
  if (weight === "light") return Math.min(LIFTABLE_KG, x * y * z * TIMBER_KG_PER_CUBIC_METRE);
  return weight === "heavy" ? HEAVY_KG : weight;
}
