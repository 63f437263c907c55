import type { Obstacles } from "../../assembly/api.ts";
import {
  add,
  capLength,
  clamp,
  dot,
  flat,
  length,
  normalise,
  type Pose,
  type Quat,
  rotate,
  stepToward,
  subtract,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Holding } from "../guide/situation.ts";

export const LIFT_MOST = 2.5;
export const LIFT_SPEED = 0.9;
const WALK_SPEED = 2.2;
/** Slow enough for a partner to keep up. */
const CARRY_SPEED = 1;
const BEARING_SPEED = 0.65;
const SIDESTEPS = [0.2, -0.2, 0.45, -0.45];
const CLEAR_AHEAD = 0.4;

export function paceWith(held: Holding[], isLaden: boolean): number {
  if (held.some(({ isBorne }) => isBorne)) return BEARING_SPEED;
  return isLaden ? CARRY_SPEED : WALK_SPEED;
}

/** For someone who only watches, and goes through anything. */
export const OPEN_GROUND: Obstacles = {
  walk: (feet, by) => flat(add(feet, by)),
  canStand: () => true,
  route: (feet, target, within) => [stepToward(flat(target), flat(feet), within)],
  castRay: () => undefined,
  distanceTo: () => Number.POSITIVE_INFINITY,
};

export const sideOf = (hand: Hand): number => (hand === "left" ? -1 : 1);

export const handsFrom = (first: Hand): Hand[] => (first === "left" ? ["left", "right"] : ["right", "left"]);

/** From the ears' axis, which stays level when someone looks straight up or down. */
export function headingOf(orientation: Quat): number {
  const [x, , z] = rotate([1, 0, 0], orientation);
  return Math.atan2(-z, x);
}

/** Someone who walks straight at a post or a corner is eased round it. A wall has no such way round. */
function sidestep(feet: Vec3, by: Vec3, obstacles: Obstacles): Vec3 | undefined {
  const [x, , z] = normalise(by);
  for (const metres of SIDESTEPS) {
    const beside = obstacles.walk(feet, [-z * metres, 0, x * metres]);
    const ahead = obstacles.walk(beside, [x * CLEAR_AHEAD, 0, z * CLEAR_AHEAD]);
    if (dot(subtract(ahead, beside), [x, 0, z]) > 0.9 * CLEAR_AHEAD)
      return capLength(flat(subtract(beside, feet)), length(by));
  }
  return undefined;
}

/** Where a person's floor is in the garden. Every device moves the same one, so changing device keeps the spot. */
export class Stance {
  /** On the ground. */
  spot: Vec3 = [0, 0, 0];
  heading = 0;
  lift = 0;
  /** For seated play: how far the floor of the real room is above the lift, or below it to stoop. */
  boost = 0;

  get pose(): Pose {
    return { position: [this.spot[0], this.lift + this.boost, this.spot[2]], orientation: yaw(this.heading) };
  }

  shift(by: Vec3): void {
    this.spot = add(this.spot, flat(by));
  }

  /** Moves as far as feet at `feet` can. In a headset they need not be at the middle of the floor. */
  walk(by: Vec3, obstacles: Obstacles, feet = this.spot): void {
    if (length(by) === 0) return;
    const moved = flat(subtract(obstacles.walk(feet, by), feet));
    this.shift(length(moved) > length(by) / 2 ? moved : (sidestep(feet, by, obstacles) ?? moved));
  }

  turnAbout(pivot: Vec3, radians: number): void {
    this.spot = flat(add(pivot, rotate(subtract(this.spot, pivot), yaw(radians))));
    this.heading += radians;
  }

  raise(metres: number): void {
    this.lift = clamp(this.lift + metres, 0, LIFT_MOST);
  }
}
