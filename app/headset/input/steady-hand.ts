import { PALM } from "../../../assembly/actions/palm.ts";
import {
  add,
  angleBetween,
  compose,
  flat,
  IDENTITY,
  invert,
  length,
  multiply,
  ORIGIN,
  type Pose,
  relativeTo,
  slerp,
  stepToward,
  subtract,
  UNTURNED,
  type Vec3,
} from "../../../peer/math.ts";
import type { Body, Hand } from "../../../peer/types.ts";
import type { Holding } from "../../guide/situation.ts";
import { Cushion } from "../../input/cushion.ts";

/** A little over carrying pace, so that a walk in jumps reaches a partner as an even pull. */
const CATCH_UP_SPEED = 1.05;
const CATCH_UP_TURN_SPEED = 4;
/** Longer than a throw is measured over. */
const SETTLING_SECONDS = 0.15;
/** An empty hand that has been out of sight for this long is no longer shown. */
const FORGOTTEN_SECONDS = 1;

export interface Sighting {
  kind: string;
  /** In the play area. */
  palm: Pose;
  joints?: Vec3[];
}

/** The hand that the peer is given. It is the tracked one, but that with something in it, it glides over any break. */
export class SteadyHand {
  /** In the garden. */
  palm: Pose | undefined;
  joints: Vec3[] | undefined;
  /** How far the real hand has gone, along the ground, from where it had the handle of a stretcher. */
  lead: Vec3 = ORIGIN;
  #bearing: { cushion: Cushion; fromGrip: Vec3 } | undefined;
  #lastSeen: Pose | undefined;
  #kind: string | undefined;
  #lag = IDENTITY;
  #isInterrupted = false;
  #lostSeconds = 0;
  #settledSeconds = SETTLING_SECONDS;

  constructor(private readonly hand: Hand) {}

  /** The wrist's, when there are fingers. */
  get pose(): Pose | undefined {
    return this.palm && this.joints ? compose(this.palm, relativeTo(PALM[this.hand], IDENTITY)) : this.palm;
  }

  /** Whatever it lets go of now has only the speed that the person gave it. */
  get isSettled(): boolean {
    return this.#settledSeconds >= SETTLING_SECONDS;
  }

  /** The next pose will not follow on from the last. */
  interrupt(): void {
    this.#isInterrupted = true;
  }

  /** Carries on from where `body` has the hand, in a play area that is now at `floor`. */
  resume(body: Body, floor: Pose): void {
    const pose = body[this.hand];
    this.joints = body.fingers?.[this.hand];
    this.palm = pose && this.joints ? compose(pose, PALM[this.hand]) : pose;
    this.#lastSeen = this.palm && relativeTo(floor, this.palm);
    this.interrupt();
  }

  follow(seen: Sighting | undefined, floor: Pose, holding: Holding | undefined, seconds: number): void {
    const isHolding = holding !== undefined;
    if (seen && seen.kind !== this.#kind) this.interrupt();
    this.#kind = seen?.kind;
    this.#lostSeconds = seen ? 0 : this.#lostSeconds + seconds;
    this.#lastSeen = seen?.palm ?? (isHolding || this.#lostSeconds < FORGOTTEN_SECONDS ? this.#lastSeen : undefined);
    // What is held is placed from the wrist or from the palm, so a full hand keeps its fingers, or its lack of them.
    if (seen && (!isHolding || (this.joints && seen.joints))) this.joints = seen.joints;

    const real = this.#lastSeen && compose(floor, this.#lastSeen);
    if (!isHolding || !real) this.#lag = IDENTITY;
    else if (this.#isInterrupted && this.palm) this.#lag = lagBetween(real, this.palm);
    this.#isInterrupted = false;
    const angle = angleBetween(this.#lag.orientation, UNTURNED);
    const fromGrip = holding?.isBorne && real ? flat(subtract(real.position, holding.grip)) : undefined;
    this.#bearing = fromGrip && (this.#bearing ?? { cushion: new Cushion(), fromGrip });
    this.lead = fromGrip && this.#bearing ? subtract(fromGrip, this.#bearing.fromGrip) : ORIGIN;
    // A stretcher is not thrown, and a cushion never quite arrives.
    const isLagging = (!this.#bearing && length(this.#lag.position) > 0) || angle > 1e-3;
    this.#settledSeconds = isLagging ? 0 : this.#settledSeconds + seconds;
    const lag = {
      position:
        this.#bearing?.cushion.follow(this.#lag.position, ORIGIN, seconds) ??
        stepToward(this.#lag.position, ORIGIN, CATCH_UP_SPEED * seconds),
      orientation: slerp(this.#lag.orientation, UNTURNED, Math.min(1, (CATCH_UP_TURN_SPEED * seconds) / (angle || 1))),
    };
    this.#lag = lag;
    this.palm = real && {
      position: add(real.position, lag.position),
      orientation: multiply(lag.orientation, real.orientation),
    };
  }
}

const lagBetween = (real: Pose, shown: Pose): Pose => ({
  position: subtract(shown.position, real.position),
  orientation: multiply(shown.orientation, invert(real.orientation)),
});
