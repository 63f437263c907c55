import { type Body, HANDS, type Hand } from "../api.ts";
import { limits } from "../limits.ts";
import {
  angleBetween,
  capLength,
  distance,
  length,
  ORIGIN,
  type Pose,
  scale,
  subtract,
  unit,
  type Vec3,
} from "../pose.ts";

export const BODY_PARTS = ["head", ...HANDS] as const;

/** With no `track` for this long, the participant is standing still, and is not merely between frames. */
const STILL_AFTER_MS = 60;
/** No arm is this quick, in metres a second. */
const TELEPORT_SPEED = 15;
/** From standing still, a first step longer than this is a jump. */
const TELEPORT_FROM_REST = 0.05;
const THROW_WINDOW_MS = 100;
const FASTEST_THROW = 8;

/** This participant's own head and hands over the last moments. */
export class OwnMotion {
  body: Body;
  /** Counts teleports. */
  cuts = 0;
  movedAtMs = 0;
  private trail: { atMs: number; body: Body }[] = [];

  constructor(body: Body) {
    this.body = body;
  }

  track(body: Body, nowMs: number): void {
    const sinceMs = nowMs - (this.trail.at(-1)?.atMs ?? Number.NEGATIVE_INFINITY);
    const longestStep =
      sinceMs > 2 * STILL_AFTER_MS ? TELEPORT_FROM_REST : (TELEPORT_SPEED * Math.max(sinceMs, 8)) / 1000;
    let jumped = false;
    for (const part of BODY_PARTS) {
      const [before, after] = [this.body[part], body[part]];
      const step = before && after ? distance(before.position, after.position) : 0;
      const turned = before && after ? angleBetween(before.orientation, after.orientation) > 1e-4 : before !== after;
      if (step > 0 || turned) this.movedAtMs = nowMs;
      jumped ||= step > longestStep;
    }
    if (jumped) this.cuts = (this.cuts + 1) % 256;
    this.trail = jumped ? [] : this.trail.filter(({ atMs }) => atMs < nowMs && nowMs - atMs <= THROW_WINDOW_MS);
    this.trail.push({ atMs: nowMs, body });
    this.body = body;
  }

  sampleTime(nowMs: number): number {
    const trackedMs = this.trail.at(-1)?.atMs;
    return trackedMs !== undefined && nowMs - trackedMs < STILL_AFTER_MS ? trackedMs : nowMs;
  }

  /** The slower of the hand's last two velocities, so that one jolt in tracking throws nothing. */
  throwVelocity(hand: Hand, nowMs: number): Vec3 {
    const trail = this.trail.filter(({ atMs }) => nowMs - atMs <= THROW_WINDOW_MS);
    const velocity = (from: number, to: number): Vec3 => {
      const [a, b] = [trail[from], trail[to]];
      const [start, end] = [a?.body[hand], b?.body[hand]];
      if (!a || !b || !start || !end || a === b) return ORIGIN;
      return scale(subtract(end.position, start.position), 1000 / (b.atMs - a.atMs));
    };
    const middle = Math.floor(trail.length / 2);
    const [earlier, later] = [velocity(0, middle), velocity(middle, trail.length - 1)];
    return capLength(length(earlier) < length(later) ? earlier : later, FASTEST_THROW);
  }
}

function checkedPose(part: string, pose: Pose | undefined): Pose {
  const { position, orientation } = pose ?? {};
  if (
    position?.length !== 3 ||
    !position.every((each) => Number.isFinite(each) && Math.abs(each) <= limits.coordinateMetres)
  ) {
    throw new RangeError(`track: ${part}.position must be three finite numbers within ${limits.coordinateMetres} m`);
  }
  if (orientation?.length !== 4 || !orientation.every(Number.isFinite) || !(Math.hypot(...orientation) > 1e-6)) {
    throw new RangeError(`track: ${part}.orientation must be a quaternion: four finite numbers, not all zero`);
  }
  return { position: [...position], orientation: unit(orientation) };
}

/** A copy that the caller cannot change later. Throws if a pose is not one. */
export function checkedBody(body: Body): Body {
  const copy: Body = { head: checkedPose("head", body?.head) };
  for (const hand of HANDS) if (body[hand]) copy[hand] = checkedPose(hand, body[hand]);
  return copy;
}
