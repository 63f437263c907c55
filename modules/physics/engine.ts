import type { Pose, Vec3 } from "../../peer/math.ts";
import type { Solid } from "./body-shape.ts";

export const FALL_STEP_MS = 1000 / 60;

export interface Launch extends Solid {
  velocity: Vec3;
  spin: Vec3;
  /** In its frame, if it is more than one box. */
  boxes?: Solid[];
}

export interface Fall<Obstacle> {
  /** One pose for each `FALL_STEP_MS`, from the launch to the rest. */
  path: Pose[];
  end: Pose;
  touching: Obstacle[];
}

export interface Physics {
  /** Runs one body ahead, among obstacles that do not move, until it lies still. */
  fall<Obstacle extends Solid>(launch: Launch, obstacles: Obstacle[]): Fall<Obstacle>;
}
