import { vec3 } from "gl-matrix";
import {
  add,
  addScaled,
  capLength,
  distance,
  length,
  newVec,
  ORIGIN,
  type Pose,
  scale,
  subtract,
  type Vec3,
} from "../math.ts";
import { type Heading, STILL, TELEPORT_COUNTS } from "./sample.ts";

// Speeds here are in metres a millisecond.

const KEPT_MS = 130;
const THROW_MS = 100;
const SHORTEST_FRAME_MS = 2;
/** No arm is this quick, or leaves its course by this much in a frame. A head or hand that does has teleported. */
const TELEPORT_SPEED = 0.015;
const TELEPORT_SWERVE = 0.04;
const TELEPORT_ACCELERATION = 100e-6;
/**
 * A velocity is a weighted sum of those over the spans that end this long ago. The recent ones say where it is going.
 * The older ones count against it, which follows a change of speed with less noise than an acceleration would.
 */
const SPANS = [
  { agoMs: 14, weight: 0.9 },
  { agoMs: 28, weight: 0.25 },
  { agoMs: 56, weight: -0.07 },
  { agoMs: 112, weight: -0.08 },
];
/** Each of these shares that a velocity is within, of the oldest span's, adds one to its steadiness. */
const STEADY_WITHIN = [0.8, 0.35, 0.1];
/** Below this is a tracker's noise. */
const NOISE_SPEED = 0.00001;
/** So is staying this close to one spot for the whole history. */
const NOISE_RADIUS = 0.0012;
const FASTEST_THROW = 0.008;

const scratch = { slope: newVec(), velocity: newVec() };

interface Point {
  atMs: number;
  position: Vec3;
}

const velocityBetween = (from: Point | undefined, to: Point | undefined): Vec3 =>
  from && to && from !== to ? scale(subtract(to.position, from.position), 1 / (to.atMs - from.atMs)) : ORIGIN;

/** Where one of this participant's own head and hands has just been. */
export class VelocityEstimator {
  teleportCount = 0;
  #points: Point[] = [];
  #frameBeganMs = Number.NEGATIVE_INFINITY;

  /** `wasStill` says that tracking had paused, so that the last point is where it has been since. */
  extend(pose: Pose | undefined, nowMs: number, wasStill: boolean): void {
    const jumped = pose !== undefined && this.#isJump(pose.position, nowMs, wasStill);
    if (jumped) this.teleportCount = (this.teleportCount + 1) % TELEPORT_COUNTS;
    if (jumped || wasStill || !pose) this.#points = [];
    // Calls in quick succession are one frame, and the last word on it stands.
    if (nowMs - this.#frameBeganMs < SHORTEST_FRAME_MS) this.#points.pop();
    else this.#frameBeganMs = nowMs;
    while (this.#points.length > 2 && nowMs - (this.#points[0]?.atMs ?? nowMs) > KEPT_MS) this.#points.shift();
    if (pose) this.#points.push({ atMs: nowMs, position: pose.position });
  }

  heading(): Heading {
    const last = this.#points.at(-1);
    if (!last || this.#points.length < 3 || this.#isOnlyTrembling()) return STILL;
    const { slope, velocity } = scratch;
    vec3.zero(slope);
    vec3.zero(velocity);
    let later = last;
    for (const { agoMs, weight } of SPANS) {
      const earlier = this.#pointAt(last.atMs - agoMs) ?? later;
      const spanMs = later.atMs - earlier.atMs;
      if (spanMs > 2) vec3.scale(slope, vec3.subtract(slope, later.position, earlier.position), 1 / spanMs);
      // What has just stopped dead is at rest, and not about to go back the way it came.
      if (later === last && length(slope) === 0) return STILL;
      vec3.scaleAndAdd(velocity, velocity, slope, weight);
      later = earlier;
    }
    const speed = length(velocity);
    if (speed < NOISE_SPEED) return STILL;
    const change = distance(velocity, slope) / speed;
    return {
      velocity: scale(capLength(velocity, TELEPORT_SPEED), 1 - (NOISE_SPEED / speed) ** 2),
      steadiness: STEADY_WITHIN.filter((most) => change < most).length,
    };
  }

  /** The slower of its last two velocities, so that one jolt in tracking throws nothing. */
  throwVelocity(): Vec3 {
    const last = this.#points.at(-1);
    const points = this.#points.filter(({ atMs }) => last && last.atMs - atMs <= THROW_MS);
    const middle = points[Math.floor(points.length / 2)];
    const [earlier, later] = [velocityBetween(points[0], middle), velocityBetween(middle, last)];
    return capLength(length(earlier) < length(later) ? earlier : later, FASTEST_THROW);
  }

  #isOnlyTrembling(): boolean {
    const [first, last] = [this.#points[0], this.#points.at(-1)];
    if (!first || !last || distance(first.position, last.position) > 2 * NOISE_RADIUS) return false;
    const centre = scale(
      this.#points.reduce((sum, { position }) => add(sum, position), ORIGIN),
      1 / this.#points.length,
    );
    return this.#points.every(({ position }) => distance(position, centre) < NOISE_RADIUS);
  }

  /** Where it was then, or the oldest point if that is further back than the history goes. */
  #pointAt(atMs: number): Point | undefined {
    const index = this.#points.findIndex((point) => point.atMs >= atMs);
    const [before, after] = [this.#points[index - 1], this.#points[index]];
    return before
      ? { atMs, position: addScaled(before.position, velocityBetween(before, after), atMs - before.atMs) }
      : after;
  }

  #isJump(position: Vec3, nowMs: number, wasStill: boolean): boolean {
    const [before, last] = [this.#points.at(-2), this.#points.at(-1)];
    if (!last) return false;
    const step = distance(position, last.position);
    if (wasStill) return step > TELEPORT_SWERVE;
    const sinceMs = nowMs - last.atMs;
    if (step > TELEPORT_SPEED * Math.max(sinceMs, 4)) return true;
    const swerve = distance(position, addScaled(last.position, velocityBetween(before, last), sinceMs));
    return before !== undefined && Math.min(step, swerve) > TELEPORT_SWERVE + TELEPORT_ACCELERATION * sinceMs ** 2;
  }
}
