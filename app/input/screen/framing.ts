import { addScaled, flat, normalise, subtract, type Vec3 } from "../../../peer/math.ts";
import { extentOf } from "../../guide/extent.ts";
import type { Step } from "../../guide/next-step.ts";
import { type FieldOfView, placeInView } from "../../guide/pointer.ts";
import { isFinished, type Situation } from "../../guide/situation.ts";
import type { Walker } from "./walker.ts";

/** Shares of the view: a target beyond the first is brought within the second. Panels cover its edges. */
const OFF_CENTRE = 0.45;
const CENTRED = 0.2;
const STEP_BACK_SPEED = 2.6;

/** Turns a screen's view to the next piece of work after each action, until the person takes the view themselves. */
export class Framing {
  #isWanted = true;
  isTurning = false;
  #wasFinished: boolean | undefined;
  /** Where to stand and what to look at, to see all that was built. */
  #finish: { spot: Vec3; middle: Vec3 } | undefined;

  constructor(private readonly walker: Walker) {}

  resume(): void {
    this.#isWanted = true;
  }

  stop(): void {
    this.#isWanted = this.isTurning = false;
    this.#finish = undefined;
  }

  update(situation: Situation, step: Step | undefined, field: FieldOfView, seconds: number): void {
    const { walker } = this;
    if (isFinished(situation) && this.#wasFinished === false && !situation.scene.challenge)
      this.#finish = viewpointOf(situation, field);
    this.#wasFinished = isFinished(situation);
    if (this.#finish && walker.facesErrands)
      walker.standBack(this.#finish.spot, this.#finish.middle, STEP_BACK_SPEED, seconds);
    const target = this.#isWanted ? step?.target : undefined;
    if (!target) return;
    const seen = placeInView(walker.eyes, field, target);
    const off = seen ? Math.max(Math.abs(seen.x), Math.abs(seen.y)) : Number.POSITIVE_INFINITY;
    this.isTurning = off > (this.isTurning ? CENTRED : OFF_CENTRE);
    if (this.isTurning) walker.face(target, seconds);
  }
}

function viewpointOf({ scene, body }: Situation, field: FieldOfView): { spot: Vec3; middle: Vec3 } {
  const { centre, radius, top } = extentOf(scene);
  const away = radius + Math.max(radius / field.across, (0.9 * top) / field.up);
  const toward = normalise(flat(subtract(addScaled(scene.start, body.head.position, 0.01), centre)));
  return { spot: addScaled(centre, toward, away), middle: [centre[0], 0.4 * top, centre[2]] };
}
