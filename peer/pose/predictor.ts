import { quat, vec3 } from "gl-matrix";
import { invert, length, multiply, newPose, type Pose, type Quat, subtract, UNTURNED, type Vec3 } from "../math.ts";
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

/** What was being shown, less what is now predicted, at the moment that the prediction changed. */
interface Miss {
  offset: Vec3;
  twist: Quat;
  startMs: number;
  durationMs: number;
}

const { orientation: twistLeft } = newPose();
const shown = newPose();

/** S4: one remote pose, predicted to the present, with corrections blended in. Times are on the sender's clock. */
export class Predictor {
  private extrapolator: Extrapolator | undefined;
  private miss: Miss | undefined;

  constructor(private readonly tuning: StreamTuning) {}

  get newest(): PartSample | undefined {
    return this.extrapolator?.part;
  }

  accept(part: PartSample | undefined, atMs: number, kind: PoseTraffic, nowMs: number): void {
    const { order, traffic } = this.tuning;
    const before = this.extrapolator;
    const next = part && new Extrapolator(part, atMs, before, order, traffic[kind].patience);
    const isContinued = next && before?.teleportCount === next.teleportCount && this.read(nowMs, shown);
    this.miss = isContinued ? this.missOf(next, traffic[kind].blend, nowMs) : undefined;
    this.extrapolator = next;
  }

  read(nowMs: number, out: Pose): Pose | undefined {
    const { extrapolator, miss } = this;
    if (!extrapolator) return undefined;
    extrapolator.positionAt(nowMs, out.position);
    extrapolator.orientationAt(nowMs, out.orientation);
    const elapsedMs = Math.max(0, nowMs - (miss?.startMs ?? 0));
    if (!miss || elapsedMs >= miss.durationMs) return out;
    const left = CONVERGENCES[this.tuning.convergence].left(1 - elapsedMs / miss.durationMs);
    vec3.scaleAndAdd(out.position, out.position, miss.offset, left);
    quat.multiply(out.orientation, quat.slerp(twistLeft, UNTURNED, miss.twist, left), out.orientation);
    return out;
  }

  /**
   * Error costs miss × time, and roughness (miss / time)². Their sum is least when the time goes as the cube root of
   * the miss: small corrections are quick, and large ones gentle.
   */
  private missOf(next: Extrapolator, blend: number, nowMs: number): Miss {
    const offset = subtract(shown.position, next.positionAt(nowMs));
    const wantedMs =
      CONVERGENCES[this.tuning.convergence].durationMs * Math.cbrt((length(offset) + LEAST_MISS) / TYPICAL_MISS);
    return {
      offset,
      twist: multiply(shown.orientation, invert(next.orientationAt(nowMs))),
      startMs: nowMs,
      durationMs: Math.min(wantedMs, LONGEST_CONVERGENCE_MS) * blend,
    };
  }
}

/** Another participant's head and hands. */
export class BodyPredictor {
  newest: Frame | undefined;
  fingers: Body["fingers"];
  readonly parts: Record<(typeof BODY_PARTS)[number], Predictor>;
  private cached: { atMs: number; body: Body } | undefined;

  constructor(tuning: StreamTuning) {
    this.parts = { head: new Predictor(tuning), left: new Predictor(tuning), right: new Predictor(tuning) };
  }

  /** S1: a sample older than the newest is dropped. */
  accept(frame: Frame, nowMs: number): void {
    const { atMs, parts } = frame.sample;
    if (atMs < (this.newest?.sample.atMs ?? 0)) return;
    if (parts.some((part, index) => part?.fingers !== this.newest?.sample.parts[index]?.fingers))
      this.fingers = fingersIn(parts);
    for (const [index, name] of BODY_PARTS.entries()) this.parts[name].accept(parts[index], atMs, frame.traffic, nowMs);
    this.newest = frame;
    this.cached = undefined;
  }

  at(nowMs: number): Body | undefined {
    if (this.cached?.atMs === nowMs) return this.cached.body;
    const [head, left, right] = BODY_PARTS.map((name) => this.parts[name].read(nowMs, newPose()));
    if (!head) return undefined;
    const body: Body = { head };
    if (left) body.left = left;
    if (right) body.right = right;
    if (this.fingers) body.fingers = this.fingers;
    this.cached = { atMs: nowMs, body };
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
