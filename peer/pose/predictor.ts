import { quat, vec3 } from "gl-matrix";
import { length, newPose, type Pose, UNTURNED } from "../math.ts";
import type { Body } from "../types.ts";
import { Extrapolator } from "./extrapolator.ts";
import { decodeFingers } from "./finger-coding.ts";
import type { Frame } from "./frame-coding.ts";
import { BODY_PARTS, type PartSample } from "./sample.ts";
import type { PoseTraffic, StreamTuning } from "./traffic.ts";

/** How long a miss of `TYPICAL_MISS` takes to go, and the share of it that is left at each point on the way. */
const CONVERGENCES = {
  snap: { durationMs: 0, left: (share: number) => share },
  linear: { durationMs: 28, left: (share: number) => share },
  cubic: { durationMs: 66, left: (share: number) => share * share * share },
};
const TYPICAL_MISS = 0.005;
const LEAST_MISS = 0.001;
const LONGEST_CONVERGENCE_MS = 250;

const { orientation: twistLeft } = newPose();
const [shown, predicted] = [newPose(), newPose()];

/** S4: one remote pose, predicted to the present, with corrections blended in. Times are on the sender's clock. */
export class Predictor {
  private readonly extrapolator = new Extrapolator();
  /** What was being shown, less what is now predicted, at the moment that the prediction changed. */
  private readonly miss = newPose();
  #missedMs = Number.NaN;
  private blendMs = Number.NaN;

  constructor(private readonly tuning: StreamTuning) {}

  get newest(): PartSample | undefined {
    return this.extrapolator.part;
  }

  accept(part: PartSample | undefined, atMs: number, kind: PoseTraffic, nowMs: number): void {
    const { order, traffic } = this.tuning;
    const isContinued = part && this.newest?.teleportCount === part.teleportCount && this.read(nowMs, shown);
    this.extrapolator.set(part, atMs, order, traffic[kind].patience);
    this.#missedMs = nowMs;
    this.blendMs = isContinued ? this.#measureMiss(nowMs) * traffic[kind].blend : 0;
  }

  read(nowMs: number, out: Pose): Pose | undefined {
    const { extrapolator, miss, blendMs } = this;
    if (!extrapolator.part) return undefined;
    extrapolator.positionAt(nowMs, out.position);
    extrapolator.orientationAt(nowMs, out.orientation);
    const elapsedMs = Math.max(0, nowMs - this.#missedMs);
    if (elapsedMs >= blendMs) return out;
    const left = CONVERGENCES[this.tuning.convergence].left(1 - elapsedMs / blendMs);
    vec3.scaleAndAdd(out.position, out.position, miss.position, left);
    // A miss is a small turn, for which a straight line does as well as a slerp.
    quat.normalize(twistLeft, quat.lerp(twistLeft, UNTURNED, miss.orientation, left));
    quat.multiply(out.orientation, twistLeft, out.orientation);
    return out;
  }

  /**
   * Returns how long to take over it. Error costs miss × time, and roughness (miss / time)². Their sum is least when
   * the time goes as the cube root of the miss: small corrections are quick, and large ones gentle.
   */
  #measureMiss(nowMs: number): number {
    const { position: offset, orientation: twist } = this.miss;
    vec3.subtract(offset, shown.position, this.extrapolator.positionAt(nowMs, predicted.position));
    quat.conjugate(twist, this.extrapolator.orientationAt(nowMs, predicted.orientation));
    quat.multiply(twist, shown.orientation, twist);
    if (twist[3] < 0) quat.scale(twist, twist, -1);
    const wantedMs =
      CONVERGENCES[this.tuning.convergence].durationMs * Math.cbrt((length(offset) + LEAST_MISS) / TYPICAL_MISS);
    return Math.min(wantedMs, LONGEST_CONVERGENCE_MS);
  }
}

/** Another participant's head and hands. */
export class BodyPredictor {
  newest: Frame | undefined;
  fingers: Body["fingers"];
  readonly parts: Record<(typeof BODY_PARTS)[number], Predictor>;
  #cached: { atMs: number; body: Body } | undefined;

  constructor(tuning: StreamTuning) {
    this.parts = { head: new Predictor(tuning), left: new Predictor(tuning), right: new Predictor(tuning) };
  }

  /** S1: a sample older than the newest is dropped. */
  accept(frame: Frame, nowMs: number): void {
    const { atMs, parts } = frame.sample;
    if (atMs < (this.newest?.sample.atMs ?? 0)) return;
    const { head, left, right } = this.parts;
    if (parts[1]?.fingers !== left.newest?.fingers || parts[2]?.fingers !== right.newest?.fingers)
      this.fingers = fingersIn(parts);
    head.accept(parts[0], atMs, frame.traffic, nowMs);
    left.accept(parts[1], atMs, frame.traffic, nowMs);
    right.accept(parts[2], atMs, frame.traffic, nowMs);
    this.newest = frame;
    this.#cached = undefined;
  }

  at(nowMs: number): Body | undefined {
    if (this.#cached?.atMs === nowMs) return this.#cached.body;
    const head = this.parts.head.read(nowMs, newPose());
    const left = this.parts.left.read(nowMs, newPose());
    const right = this.parts.right.read(nowMs, newPose());
    if (!head) return undefined;
    const body: Body = { head };
    if (left) body.left = left;
    if (right) body.right = right;
    if (this.fingers) body.fingers = this.fingers;
    this.#cached = { atMs: nowMs, body };
    return body;
  }
}

function fingersIn(parts: (PartSample | undefined)[]): Body["fingers"] {
  let fingers: Body["fingers"];
  for (const [index, name] of BODY_PARTS.entries()) {
    const bytes = parts[index]?.fingers;
    if (bytes && name !== "head") fingers = { ...fingers, [name]: decodeFingers(bytes, name) };
  }
  return fingers;
}
