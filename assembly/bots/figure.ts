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
  rotate,
  scale,
  shortWay,
  stepToward,
  subtract,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import type { Peer } from "../api.ts";

/** Speeds are in metres or radians a second. */
const WALKING_SPEED = 1.35;
const TURNING_SPEED = 4;
const ARM_SPEED = 2;
/** How far in front of the feet the working hand goes before they follow. */
const ARM = 0.45;
/** Further from its goal than this, a hand travels at the height at which it rests. */
const APPROACH = 1.3;
const LONGEST_STEP_MS = 50;
const DEEPEST_CROUCH = -0.7;

export interface Goal {
  hand: Hand;
  position: Vec3;
  /** For keeping up with a partner: straight there, and a little faster. */
  isUrgent?: boolean;
}

/** A bot's body. One hand goes to its goal, and the feet, the crouch and the lift follow it as a person's would. */
export class Figure {
  goal: Goal | undefined;
  /** A hand that is not working is held out toward this. */
  offering: { hand: Hand; to: Vec3 } | undefined;
  private feet: Vec3;
  private heading: number;
  private pitch = 0;
  private velocity = ORIGIN;
  private readonly hands: Record<Hand, Vec3>;

  constructor(private readonly peer: Peer) {
    const { head, left, right } = peer.body;
    this.feet = add(head.position, [0, -EYE_HEIGHT, 0]);
    this.heading = headingAlong(rotate(FORWARD, head.orientation));
    this.hands = { left: left?.position ?? this.restOf("left"), right: right?.position ?? this.restOf("right") };
  }

  /** Where the peer has it, which is where it acts. */
  handAt(hand: Hand): Vec3 {
    return (this.peer.body[hand] ?? this.peer.body.head).position;
  }

  /** Moves the peer, unless it has come to a standstill. */
  step(elapsedMs: number): void {
    const seconds = Math.min(elapsedMs, LONGEST_STEP_MS) / 1000;
    const before = [this.feet, this.hands.left, this.hands.right];
    if (this.goal) this.pursue(this.goal, seconds);
    else {
      this.velocity = ORIGIN;
      this.feet = stepToward(this.feet, flat(this.feet), seconds);
    }
    for (const hand of HANDS) {
      if (hand === this.goal?.hand) continue;
      const eased = mix(this.hands[hand], this.restOf(hand), Math.min(1, 12 * seconds));
      this.hands[hand] = stepToward(this.hands[hand], eased, ARM_SPEED * seconds);
    }
    const after = [this.feet, this.hands.left, this.hands.right];
    if (after.every((position, index) => distance(position, before[index] ?? ORIGIN) < 2e-5)) return;
    const orientation = yaw(this.heading);
    this.peer.track({
      head: {
        position: add(this.feet, [0, EYE_HEIGHT, 0]),
        orientation: multiply(orientation, aboutAxis([1, 0, 0], this.pitch)),
      },
      left: { position: this.hands.left, orientation },
      right: { position: this.hands.right, orientation },
    });
  }

  private pursue({ hand, position, isUrgent }: Goal, seconds: number): void {
    const isFar = !isUrgent && length(flat(subtract(position, this.hands[hand]))) > APPROACH;
    const target: Vec3 = isFar ? [position[0], HAND_HEIGHT, position[2]] : position;
    const wanted = capLength(scale(subtract(target, this.hands[hand]), 7), WALKING_SPEED * (isUrgent ? 1.1 : 1));
    this.velocity = mix(this.velocity, wanted, Math.min(1, 16 * seconds));
    const at = addScaled(this.hands[hand], this.velocity, seconds);
    this.hands[hand] = at;

    const ahead = flat(subtract(at, this.feet));
    const [x, lift, z] = addScaled(
      this.feet,
      normalise(ahead),
      clamp(length(ahead) - ARM, 0, WALKING_SPEED * 1.1 * seconds),
    );
    const comfortable = Math.max(DEEPEST_CROUCH, clamp(0, at[1] - 1.7, at[1] - 0.8));
    this.feet = [x, lift + clamp(comfortable - lift, -1.4 * seconds, 1.4 * seconds), z];
    if (length(ahead) < ARM / 2) return;
    const turn = shortWay(headingAlong(ahead) - this.heading);
    this.heading += clamp(turn * 8, -TURNING_SPEED, TURNING_SPEED) * seconds;
    const gaze = isFar ? 0 : 0.6 * Math.atan2(at[1] - lift - EYE_HEIGHT, ARM);
    this.pitch += (gaze - this.pitch) * Math.min(1, 5 * seconds);
  }

  private restOf(hand: Hand): Vec3 {
    const chest = add(this.feet, [0, HAND_HEIGHT, 0]);
    if (this.offering?.hand === hand)
      return addScaled(chest, normalise(flat(subtract(this.offering.to, chest))), ARM + 0.1);
    return add(chest, rotate([hand === "left" ? -0.22 : 0.22, 0, -0.25], yaw(this.heading)));
  }
}
