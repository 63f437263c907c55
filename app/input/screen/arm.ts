import { reach } from "../../../assembly/world/reach.ts";
import {
  aboutAxis,
  add,
  addScaled,
  angleBetween,
  capLength,
  clamp,
  compose,
  distance,
  EYE_HEIGHT,
  flat,
  headingAlong,
  invert,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  type Quat,
  rotate,
  slerp,
  stepToward,
  subtract,
  toWorld,
  type Vec3,
  yaw,
} from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import { carriersOf, type Holding, type Situation } from "../../guide/situation.ts";
import { type Stance, sideOf } from "../stance.ts";
import { Bearing } from "./bearing.ts";
import { clearOfCube, type Pressing } from "./pressing.ts";
import type { Target } from "./targets.ts";

const HAND_SPEED = 3.5;
const LADEN_HAND_SPEED = 1.3;
const TURN_SECONDS = 0.08;
const CARRY_HEIGHT = 1;
const CARRY_AHEAD = 0.7;
const HANGING = aboutAxis([1, 0, 0], -1.2);
/** How far a hand pulls on a part that someone else holds too: enough to lead them, well short of a slip. */
const MOST_PULL = reach.slip * 0.4;

const SHOULDER = { across: 0.2, height: 1.4 };
const TILT_SHARE = 0.7;
const POINTING_LENGTH = 0.62;

const pointing = (direction: Vec3, heading: number): Quat => {
  const isVertical = Math.abs(direction[1]) > 0.95;
  const pitch = Math.asin(clamp(direction[1], -1, 1));
  return multiply(yaw(isVertical ? heading : headingAlong(direction)), aboutAxis([1, 0, 0], pitch));
};

/** Whether the world decides where this hand is, so that the body has to stay by it. */
export const isAnchored = ({ entity }: Holding): boolean => entity.place !== undefined || carriersOf(entity) > 1;

/** One hand of someone who has no tracked hands. It hangs, holds something in view, or travels to a target. */
export class Arm {
  pose: Pose;
  /** Within a hair of the target that it was last sent to. */
  arrived = false;
  /** With nothing to hold or reach for. */
  idle = true;
  /** What the hand points at, while it is idle. */
  pointsAt: Vec3 | undefined;
  pressing: Pressing | undefined;
  /** From 0 to 1. In a narrow view, what is carried is held nearer to the middle. */
  spread = 1;
  /** Of the view. What is carried goes up and down with it, and so stays in its corner. */
  pitch = 0;
  #bearing: Bearing | undefined;
  /** Which of its target's `ways` the hand has taken to. */
  #way: 0 | 1 | undefined;
  #floor: Pose;
  #lean: Vec3 = ORIGIN;
  /** From the feet, in the garden's axes, so that looking round does not swing a heavy part. */
  #carryOffset: Vec3 | undefined;

  constructor(
    private readonly hand: Hand,
    private readonly stance: Stance,
  ) {
    this.#floor = stance.pose;
    this.pose = this.#resting(undefined);
  }

  /** Turns a part that is being offered to its place back to front. Returns whether there is one. */
  turnRound(): boolean {
    if (this.#way !== undefined) this.#way = this.#way === 0 ? 1 : 0;
    return this.#way !== undefined;
  }

  /** `lean` is how far the body has gone after the other hand. An idle hand goes with it. */
  move(
    situation: Situation,
    holding: Holding | undefined,
    target: Target | undefined,
    lean: Vec3,
    seconds: number,
  ): void {
    this.idle = !holding && !target && !this.pressing;
    this.#bearing = holding?.isBorne ? (this.#bearing ?? new Bearing()) : undefined;
    const isOver = situation.view.challenge?.ending !== undefined;
    const forced = holding
      ? this.#bearing?.next(this.pose.position, holding, this.stance.spot, isOver, seconds)
      : this.pressing?.next(this.pose.position, situation, seconds);
    if (forced) {
      this.pose = { ...this.pose, position: forced };
      this.#floor = this.stance.pose;
      this.arrived = false;
      return;
    }
    this.#travel(holding, target, lean, seconds);
    this.pose = { ...this.pose, position: clearOfCube(situation, this.pose.position) };
  }

  #travel(holding: Holding | undefined, target: Target | undefined, lean: Vec3, seconds: number): void {
    this.#lean = lean;
    if (!target?.ways) this.#way = undefined;
    const floor = this.stance.pose;
    const heavy = holding?.isHeavy ?? false;
    this.#carryOffset = heavy ? (this.#carryOffset ?? this.#offsetNow()) : undefined;
    if (!target && !holding?.entity.place) this.#goWithBody(floor, heavy);
    this.#floor = floor;

    const goal = this.#goal(holding, target);
    let position = stepToward(this.pose.position, goal.position, (heavy ? LADEN_HAND_SPEED : HAND_SPEED) * seconds);
    if (holding && isAnchored(holding))
      position = stepToward(subtract(holding.grip, flat(holding.heldBack)), position, MOST_PULL);
    this.pose = {
      position,
      orientation: slerp(this.pose.orientation, goal.orientation, 1 - Math.exp(-seconds / TURN_SECONDS)),
    };
    this.arrived = target !== undefined && distance(position, goal.position) < 0.01;
    if (this.arrived) this.pose = goal;
  }

  #offsetNow(): Vec3 {
    const [x, , z] = capLength(flat(subtract(this.pose.position, this.stance.spot)), CARRY_AHEAD);
    return [x, CARRY_HEIGHT, z];
  }

  #goWithBody(floor: Pose, heavy: boolean): void {
    const fromFeet = subtract(this.pose.position, this.#floor.position);
    const turn = multiply(floor.orientation, invert(this.#floor.orientation));
    this.pose = heavy
      ? { ...this.pose, position: add(floor.position, fromFeet) }
      : { position: add(floor.position, rotate(fromFeet, turn)), orientation: multiply(turn, this.pose.orientation) };
  }

  #goal(holding: Holding | undefined, target: Target | undefined): Pose {
    const { orientation } = this.pose;
    if (holding?.entity.place) return { position: holding.grip, orientation };
    if (target?.handPose) return target.handPose;
    if (target?.ways) {
      const [fitting, reversed] = target.ways;
      this.#way ??= angleBetween(orientation, fitting) <= angleBetween(orientation, reversed) ? 0 : 1;
      return { position: target.position, orientation: target.ways[this.#way] };
    }
    if (target?.inward) {
      const along = pointing(target.inward, this.stance.heading);
      const tip = holding?.kind.tool?.tip;
      const position = tip
        ? subtract(target.position, rotate(tip, along))
        : addScaled(target.position, target.inward, -0.05);
      return { position, orientation: along };
    }
    if (target?.face) {
      const fingersUp = multiply(yaw(headingAlong(target.face) + Math.PI), aboutAxis([1, 0, 0], 1.3));
      return { position: target.position, orientation: fingersUp };
    }
    // A part keeps its angle to the hand, so the hand takes it as it will carry it.
    if (target) return { position: target.position, orientation: holding ? orientation : yaw(this.stance.heading) };
    if (this.#carryOffset) return { position: add(this.stance.pose.position, this.#carryOffset), orientation };
    return this.pointsAt && !holding ? this.#stretched(this.pointsAt) : this.#resting(holding);
  }

  #stretched(toward: Vec3): Pose {
    const shoulder = toWorld(this.stance.pose, [sideOf(this.hand) * SHOULDER.across, SHOULDER.height, 0]);
    const direction = normalise(subtract(toward, shoulder));
    return {
      position: addScaled(shoulder, direction, POINTING_LENGTH),
      orientation: pointing(direction, this.stance.heading),
    };
  }

  #resting(holding: Holding | undefined): Pose {
    const side = sideOf(this.hand);
    if (!holding) {
      const { position, orientation } = compose(this.stance.pose, {
        position: [side * 0.25, 0.78, -0.1],
        orientation: HANGING,
      });
      return { position: add(position, [this.#lean[0], this.#lean[1] / 2, this.#lean[2]]), orientation };
    }
    // A bulky part is held low and wide, where it does not hide what you are walking to.
    const isBulky = Math.max(...holding.kind.size) > 0.28;
    const position: Vec3 = isBulky ? [side * 0.48 * this.spread, 1.1, -0.8] : [side * 0.27 * this.spread, 1.26, -0.58];
    const tilt = {
      position: [0, EYE_HEIGHT, 0] as Vec3,
      orientation: aboutAxis([1, 0, 0], clamp(this.pitch, -0.9, 0.6) * TILT_SHARE),
    };
    const tilted = toWorld(tilt, subtract(position, tilt.position));
    return compose(this.stance.pose, { position: tilted, orientation: yaw(side * 0.15) });
  }
}
