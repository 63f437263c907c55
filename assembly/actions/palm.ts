import { aboutAxis, type Pose } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";

// A tracked hand's pose is its wrist's. These say where things sit in it, in that frame.

const palm = (side: number): Pose => ({
  position: [0, -0.035, -0.08],
  orientation: aboutAxis([0, 0, 1], (side * Math.PI) / 2),
});

/** A handle lies across the palm, with its top toward the thumb. A controller's pose is this one. */
export const PALM: Record<Hand, Pose> = { left: palm(-1), right: palm(1) };

/** Between the finger and the thumb. */
export const PINCH: Record<Hand, Pose> = {
  left: { ...PALM.left, position: [0.02, -0.075, -0.11] },
  right: { ...PALM.right, position: [-0.02, -0.075, -0.11] },
};
