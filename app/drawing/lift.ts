import { add, addScaled, UP, type Vec3 } from "../../peer/math.ts";
import { at, type Brush, type Piece } from "./brush.ts";

/** A scissor lift whose deck is at `feet`. There is none on the ground. */
export function drawLift(brush: Brush, feet: Vec3, isDetailed = true): void {
  const height = feet[1];
  if (height < 0.05) return;
  const base: Vec3 = [feet[0], 0.03, feet[2]];
  const slab = { shape: "box", material: "paint", size: [0.7, 0.05, 0.7] } satisfies Partial<Piece>;
  brush.draw({ ...slab, pose: at(addScaled(feet, UP, -0.025)), colour: "#f2a900" });
  brush.draw({ ...slab, pose: at(base), colour: "#3b4148" });
  if (!isDetailed) {
    brush.span("tube", base, addScaled(feet, UP, -0.03), 0.2, "#59616b");
    return;
  }
  const stages = 3;
  const rise = (height - 0.06) / stages;
  for (let stage = 0; stage < stages; stage++) {
    for (const x of [-0.28, 0.28]) {
      for (const z of [-0.28, 0.28])
        brush.span("tube", add(base, [x, stage * rise, z]), add(base, [-x, (stage + 1) * rise, z]), 0.03, "#59616b");
    }
  }
}
