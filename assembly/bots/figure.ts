import {
  aboutAxis,
  add,
  addScaled,
  capLength,
  clamp,
  distance,
  EYE_HEIGHT,
  FORWARD,
  flat,
  HAND_HEIGHT,
  headingAlong,
  length,
  mix,
  multiply,
  normalise,
  ORIGIN,
  type Quat,
  rotate,
  scale,
  shortWay,
  stepToward,
  subtract,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../peer/types.ts";
import type { ContactView, Peer } from "../api.ts";
import { Navigator } from "../navigator.ts";

/** Speeds are in metres or radians a second. */
const WALKING_SPEED = 1.35;
const HURRYING_SPEED = 1.1 * WALKING_SPEED;
const SIDLING_SPEED = 0.9;
const TURNING_SPEED = 4;
const ARM_SPEED = 2;
/** How far in front of the feet the working hand goes before they follow, and how far it can stretch. */
const ARM = 0.45;
const STRETCH = 0.7;
/** Feet that are left this far behind a hand go after it, through anything. */
const LEFT_BEHIND = 1.4;
/** Further from its goal than this, a hand travels at the height at which it rests. */
const APPROACH = 1.3;
const PERSONAL_SPACE = 0.95;
const ON_TOP = 0.1;
const LONGEST_STEP_MS = 50;
const DEEPEST_CROUCH = -0.7;

export interface Goal {
  hand: Hand;
  position: Vec3;
  /** For keeping up with a partner: straight there, and a little faster. */
  isUrgent?: boolean;
  /** Otherwise the hand faces as the body does. */
  orientation?: Quat;
}

/** A bot's body. One hand goes to its goal, and the feet, the crouch and the lift follow it as a person's would. */
export class Figure {
  goal: Goal | undefined;
  /** A hand that is not working is held out toward this. */
  offering: { hand: Hand; to: Vec3 } | undefined;
  /** Heads to stand clear of. */
  faces: Vec3[] = [];
  contacts: ContactView[] = [];
  private feet = ORIGIN;
  private heading = 0;
  private pitch = 0;
  private velocity = ORIGIN;
  private readonly hands: Record<Hand, Vec3> = { left: ORIGIN, right: ORIGIN };
  private readonly navigator: Navigator;
  private body: Body | undefined;

  constructor(private readonly peer: Peer) {
    this.navigator = new Navigator(peer.obstacles);
  }

  /** Where the peer has it, which is where it acts. */
  handAt(hand: Hand): Vec3 {
    return (this.peer.body[hand] ?? this.peer.body.head).position;
  }

  /** Moves the peer, unless it has come to a standstill. */
  step(elapsedMs: number): void {
    if (!this.body) this.adopt(this.peer.body);
    const seconds = Math.min(elapsedMs, LONGEST_STEP_MS) / 1000;
    const before = [this.feet, this.hands.left, this.hands.right];
    const isOnDetour = this.goal !== undefined && this.pursue(this.goal, seconds);
    if (!this.goal) {
      this.velocity = ORIGIN;
      this.feet = stepToward(this.feet, flat(this.feet), seconds);
    }
    // Someone who stands by a corner would otherwise keep it from ever getting round.
    if (!isOnDetour) this.standClear(seconds);
    for (const hand of HANDS) {
      if (hand === this.goal?.hand) continue;
      const eased = mix(this.hands[hand], this.restOf(hand), Math.min(1, 12 * seconds));
      this.hands[hand] = stepToward(this.hands[hand], eased, ARM_SPEED * seconds);
    }
    const after = [this.feet, this.hands.left, this.hands.right];
    if (after.every((position, index) => distance(position, before[index] ?? ORIGIN) < 2e-5)) return;
    const orientation = yaw(this.heading);
    const handOf = (hand: Hand) => ({
      position: this.hands[hand],
      orientation: (hand === this.goal?.hand && this.goal.orientation) || orientation,
    });
    this.body = {
      head: {
        position: add(this.feet, [0, EYE_HEIGHT, 0]),
        orientation: multiply(orientation, aboutAxis([1, 0, 0], this.pitch)),
      },
      left: handOf("left"),
      right: handOf("right"),
    };
    this.peer.track(this.body);
  }

  /** Until it first moves, the peer may give it another start. */
  private adopt({ head, left, right }: Body): void {
    this.feet = add(head.position, [0, -EYE_HEIGHT, 0]);
    this.heading = headingAlong(rotate(FORWARD, head.orientation));
    Object.assign(this.hands, {
      left: left?.position ?? this.restOf("left"),
      right: right?.position ?? this.restOf("right"),
    });
  }

  /** Returns whether the feet are on their way round something. */
  private pursue({ hand, position, isUrgent }: Goal, seconds: number): boolean {
    const corners = this.navigator.cornersTo(this.feet, position, STRETCH);
    const [corner] = corners;
    const toGo = distance(flat(position), flat(this.feet));
    const isDetour =
      corner !== undefined && (corners.length > 1 || distance(corner, flat(this.feet)) > toGo - STRETCH + 0.05);
    const isFar = !isUrgent && length(flat(subtract(position, this.hands[hand]))) > APPROACH;
    let target: Vec3 = isFar ? [position[0], HAND_HEIGHT, position[2]] : position;
    if (isUrgent) target = subtract(target, this.heldBack(hand));
    else if (isDetour && toGo > STRETCH + ARM)
      target = addScaled(stepToward(flat(this.feet), corner, STRETCH), UP, HAND_HEIGHT);
    const wanted = capLength(scale(subtract(target, this.hands[hand]), 7), isUrgent ? HURRYING_SPEED : WALKING_SPEED);
    this.velocity = mix(this.velocity, wanted, Math.min(1, 16 * seconds));
    const at = addScaled(this.hands[hand], this.velocity, seconds);
    this.hands[hand] = at;

    const ahead = flat(subtract(at, this.feet));
    const stride = scale(normalise(ahead), clamp(length(ahead) - ARM, 0, HURRYING_SPEED * seconds));
    const [x, , z] =
      this.navigator.isForced || length(ahead) > LEFT_BEHIND
        ? add(this.feet, stride)
        : isDetour
          ? stepToward(flat(this.feet), corner, HURRYING_SPEED * seconds)
          : this.walked(stride);
    const [, lift] = this.feet;
    const comfortable = Math.max(DEEPEST_CROUCH, clamp(0, at[1] - 1.7, at[1] - 0.8));
    this.feet = [x, lift + clamp(comfortable - lift, -1.4 * seconds, 1.4 * seconds), z];
    if (length(ahead) < ARM / 2) return isDetour;
    const turn = shortWay(headingAlong(ahead) - this.heading);
    this.heading += clamp(turn * 8, -TURNING_SPEED, TURNING_SPEED) * seconds;
    const gaze = isFar ? 0 : 0.6 * Math.atan2(at[1] - lift - EYE_HEIGHT, ARM);
    this.pitch += (gaze - this.pitch) * Math.min(1, 5 * seconds);
    return isDetour;
  }

  /** A carrier steers by where the load is shown. Against an obstacle it must go on pushing, until that yields. */
  private heldBack(hand: Hand): Vec3 {
    return flat(this.contacts.find((contact) => contact.hand === hand && contact.isBlocked)?.offset ?? ORIGIN);
  }

  private walked(by: Vec3): Vec3 {
    return length(by) > 0 ? this.peer.obstacles.walk(this.feet, by) : this.feet;
  }

  /** With a hand at work, it can only go round that. */
  private standClear(seconds: number): void {
    const feet = flat(this.feet);
    const near = this.faces.map(flat).filter((face) => distance(face, feet) < PERSONAL_SPACE);
    if (near.length === 0) return;
    // A little to its own right too, or it would never leave the line between a face and its hand.
    // Those who stand on one spot must not all go one way.
    const isOnTop = near.some((face) => distance(face, feet) < ON_TOP);
    const aside = rotate([0.3, 0, 0], yaw(isOnTop ? Number.parseInt(this.peer.id, 16) : this.heading));
    const away = near.reduce((sum, face) => add(sum, normalise(subtract(feet, face))), aside);
    const wanted = addScaled(feet, normalise(away), SIDLING_SPEED * seconds);
    const work = this.goal && flat(this.hands[this.goal.hand]);
    const [x, , z] = this.walked(
      subtract(work ? stepToward(work, wanted, Math.max(STRETCH, distance(work, feet))) : wanted, feet),
    );
    this.feet = [x, this.feet[1], z];
  }

  private restOf(hand: Hand): Vec3 {
    const chest = add(this.feet, [0, HAND_HEIGHT, 0]);
    if (this.offering?.hand === hand)
      return addScaled(chest, normalise(flat(subtract(this.offering.to, chest))), ARM + 0.1);
    return add(chest, rotate([hand === "left" ? -0.22 : 0.22, 0, -0.25], yaw(this.heading)));
  }
}
