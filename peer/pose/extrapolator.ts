import { quat, vec3 } from "gl-matrix";
import { limits } from "../limits.ts";
import { angleBetween, clamp, distance, length, newQuat, newVec, ORIGIN, type Quat, type Vec3 } from "../math.ts";
import {
  BODY_PARTS,
  orientationOf,
  type PartSample,
  positionOf,
  type Sample,
  sameVector,
  velocityOf,
} from "./sample.ts";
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

const scratch = { velocity: newVec(), turn: newQuat(), a: newVec(), b: newVec(), p: newQuat(), q: newQuat() };

/**
 * Carries the latest sample on. The receiver shows what it says; the sender runs it too, to know when it would be
 * wrong. It is changed in place, since there is a new sample for each link in almost every frame.
 */
export class Extrapolator {
  /** Undefined while there is nothing to show. */
  part: PartSample | undefined;
  #atMs = Number.NaN;
  private readonly position = newVec();
  private readonly velocity = newVec();
  private readonly acceleration = newVec();
  readonly #orientation = newQuat();
  readonly #spinAxis = newVec();
  #radiansPerMs = Number.NaN;
  #horizonMs = Number.NaN;

  /** Rates of change come from the sample before, unless this one `isAlone`. */
  set(
    part: PartSample | undefined,
    atMs: number,
    order: StreamTuning["order"],
    patience: number,
    isAlone = false,
  ): this {
    const { velocity, turn } = scratch;
    const spanMs = atMs - this.#atMs;
    const isContinued = !isAlone && this.part?.teleportCount === part?.teleportCount;
    this.part = part;
    this.#atMs = atMs;
    if (!part) return this;
    vec3.copy(velocity, this.velocity);
    quat.conjugate(turn, this.#orientation);
    positionOf(part, this.position);
    orientationOf(part, this.#orientation);
    if (order > 0) velocityOf(part, this.velocity);
    else vec3.zero(this.velocity);
    vec3.zero(this.acceleration);
    this.#radiansPerMs = 0;
    this.#horizonMs = (patience * (HORIZONS_MS[part.steadiness] ?? 0)) / (1 + length(this.velocity) / FAST);
    const isMoving = order > 0 && !sameVector(part.velocity, ORIGIN);
    if (!isMoving || !isContinued || spanMs < 5 || spanMs > LONGEST_SPAN_MS) return this;
    if (order > 1)
      vec3.scale(this.acceleration, vec3.subtract(velocity, this.velocity, velocity), TRUSTED_ACCELERATION / spanMs);
    quat.multiply(turn, this.#orientation, turn);
    const sine = length(vec3.set(this.#spinAxis, turn[0], turn[1], turn[2]) as Vec3);
    if (sine < 1e-6) return this;
    vec3.scale(this.#spinAxis, this.#spinAxis, (turn[3] < 0 ? -1 : 1) / sine);
    this.#radiansPerMs = (2 * Math.asin(Math.min(1, sine))) / spanMs;
    return this;
  }

  /** Whether the two will be shown more than `metres` apart, or are so turned now that the ends of a `lever` would be. */
  differsFrom(other: Extrapolator, metres: number, lever: number, nowMs: number, shownMs: number): boolean {
    const { a, b, p, q } = scratch;
    if (distance(this.positionAt(shownMs, a), other.positionAt(shownMs, b)) > metres) return true;
    return angleBetween(this.orientationAt(nowMs, p), other.orientationAt(nowMs, q)) * lever > metres;
  }

  positionAt(nowMs: number, out: Vec3): Vec3 {
    const ms = damped(nowMs - this.#atMs, this.#horizonMs);
    const { position, velocity, acceleration } = this;
    out[0] = position[0] + (velocity[0] + (acceleration[0] * ms) / 2) * ms;
    out[1] = position[1] + (velocity[1] + (acceleration[1] * ms) / 2) * ms;
    out[2] = position[2] + (velocity[2] + (acceleration[2] * ms) / 2) * ms;
    return out;
  }

  orientationAt(nowMs: number, out: Quat): Quat {
    if (this.#radiansPerMs === 0) return quat.copy(out, this.#orientation) as Quat;
    const radians = this.#radiansPerMs * damped(nowMs - this.#atMs, TURN_HORIZON_MS);
    quat.multiply(out, quat.setAxisAngle(out, this.#spinAxis, radians), this.#orientation);
    return out;
  }
}

/** Runs with the clock at first, and slows toward the horizon. A sample that was predicted for a display may be ahead of now. */
const damped = (elapsedMs: number, horizonMs: number): number =>
  horizonMs * Math.tanh(clamp(elapsedMs, -limits.poseAgeMs, STOP_MS) / horizonMs);

/** One for each of a body's parts. */
export class BodyExtrapolator {
  readonly parts = BODY_PARTS.map(() => new Extrapolator());

  set({ parts, atMs }: Sample, { order, traffic }: StreamTuning, kind: PoseTraffic, isAlone = false): void {
    for (let at = 0; at < this.parts.length; at++)
      this.parts[at]?.set(parts[at], atMs, order, traffic[kind].patience, isAlone);
  }
}
