import { clamp, ORIGIN, type Pose, scale, type Vec3 } from "../math.ts";
import type { Body, Hand } from "../types.ts";
import { encodeFingers } from "./finger-coding.ts";
import { BODY_PARTS, type Heading, quantise, type Sample, STILL } from "./sample.ts";
import { VelocityEstimator } from "./velocity-estimator.ts";

/** With no pose for a few of its frames, a thing is standing still, and not merely between frames. */
const STILL_AFTER_FRAMES = 2.5;
const SOONEST_STILL_MS = 40;
const LATEST_STILL_MS = 250;

/** Makes samples of some poses that are given together, frame by frame. */
export class Sampler {
  protected readonly estimators: VelocityEstimator[];
  #givenMs = Number.NEGATIVE_INFINITY;
  /** When the poses were true, which may be before or after they were given. */
  #trueMs = Number.NEGATIVE_INFINITY;
  #frameMs = 16;
  #moving: Sample | undefined;
  #still: Sample["parts"] | undefined;

  constructor(private poses: (Pose | undefined)[]) {
    this.estimators = poses.map(() => new VelocityEstimator());
  }

  add(poses: (Pose | undefined)[], nowMs: number, ageMs = 0): void {
    const wasStill = this.isStill(nowMs);
    const sinceMs = nowMs - this.#givenMs;
    if (sinceMs > 2 && sinceMs < LATEST_STILL_MS) this.#frameMs += (sinceMs - this.#frameMs) / 8;
    this.#trueMs = Math.max(this.#trueMs, nowMs - ageMs, 0);
    for (const [index, estimator] of this.estimators.entries()) estimator.extend(poses[index], this.#trueMs, wasStill);
    this.poses = poses;
    this.#givenMs = nowMs;
    this.#moving = undefined;
    this.#still = undefined;
  }

  /** The same `parts` are returned for as long as nothing has changed. */
  sample(nowMs: number): Sample {
    if (this.isStill(nowMs)) {
      this.#still ??= this.#parts(() => STILL);
      return { atMs: Math.round(Math.max(nowMs, this.#trueMs)), parts: this.#still };
    }
    this.#moving ??= { atMs: Math.round(this.#trueMs), parts: this.#parts((estimator) => estimator.heading()) };
    return this.#moving;
  }

  protected isStill(nowMs: number): boolean {
    return nowMs - this.#givenMs > clamp(STILL_AFTER_FRAMES * this.#frameMs, SOONEST_STILL_MS, LATEST_STILL_MS);
  }

  protected fingersOf(_index: number): Uint8Array | undefined {
    return undefined;
  }

  #parts(headingOf: (estimator: VelocityEstimator) => Heading): Sample["parts"] {
    return this.estimators.map((estimator, index) => {
      const pose = this.poses[index];
      return pose && quantise(pose, headingOf(estimator), estimator.teleportCount, this.fingersOf(index));
    });
  }
}

/** This participant's own head and hands. */
export class BodySampler extends Sampler {
  constructor(public body: Body) {
    super(BODY_PARTS.map((name) => body[name]));
  }

  track(body: Body, nowMs: number, ageMs = 0): void {
    this.body = body;
    this.add([body.head, body.left, body.right], nowMs, ageMs);
  }

  /** In metres a second. */
  throwVelocity(hand: Hand, nowMs: number): Vec3 {
    const estimator = this.estimators[BODY_PARTS.indexOf(hand)];
    return estimator && !this.isStill(nowMs) ? scale(estimator.throwVelocity(), 1000) : ORIGIN;
  }

  protected override fingersOf(index: number): Uint8Array | undefined {
    const name = BODY_PARTS[index];
    if (name !== "left" && name !== "right") return undefined;
    const joints = this.body.fingers?.[name];
    return joints && encodeFingers(joints, name);
  }
}
