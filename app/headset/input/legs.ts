import type { Obstacles } from "../../../assembly/api.ts";
import {
  capLength,
  clamp,
  compose,
  dot,
  EYE_HEIGHT,
  FORWARD,
  flat,
  length,
  ORIGIN,
  type Pose,
  rotate,
  scale,
  subtract,
  type Vec3,
} from "../../../peer/math.ts";
import { headingOf, LIFT_SPEED, type Stance } from "../../input/stance.ts";
import type { Settings } from "../../menu/settings.ts";

const SNAP_TURN = Math.PI / 6;
const TURN_SPEED = 1.6;
export const PUSHED = 0.7;
export const CENTRED = 0.25;
/** Someone who has chosen teleports walks in jumps of this length, so that the view never slides. */
export const STEP = 0.25;
/** The longest teleport that a partner's grip will bear. */
export const LADEN_HOP = 0.5;
/** From here a seated person's hand reaches the ground. */
const STOOPED_EYES = 0.7;
const POSTURE = { metres: 0.15, risingSeconds: 1, sinkingSeconds: 3 };

/** Where the hands and sticks ask the body to go. */
export interface Drive {
  /** In the garden's axes. A length of 1 is full speed. */
  push: Vec3;
  /** These two are from -1 to 1. Left and up are positive. */
  turn: number;
  rise: number;
  landing?: Vec3;
  /** Otherwise a teleport lands on the ground. */
  keepsLift?: boolean;
}

/** Whether going this way would take a bearer, who is `lead` ahead of their handle, too far for their partner. */
export const outruns = (lead: Vec3, way: Vec3): boolean => length(lead) > 0.8 * STEP && dot(lead, way) > 0;

export const standStill = (): Drive => ({ push: ORIGIN, turn: 0, rise: 0 });

/** Moves the play area about the garden, in the way that the settings ask. Every `head` is in the play area. */
export class Legs {
  /** In the last frame. */
  hasJumped = false;
  hasSlid = false;
  #hasSnapped = false;
  #nextStepSeconds = 0;
  #movedSeconds = 0;
  /** The height of the eyes above the real floor, while seated. */
  #seatedEyes: number | undefined;

  constructor(
    private readonly stance: Stance,
    private readonly settings: Settings,
    private readonly obstacles: Obstacles,
  ) {}

  /** Places the play area so that `head` is over the spot where `eyes` are in the garden, and faces as they do. */
  align(head: Pose, eyes: Pose): void {
    const { stance } = this;
    stance.heading = headingOf(eyes.orientation) - headingOf(head.orientation);
    stance.shift(subtract(eyes.position, compose(stance.pose, head).position));
    this.#sit(head);
  }

  go(
    { push, turn, rise, landing, keepsLift }: Drive,
    head: Pose,
    isLaden: boolean,
    speed: number,
    seconds: number,
  ): void {
    this.hasJumped = this.hasSlid = false;
    if (this.settings.values.seated !== (this.#seatedEyes !== undefined)) this.#sit(head);
    this.#followHeight(head, seconds);
    const { position } = compose(this.stance.pose, head);
    this.#turn(turn, position, seconds);
    this.#walk(capLength(flat(push), 1), position, speed, seconds);
    if (rise !== 0) this.#rise(rise * LIFT_SPEED * seconds);
    if (!landing) return;
    this.stance.shift(capLength(flat(subtract(landing, position)), isLaden ? LADEN_HOP : Number.POSITIVE_INFINITY));
    if (!isLaden && !keepsLift) this.stance.lift = 0;
    this.hasJumped = true;
  }

  #sit({ position: [, eyes] }: Pose): void {
    const { seated } = this.settings.values;
    this.#seatedEyes = seated ? eyes : undefined;
    this.stance.boost = seated ? EYE_HEIGHT - eyes : 0;
    this.hasJumped = true;
  }

  /** Someone who stands up, or sits lower, is measured again. Someone who bends to their work is not. */
  #followHeight(head: Pose, seconds: number): void {
    const change = head.position[1] - (this.#seatedEyes ?? head.position[1]);
    const isUpright = Math.abs(rotate(FORWARD, head.orientation)[1]) < 0.4;
    const hasMoved = change > POSTURE.metres || (change < -POSTURE.metres && isUpright);
    this.#movedSeconds = hasMoved ? this.#movedSeconds + seconds : 0;
    if (this.#movedSeconds > (change > 0 ? POSTURE.risingSeconds : POSTURE.sinkingSeconds)) this.#sit(head);
  }

  #turn(turn: number, pivot: Vec3, seconds: number): void {
    if (Math.abs(turn) < CENTRED) this.#hasSnapped = false;
    else if (this.settings.values.turning === "smooth") {
      this.stance.turnAbout(pivot, turn * TURN_SPEED * seconds);
      this.hasSlid = true;
    } else if (!this.#hasSnapped && Math.abs(turn) > PUSHED) {
      this.stance.turnAbout(pivot, Math.sign(turn) * SNAP_TURN);
      this.#hasSnapped = this.hasJumped = true;
    }
  }

  #walk(push: Vec3, feet: Vec3, speed: number, seconds: number): void {
    this.#nextStepSeconds -= seconds;
    if (length(push) === 0) return;
    if (this.settings.values.movement === "smooth") {
      this.stance.walk(scale(push, speed * seconds), this.obstacles, feet);
      this.hasSlid = true;
    } else if (this.#nextStepSeconds <= 0) {
      this.stance.walk(scale(push, STEP), this.obstacles, feet);
      this.#nextStepSeconds = STEP / speed;
      this.hasJumped = true;
    }
  }

  /** Seated, going down from the ground is stooping, and the lift rises only once the person is upright again. */
  #rise(metres: number): void {
    const { stance } = this;
    const [, before] = stance.pose.position;
    const eyes = this.#seatedEyes;
    if (eyes !== undefined && stance.lift === 0)
      stance.boost = clamp(stance.boost + metres, STOOPED_EYES - eyes, EYE_HEIGHT - eyes);
    if (stance.pose.position[1] === before) stance.raise(metres);
    this.hasSlid ||= stance.pose.position[1] !== before;
  }
}
