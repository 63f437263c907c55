import type { Body } from "../api.ts";
import {
  addScaled,
  invert,
  multiply,
  ORIGIN,
  type Pose,
  type Quat,
  scale,
  slerp,
  subtract,
  UNTURNED,
  type Vec3,
} from "../pose.ts";
import type { Sample } from "./datagram.ts";
import { BODY_PARTS } from "./own-motion.ts";

/** S4: prediction runs no further than this past the newest sample. */
const HORIZON_MS = 160;
const BLEND_MS = 25;

interface Course {
  from: Pose;
  /** In metres a millisecond. */
  velocity: Vec3;
  /** What was shown less what is now predicted, at the moment that the prediction changed. */
  miss: Vec3;
  twist: Quat;
}

/** Another participant's head and hands, predicted to the present. Times are on the sender's clock. */
export class RemoteBody {
  newest: Sample | undefined;
  private courses: Partial<Record<keyof Body, Course>> = {};
  private correctedMs = 0;
  private shown: { atMs: number; body: Body } | undefined;

  /** S1: a sample older than the newest is dropped. */
  accept(sample: Sample, nowMs: number): void {
    const previous = this.newest;
    if (previous && sample.atMs < previous.atMs) return;
    const continues = previous?.cuts === sample.cuts;
    const wasShown = continues ? this.at(nowMs) : undefined;
    const before = this.courses;
    this.newest = sample;
    this.correctedMs = nowMs;
    this.shown = undefined;
    this.courses = {};
    for (const part of BODY_PARTS) {
      const [from, last, shown] = [sample.body[part], before[part], wasShown?.[part]];
      if (!from) continue;
      const course: Course = { from, velocity: ORIGIN, miss: ORIGIN, twist: UNTURNED };
      this.courses[part] = course;
      if (!previous || !last || !shown) continue;
      const spanMs = sample.atMs - previous.atMs;
      course.velocity = spanMs < 8 ? last.velocity : scale(subtract(from.position, last.from.position), 1 / spanMs);
      course.miss = subtract(shown.position, this.follow(course, nowMs).position);
      course.twist = multiply(shown.orientation, invert(from.orientation));
    }
  }

  at(nowMs: number): Body | undefined {
    if (this.shown?.atMs === nowMs) return this.shown.body;
    const { head, left, right } = this.courses;
    if (!head) return undefined;
    const body: Body = { head: this.follow(head, nowMs) };
    if (left) body.left = this.follow(left, nowMs);
    if (right) body.right = this.follow(right, nowMs);
    this.shown = { atMs: nowMs, body };
    return body;
  }

  private follow({ from, velocity, miss, twist }: Course, nowMs: number): Pose {
    const aheadMs = Math.max(0, Math.min(HORIZON_MS, nowMs - (this.newest?.atMs ?? nowMs)));
    const left = Math.exp(-Math.max(0, nowMs - this.correctedMs) / BLEND_MS);
    return {
      position: addScaled(addScaled(from.position, velocity, aheadMs), miss, left),
      orientation: multiply(slerp(UNTURNED, twist, left), from.orientation),
    };
  }
}
