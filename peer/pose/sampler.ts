import type { Body, Hand } from "../../assembly/api.ts";
import { clamp, ORIGIN, scale, type Vec3 } from "../math.ts";
import { encodeFingers } from "./finger-coding.ts";
import { BODY_PARTS, type Heading, quantise, type Sample, STILL } from "./sample.ts";
import { Trail } from "./velocity-estimator.ts";

/** With no `track` for a few of its frames, the participant is standing still, and not merely between frames. */
const STILL_AFTER_FRAMES = 2.5;
const SOONEST_STILL_MS = 40;
const LATEST_STILL_MS = 250;

/** This participant's own head and hands. */
export class OwnMotion {
  private readonly trails = { head: new Trail(), left: new Trail(), right: new Trail() };
  private trackedMs = Number.NEGATIVE_INFINITY;
  private frameMs = 16;
  private moving: Sample | undefined;
  private still: Sample["parts"] | undefined;

  constructor(public body: Body) {}

  track(body: Body, nowMs: number): void {
    const wasStill = this.isStill(nowMs);
    const sinceMs = nowMs - this.trackedMs;
    if (sinceMs > 2 && sinceMs < LATEST_STILL_MS) this.frameMs += (sinceMs - this.frameMs) / 8;
    for (const name of BODY_PARTS) this.trails[name].extend(body[name], nowMs, wasStill);
    this.body = body;
    this.trackedMs = nowMs;
    this.moving = undefined;
    this.still = undefined;
  }

  /** The same `parts` are returned for as long as nothing has changed. */
  sample(nowMs: number): Sample {
    if (this.isStill(nowMs)) {
      this.still ??= this.parts(() => STILL);
      return { atMs: Math.round(nowMs), parts: this.still };
    }
    this.moving ??= { atMs: Math.round(this.trackedMs), parts: this.parts((trail) => trail.heading()) };
    return this.moving;
  }

  /** In metres a second. */
  throwVelocity(hand: Hand, nowMs: number): Vec3 {
    return this.isStill(nowMs) ? ORIGIN : scale(this.trails[hand].throwVelocity(), 1000);
  }

  private isStill(nowMs: number): boolean {
    return nowMs - this.trackedMs > clamp(STILL_AFTER_FRAMES * this.frameMs, SOONEST_STILL_MS, LATEST_STILL_MS);
  }

  private parts(headingOf: (trail: Trail) => Heading): Sample["parts"] {
    return BODY_PARTS.map((name) => {
      const [pose, trail] = [this.body[name], this.trails[name]];
      const joints = name !== "head" && this.body.fingers?.[name];
      return pose && quantise(pose, headingOf(trail), trail.cuts, joints ? encodeFingers(joints, name) : undefined);
    });
  }
}
