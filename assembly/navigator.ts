import { distance, flat, stepToward, type Vec3 } from "../peer/math.ts";
import type { Obstacles } from "./api.ts";

/** A way is planned again when its target has moved this far, and after this much walking, as things get built. */
const TARGET_MOVED = 0.2;
const WALKED = 1;

/** Takes one person's feet round obstacles to within reach of a target, which may move. */
export class Navigator {
  #plan: { from: Vec3; target: Vec3; within: number; corners: Vec3[] } | undefined;
  /** There is no way round, so the walk goes through. Nothing can shut anyone out. */
  isForced = false;

  /** A corner counts as passed from `arrived` metres away. */
  constructor(
    private readonly obstacles: Obstacles,
    private readonly arrived = 0.01,
  ) {}

  /** The corners that are still to be passed, ending with where to stand. None once the feet are there. */
  cornersTo(feet: Vec3, target: Vec3, within: number): Vec3[] {
    const from = flat(feet);
    let plan = this.#plan;
    if (
      plan?.within !== within ||
      distance(plan.target, target) > TARGET_MOVED ||
      distance(plan.from, from) > (plan.corners.length > 0 ? WALKED : TARGET_MOVED)
    ) {
      const corners = this.obstacles.route(from, target, within);
      this.isForced = !corners;
      plan = { from, target, within, corners: corners ?? [stepToward(flat(target), from, within)] };
      this.#plan = plan;
    }
    while (plan.corners[0] && distance(plan.corners[0], from) < this.arrived) {
      plan.corners.shift();
      plan.from = from;
    }
    return plan.corners;
  }
}
