import { PALM_RADIUS } from "../../../assembly/challenges/cube.ts";
import { addScaled, clamp, dot, flat, length, normalise, subtract, type Vec3 } from "../../../peer/math.ts";
import { type Attempt, attemptIn, pressesIn } from "../../guide/challenge.ts";
import type { Situation } from "../../guide/situation.ts";

/** Into the face. A touch shows the others where the hand is, and is too light to push the cube along. */
const DEPTH = { hover: -0.2, touch: 0.002, firm: 0.03 };
const SPEED = { nearing: 0.6, pressing: 0.15, rising: 0.3 };
/** Further above or below the cube's middle than this, the hand would slip. */
const MOST_LEAD = 0.075;
const HIGHEST = 1.9;
/** A partner's press may flicker for this long. */
const DOUBT_SECONDS = 0.3;
const CLEARANCE = 0.04;

const onFace = ({ rules }: Attempt, middle: Vec3, face: Vec3, depth: number): Vec3 =>
  addScaled(middle, face, Math.abs(dot(rules.bodies[0].kind.size, face)) / 2 + PALM_RADIUS - depth);

/** Where a hand waits before it presses. */
export const beforeFace = (attempt: Attempt, face: Vec3): Vec3 =>
  onFace(attempt, attempt.body.pose.position, face, DEPTH.hover);

/** The nearest point to `position` at which a hand cannot knock the cube. */
export function clearOfCube(situation: Situation, position: Vec3): Vec3 {
  const attempt = attemptIn(situation);
  if (attempt?.rules.type !== "lift") return position;
  const [width, , depth] = attempt.rules.bodies[0].kind.size;
  const out = flat(subtract(position, attempt.body.pose.position));
  const within = Math.hypot(width / 2 + PALM_RADIUS, depth / 2 + PALM_RADIUS) + CLEARANCE - length(out);
  return within > 0 ? addScaled(position, normalise(out), within) : position;
}

/** A hand on a face of the cube, for someone who has no tracked hands. It presses firmly only against a partner. */
export class Pressing {
  /** From -1 to 1. Up is positive. */
  rise = 0;
  #depth = DEPTH.hover;
  #aloneSeconds = DOUBT_SECONDS;
  /** Where the cube was when both began to press. Following the cube itself, two would walk off with it. */
  #origin: Vec3 | undefined;

  constructor(private readonly face: Vec3) {}

  next(hand: Vec3, situation: Situation, seconds: number): Vec3 {
    const attempt = attemptIn(situation);
    if (!attempt) return hand;
    const middle = attempt.body.pose.position;
    this.#aloneSeconds = pressesIn(situation).isPaired ? 0 : this.#aloneSeconds + seconds;
    this.#origin = this.#aloneSeconds < DOUBT_SECONDS ? (this.#origin ?? middle) : undefined;
    const speed = this.#depth < -PALM_RADIUS ? SPEED.nearing : SPEED.pressing;
    this.#depth = Math.min(this.#origin ? DEPTH.firm : DEPTH.touch, this.#depth + speed * seconds);
    const [x, , z] = onFace(attempt, this.#origin ?? middle, this.face, this.#depth);
    const wanted = Math.min(HIGHEST, hand[1] + this.rise * SPEED.rising * seconds);
    return [x, clamp(wanted, middle[1] - MOST_LEAD, middle[1] + MOST_LEAD), z];
  }
}
