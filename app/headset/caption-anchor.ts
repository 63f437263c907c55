import {
  aboutAxis,
  addScaled,
  angleBetween,
  clamp,
  distance,
  dot,
  FORWARD,
  headingAlong,
  IDENTITY,
  multiply,
  normalise,
  type Pose,
  type Quat,
  rotate,
  slerp,
  stepToward,
  subtract,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { headingOf } from "../input/stance.ts";

const DEGREE = Math.PI / 180;
const METRES = 1.15;
const IN_VIEW = Math.cos(40 * DEGREE);
/** From the work, or else from the gaze, to the caption's foot; and from the gaze to work that changes its side. */
const PITCH = {
  underWork: -24 * DEGREE,
  overWork: 13 * DEGREE,
  underGaze: -24 * DEGREE,
  sinking: -5 * DEGREE,
  rising: 8 * DEGREE,
};
/** It keeps still until it is this far from where it should be. */
const SLACK = { byWork: 10 * DEGREE, byGaze: 32 * DEGREE, metres: 0.35 };
/** Further out than this, a headset's lenses blur it. */
const FROM_GAZE = { wanted: 30 * DEGREE, most: 38 * DEGREE };
const GLIDE_SECONDS = 0.25;

const facing = (heading: number, pitch: number): Quat => multiply(yaw(heading), aboutAxis([1, 0, 0], pitch));
const pitchOf = ([, y]: Vec3): number => Math.asin(clamp(y, -1, 1));

/** Where the caption stands in the play area: by the work that is being looked at, and still while it is being read. */
export class CaptionAnchor {
  #eyes: Pose | undefined;
  #isGliding = false;
  #isOver = false;

  /** Of its foot. */
  get pose(): Pose {
    const { position, orientation } = this.#eyes ?? IDENTITY;
    return { position: addScaled(position, rotate(FORWARD, orientation), METRES), orientation };
  }

  reset(): void {
    this.#eyes = undefined;
  }

  update(head: Pose, target: Vec3 | undefined, seconds: number): void {
    const gaze = rotate(FORWARD, head.orientation);
    const toWork = target && normalise(subtract(target, head.position));
    const isByWork = toWork !== undefined && dot(toWork, gaze) > IN_VIEW;
    // Under work that is below the gaze, it would be out of sight, or be drawn back up across the work.
    const isOver = isByWork && pitchOf(toWork) - pitchOf(gaze) < (this.#isOver ? PITCH.rising : PITCH.sinking);
    this.#isOver = isOver;
    const ideal = isByWork
      ? facing(headingAlong(toWork), pitchOf(toWork) + (isOver ? PITCH.overWork : PITCH.underWork))
      : facing(headingOf(head.orientation), pitchOf(gaze) + PITCH.underGaze);
    const ahead = facing(headingOf(head.orientation), pitchOf(gaze));
    const wanted = slerp(ahead, ideal, Math.min(1, FROM_GAZE.wanted / angleBetween(ahead, ideal)));
    const { position, orientation } = this.#eyes ?? { position: head.position, orientation: wanted };
    const slack = this.#isGliding ? 2 * DEGREE : isByWork ? SLACK.byWork : SLACK.byGaze;
    this.#isGliding = angleBetween(orientation, wanted) > slack || angleBetween(orientation, ahead) > FROM_GAZE.most;
    const share = this.#isGliding ? 1 - Math.exp(-seconds / GLIDE_SECONDS) : 0;
    const away = distance(position, head.position);
    this.#eyes = {
      position: stepToward(position, head.position, Math.max(share * away, away - SLACK.metres)),
      orientation: slerp(orientation, wanted, share),
    };
  }
}
