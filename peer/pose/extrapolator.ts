import { quat } from "gl-matrix";
import { limits } from "../limits.ts";
import {
  clamp,
  invert,
  length,
  multiply,
  newQuat,
  newVec,
  ORIGIN,
  type Quat,
  scale,
  subtract,
  type Vec3,
} from "../math.ts";
import { orientationOf, type PartSample, positionOf, type Sample, sameVector, velocityOf } from "./sample.ts";
import type { PoseTraffic, StreamTuning } from "./traffic.ts";

/** S4: however long data stays away, a prediction goes no further than this much of its velocity, by its steadiness. */
const HORIZONS_MS = [110, 130, 200, 400];
/** And it goes on for no longer than this. */
const STOP_MS = 400;
/** An arm this fast, in metres a millisecond, is about to turn, and its horizon is halved. */
const FAST = 0.005;
/** Wrists change their minds sooner than arms do. */
const TURN_HORIZON_MS = 80;
/** An acceleration seldom lasts, so order 2 counts on this share of it. */
const TRUSTED_ACCELERATION = 0.3;
/** Samples further apart than this say nothing of a rate of change. */
const LONGEST_SPAN_MS = 120;

/** Carries one sample on. The receiver shows what it says; the sender runs it too, to know when it would be wrong. */
export class Extrapolator {
  readonly teleportCount: number;
  private readonly position: Vec3;
  private readonly velocity: Vec3;
  private readonly acceleration: Vec3 = ORIGIN;
  private readonly orientation: Quat;
  private readonly spinAxis: Vec3 = ORIGIN;
  private readonly radiansPerMs: number = 0;
  private readonly horizonMs: number;

  constructor(
    readonly part: PartSample,
    readonly atMs: number,
    before: Extrapolator | undefined,
    order: StreamTuning["order"],
    patience: number,
  ) {
    this.teleportCount = part.teleportCount;
    this.position = positionOf(part);
    this.orientation = orientationOf(part);
    this.velocity = order > 0 ? velocityOf(part) : ORIGIN;
    this.horizonMs = (patience * (HORIZONS_MS[part.steadiness] ?? 0)) / (1 + length(this.velocity) / FAST);
    const spanMs = atMs - (before?.atMs ?? atMs);
    const isMoving = order > 0 && !sameVector(part.velocity, ORIGIN);
    if (!isMoving || before?.teleportCount !== part.teleportCount || spanMs < 5 || spanMs > LONGEST_SPAN_MS) return;
    if (order > 1) this.acceleration = scale(subtract(this.velocity, before.velocity), TRUSTED_ACCELERATION / spanMs);
    const [x, y, z, w] = multiply(this.orientation, invert(before.orientation));
    const sine = length([x, y, z]);
    if (sine < 1e-6) return;
    this.spinAxis = scale([x, y, z], (w < 0 ? -1 : 1) / sine);
    this.radiansPerMs = (2 * Math.asin(Math.min(1, sine))) / spanMs;
  }

  positionAt(nowMs: number, out = newVec()): Vec3 {
    const ms = damped(nowMs - this.atMs, this.horizonMs);
    const { position, velocity, acceleration } = this;
    out[0] = position[0] + (velocity[0] + (acceleration[0] * ms) / 2) * ms;
    out[1] = position[1] + (velocity[1] + (acceleration[1] * ms) / 2) * ms;
    out[2] = position[2] + (velocity[2] + (acceleration[2] * ms) / 2) * ms;
    return out;
  }

  orientationAt(nowMs: number, out = newQuat()): Quat {
    const radians = this.radiansPerMs * damped(nowMs - this.atMs, TURN_HORIZON_MS);
    quat.multiply(out, quat.setAxisAngle(out, this.spinAxis, radians), this.orientation);
    return out;
  }
}

/** Runs with the clock at first, and slows toward the horizon. A sample that was predicted for a display may be ahead of now. */
const damped = (elapsedMs: number, horizonMs: number): number =>
  horizonMs * Math.tanh(clamp(elapsedMs, -limits.poseAgeMs, STOP_MS) / horizonMs);

export type Extrapolators = (Extrapolator | undefined)[];

export const extrapolatorsOf = (
  { parts, atMs }: Sample,
  before: Extrapolators,
  kind: PoseTraffic,
  { order, traffic }: StreamTuning,
): Extrapolators =>
  parts.map((part, index) => part && new Extrapolator(part, atMs, before[index], order, traffic[kind].patience));
