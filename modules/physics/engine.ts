import { length, type Pose, type Vec3 } from "../../peer/math.ts";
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

/** Someone on foot, as an upright cylinder. They step over what is lower than `step`. */
export const WALKER = { radius: 0.2, step: 0.1, height: 1.7 } as const;

export interface SweepHit {
  /** Of the way, from 0 to 1. */
  share: number;
  /** Out of what was hit. */
  normal: Vec3;
}

/** Boxes that do not move, to be asked about. The ground is not one of them. */
export interface Colliders<Fixed extends Solid> {
  add(solid: Fixed): void;
  delete(solid: Fixed): void;
  /** Where a walker's feet end up if they try to move `by`. They slide along what is in the way. */
  walk(feet: Vec3, by: Vec3): Vec3;
  standingIn(feet: Vec3): Fixed[];
  /** Of a walker who goes in a straight line. */
  firstInTheWay(from: Vec3, to: Vec3, counts: (solid: Fixed) => boolean): Fixed | undefined;
  sweep(boxes: Solid[], by: Vec3, counts: (solid: Fixed) => boolean): SweepHit | undefined;
  /** The shortest move that takes the boxes out of the solid that they are deepest in. */
  penetration(boxes: Solid[], counts: (solid: Fixed) => boolean): Vec3 | undefined;
  castRay(from: Vec3, to: Vec3): Vec3 | undefined;
  /** It is 0 inside a solid. */
  distanceTo(point: Vec3): number;
  free(): void;
}

export interface Physics {
  /** Runs one body ahead, among obstacles that do not move, until it lies still. It starts and ends outside them. */
  fall<Obstacle extends Solid>(launch: Launch, obstacles: Obstacle[]): Fall<Obstacle>;
  /** Whether any of `these` is within a gap of any of `those`. A negative gap is a depth. */
  areWithin(these: Solid[], those: Solid[], gap: number): boolean;
  createColliders<Fixed extends Solid>(): Colliders<Fixed>;
}

/** How far from its start a body may get before it lies still. */
export function rangeOf({ pose, size, velocity }: Omit<Launch, "spin">): number {
  const speed = length(velocity);
  return 2 * length(size) + Math.max(0, pose.position[1]) + speed * Math.max(2, speed / 5) + 1;
}
