import {
  add,
  capLength,
  clamp,
  flat,
  length,
  type Pose,
  type Quat,
  rotate,
  scale,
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

export function paceWith(held: Holding[], isLaden: boolean): number {
  if (held.some(({ isBorne }) => isBorne)) return BEARING_SPEED;
  return isLaden ? CARRY_SPEED : WALK_SPEED;
}

export const sideOf = (hand: Hand): number => (hand === "left" ? -1 : 1);

export const handsFrom = (first: Hand): Hand[] => (first === "left" ? ["left", "right"] : ["right", "left"]);

/** From the ears' axis, which stays level when someone looks straight up or down. */
export function headingOf(orientation: Quat): number {
  const [x, , z] = rotate([1, 0, 0], orientation);
  return Math.atan2(-z, x);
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

  /** `push` is a stick or keys, with -Z along `heading`. */
  walk(push: Vec3, heading: number, metres: number): void {
    if (length(push) > 0) this.shift(scale(rotate(capLength(push, 1), yaw(heading)), metres));
  }

  turnAbout(pivot: Vec3, radians: number): void {
    this.spot = flat(add(pivot, rotate(subtract(this.spot, pivot), yaw(radians))));
    this.heading += radians;
  }

  raise(metres: number): void {
    this.lift = clamp(this.lift + metres, 0, LIFT_MOST);
  }
}
