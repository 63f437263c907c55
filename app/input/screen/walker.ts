import type { Obstacles } from "../../../assembly/api.ts";
import { Navigator } from "../../../assembly/navigator.ts";
import {
  aboutAxis,
  add,
  capLength,
  clamp,
  EYE_HEIGHT,
  flat,
  headingAlong,
  length,
  multiply,
  type Pose,
  rotate,
  scale,
  shortWay,
  subtract,
  type Vec3,
  yaw,
} from "../../../peer/math.ts";
import { LIFT_MOST, LIFT_SPEED, type Stance } from "../stance.ts";
import type { Intent } from "./screen-input.ts";
import type { Target } from "./targets.ts";

/** What someone can get a hand to by stooping, leaning or stretching, from the spot where they stand. */
const REACH = { across: 1.35, below: 0.15, above: 2.25 };
const STANDING_OFF = 1.1;
const WORK_HEIGHT = 0.9;
/** From the eyes to a hand at full stretch. Others see the head lean in to make up the rest. */
const STRETCH = 0.85;
const KEY_TURN_SPEED = 1.8;
const STEEPEST_LOOK = 1.45;
const FACE_SECONDS = 0.3;
/** The view turns this much of the way up or down to what it faces, so that the horizon stays in it. */
const LOOK_SHARE = 0.88;
/** In radians. */
const WIDEST_CUT = 0.5;

/** The legs and eyes of someone at a desk. */
export class Walker {
  /** Off for those who ask for less motion: then only they turn the view. */
  facesErrands = true;
  pitch = -0.2;

  readonly #navigator: Navigator;

  constructor(
    private readonly stance: Stance,
    private readonly obstacles: Obstacles,
  ) {
    this.#navigator = new Navigator(obstacles);
  }

  get eyes(): Pose {
    const { position, orientation } = this.stance.pose;
    return {
      position: add(position, [0, EYE_HEIGHT, 0]),
      orientation: multiply(orientation, aboutAxis([1, 0, 0], this.pitch)),
    };
  }

  /** How far others see the head move, to bring these hands within a stretch. The camera itself stays steady. */
  leanToward(hands: Vec3[]): Vec3 {
    const { position } = this.eyes;
    const [lean = [0, 0, 0]] = hands
      .map((hand) => subtract(hand, position))
      .map((toHand) => subtract(toHand, capLength(toHand, STRETCH)))
      .sort((a, b) => length(b) - length(a));
    return [lean[0], Math.min(0, lean[1]), lean[2]];
  }

  steer({ axes, look }: Intent, speed: number, seconds: number): void {
    const { stance } = this;
    stance.heading += look.left + axes.turnLeft * KEY_TURN_SPEED * seconds;
    this.pitch = clamp(
      this.pitch + look.up + axes.lookUp * KEY_TURN_SPEED * 0.6 * seconds,
      -STEEPEST_LOOK,
      STEEPEST_LOOK,
    );
    const push = rotate(capLength([axes.right, 0, axes.back], 1), yaw(stance.heading));
    stance.walk(scale(push, speed * seconds), this.obstacles);
    stance.raise(axes.rise * LIFT_SPEED * seconds);
  }

  canReach(point: Vec3): boolean {
    const height = point[1] - this.stance.lift;
    const isNear = length(this.#across(point)) <= REACH.across && height >= -REACH.below && height <= REACH.above;
    // Where there is no way round a wall, a hand goes through it.
    return isNear && !this.obstacles.route(this.stance.spot, point, REACH.across)?.length;
  }

  /** The height of the lift for working at `point`: the ground, wherever that will do. */
  #liftFor(point: Vec3): number {
    return point[1] <= REACH.above ? 0 : Math.min(LIFT_MOST, point[1] - WORK_HEIGHT);
  }

  /** Walks and rides the lift toward `point`, turning to face it. Returns whether there is further to go. */
  approach(point: Vec3, speed: number, seconds: number): boolean {
    const { stance } = this;
    const isWalking = this.#follow(point, STANDING_OFF, speed * seconds);
    const toRise = this.#liftFor(point) - stance.lift;
    if (!isWalking && Math.abs(toRise) < 0.01) return false;
    stance.raise(clamp(toRise, -2 * LIFT_SPEED * seconds, 2 * LIFT_SPEED * seconds));
    this.face(point, seconds);
    return true;
  }

  /** Goes to `spot` on the ground, looking at `sight`. */
  standBack(spot: Vec3, sight: Vec3, speed: number, seconds: number): void {
    this.#follow(spot, STANDING_OFF / 2, speed * seconds);
    this.stance.raise(-2 * LIFT_SPEED * seconds);
    this.face(sight, seconds);
  }

  /** Goes `metres` along the way round what is solid. Returns whether there was any way to go. */
  #follow(target: Vec3, within: number, metres: number): boolean {
    // The navigator is asked again at each corner, or it would not know that a stride had passed one.
    const nextCorner = (): Vec3 | undefined => this.#navigator.cornersTo(this.stance.spot, target, within)[0];
    const first = nextCorner();
    let left = metres;
    for (let corner = first; corner && left > 0; corner = nextCorner()) {
      const way = this.#across(corner);
      this.stance.shift(capLength(way, left));
      left -= length(way);
    }
    return first !== undefined;
  }

  /** Walks to `spot` in a curve about `round`, turning to face that. Returns whether there is further to go. */
  circle({ spot, round }: NonNullable<Target["stand"]>, speed: number, seconds: number): boolean {
    const { stance } = this;
    const [from, to] = [flat(subtract(stance.spot, round)), flat(subtract(spot, round))];
    const turn = shortWay(headingAlong(to) - headingAlong(from));
    const next = add(round, rotate(to, yaw(clamp(turn, -WIDEST_CUT, WIDEST_CUT) - turn)));
    if (length(this.#across(next)) > STANDING_OFF) this.#follow(next, STANDING_OFF / 2, speed * seconds);
    else stance.shift(capLength(this.#across(next), speed * seconds));
    stance.raise(-2 * LIFT_SPEED * seconds);
    this.face(round, seconds);
    const isFacing = !this.facesErrands || Math.abs(shortWay(headingAlong(this.#across(round)) - stance.heading)) < 0.1;
    return length(this.#across(spot)) > 0.02 || stance.lift > 0 || !isFacing;
  }

  face(point: Vec3, seconds: number): void {
    if (!this.facesErrands) return;
    const { stance } = this;
    const across = this.#across(point);
    const share = 1 - Math.exp(-seconds / FACE_SECONDS);
    stance.heading += shortWay(headingAlong(across) - stance.heading) * share;
    this.pitch += (Math.atan2(point[1] - stance.lift - EYE_HEIGHT, length(across)) * LOOK_SHARE - this.pitch) * share;
  }

  /** Keeps the body within reach of a grip that it cannot take along. Returns whether that moved it. */
  stayBy(grip: Vec3): boolean {
    const { stance } = this;
    const across = this.#across(grip);
    const excess = subtract(across, capLength(across, REACH.across));
    // Someone who is caught behind something is pulled through it in the end.
    if (length(excess) > STRETCH) stance.shift(excess);
    else stance.walk(excess, this.obstacles);
    stance.raise(clamp(stance.lift, grip[1] - REACH.above - 0.2, grip[1] + REACH.below) - stance.lift);
    return length(excess) > 0.001;
  }

  #across(point: Vec3): Vec3 {
    return flat(subtract(point, this.stance.spot));
  }
}
