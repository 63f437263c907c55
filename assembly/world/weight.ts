import type { Vec3 } from "../../peer/math.ts";

/** The most that one person can carry. */
const LIFTABLE_KG = 15;
const HEAVY_KG = 25;
const TIMBER_KG_PER_CUBIC_METRE = 450;

export const isHeavy = (massKg: number): boolean => massKg > LIFTABLE_KG;

/** What is only called light weighs as much as its size in timber, or as much as one can carry if that is less. */
export function massOf({ weight, size: [x, y, z] }: { weight: "light" | "heavy" | number; size: Vec3 }): number {
  if (weight === "light") return Math.min(LIFTABLE_KG, x * y * z * TIMBER_KG_PER_CUBIC_METRE);
  return weight === "heavy" ? HEAVY_KG : weight;
}
