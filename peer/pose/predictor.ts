import type { Body } from "../../assembly/api.ts";
import {
  addScaled,
  invert,
  length,
  multiply,
  type Pose,
  type Quat,
  slerp,
  subtract,
  UNTURNED,
  type Vec3,
} from "../math.ts";
import { type Course, type Courses, coursesOf } from "./extrapolator.ts";
import { decodeFingers } from "./finger-coding.ts";
import type { Frame } from "./frame-coding.ts";
import { BODY_PARTS } from "./sample.ts";
import type { StreamTuning } from "./traffic.ts";

/** How long a miss of `TYPICAL_MISS` takes to go, and the share of it that is left at each point on the way. */
const CONVERGENCES = {
  snap: { durationMs: 0, left: (share: number) => share },
  linear: { durationMs: 28, left: (share: number) => share },
  cubic: { durationMs: 66, left: (share: number) => share * share * share },
};
const TYPICAL_MISS = 0.005;
const LEAST_MISS = 0.001;
const LONGEST_CONVERGENCE_MS = 250;

/** What was being shown, less what is now predicted, at the moment that the prediction changed. */
interface Miss {
  offset: Vec3;
  twist: Quat;
  startMs: number;
  durationMs: number;
}

/** S4: another participant's head and hands, predicted to the present. Times are on the sender's clock. */
export class RemoteBody {
  newest: Frame | undefined;
  private courses: Courses = [];
  private misses: (Miss | undefined)[] = [];
  private fingers: Body["fingers"];
  private shown: { atMs: number; body: Body } | undefined;

  constructor(private readonly tuning: StreamTuning) {}

  /** S1: a sample older than the newest is dropped. */
  accept(frame: Frame, nowMs: number): void {
    if (frame.sample.atMs < (this.newest?.sample.atMs ?? 0)) return;
    const courses = coursesOf(frame.sample, this.courses, frame.traffic, this.tuning);
    this.misses = courses.map((course, index) => {
      const before = this.courses[index];
      if (!course || before?.cuts !== course.cuts) return undefined;
      return this.missOf(
        this.poseOn(before, this.misses[index], nowMs),
        course,
        this.tuning.traffic[frame.traffic].blend,
        nowMs,
      );
    });
    this.readFingers(courses);
    this.courses = courses;
    this.newest = frame;
    this.shown = undefined;
  }

  at(nowMs: number): Body | undefined {
    if (this.shown?.atMs === nowMs) return this.shown.body;
    const [head, left, right] = this.courses.map(
      (course, index) => course && this.poseOn(course, this.misses[index], nowMs),
    );
    if (!head) return undefined;
    const body: Body = { head };
    if (left) body.left = left;
    if (right) body.right = right;
    if (this.fingers) body.fingers = this.fingers;
    this.shown = { atMs: nowMs, body };
    return body;
  }

  private readFingers(courses: Courses): void {
    if (courses.every((course, index) => course?.part.fingers === this.courses[index]?.part.fingers)) return;
    this.fingers = undefined;
    BODY_PARTS.forEach((name, index) => {
      const bytes = courses[index]?.part.fingers;
      if (bytes && name !== "head") this.fingers = { ...this.fingers, [name]: decodeFingers(bytes, name) };
    });
  }

  /**
   * Error costs miss × time, and roughness (miss / time)². Their sum is least when the time goes as the cube root of
   * the miss: small corrections are quick, and large ones gentle.
   */
  private missOf(shown: Pose, course: Course, blend: number, nowMs: number): Miss {
    const offset = subtract(shown.position, course.positionAt(nowMs));
    const wantedMs =
      CONVERGENCES[this.tuning.convergence].durationMs * Math.cbrt((length(offset) + LEAST_MISS) / TYPICAL_MISS);
    return {
      offset,
      twist: multiply(shown.orientation, invert(course.orientationAt(nowMs))),
      startMs: nowMs,
      durationMs: Math.min(wantedMs, LONGEST_CONVERGENCE_MS) * blend,
    };
  }

  private poseOn(course: Course, miss: Miss | undefined, nowMs: number): Pose {
    const pose = { position: course.positionAt(nowMs), orientation: course.orientationAt(nowMs) };
    const elapsedMs = Math.max(0, nowMs - (miss?.startMs ?? 0));
    if (!miss || elapsedMs >= miss.durationMs) return pose;
    const left = CONVERGENCES[this.tuning.convergence].left(1 - elapsedMs / miss.durationMs);
    return {
      position: addScaled(pose.position, miss.offset, left),
      orientation: multiply(slerp(UNTURNED, miss.twist, left), pose.orientation),
    };
  }
}
