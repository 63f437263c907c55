import { add, EYE_HEIGHT, HAND_HEIGHT, UNTURNED, type Vec3 } from "../peer/math.ts";
import type { Body } from "../peer/types.ts";

/** A body that has not been tracked yet. */
export function standingAt(feet: Vec3): Body {
  const at = (offset: Vec3) => ({ position: add(feet, offset), orientation: UNTURNED });
  return { head: at([0, EYE_HEIGHT, 0]), left: at([-0.22, HAND_HEIGHT, -0.25]), right: at([0.22, HAND_HEIGHT, -0.25]) };
}
