import { limits } from "../../peer/limits.ts";
import { length, ORIGIN, type Pose, subtract, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";

// Dynamics use only arithmetic and square roots, which every JavaScript engine rounds alike. Given the same hands,
// every peer then reaches the very same state.

export const GRAVITY = 9.81;

export interface Motion extends Pose {
  /** A second's worth, in metres and in radians. */
  velocity: Vec3;
  spin: Vec3;
}

export interface ActingHand {
  peer: string;
  hand: Hand;
  position: Vec3;
  velocity: Vec3;
  /** The grip that it holds, if any. */
  grip: number | undefined;
}

/** Never changed once made, so keeping one costs nothing. It is numbers all the way down, in a shape that never varies. */
export interface State {
  /** In the order of the challenge's bodies. */
  bodies: Motion[];
  /** How long hands have acted on it. Of two states that have drifted far apart, the more worked is kept. */
  workedMs: number;
  /** From the first touch until the end. */
  elapsedMs: number;
  /** 0 until the end, then 1 for success and -1 for failure. */
  verdict: number;
}

/** How a challenge's bodies move under the hands, and how it is scored. */
export interface Dynamics<Its extends State = State> {
  stepMs: number;
  start: Its;
  step(state: Its, hands: ActingHand[]): Its;
  /** Whether an empty hand here could soon matter, and so has to be sent. */
  minds(state: Its, position: Vec3): boolean;
  /** The force on each hand that acts. */
  forces(state: Its, hands: ActingHand[]): { peer: string; hand: Hand; newtons: number }[];
  score(state: Its): { aloftMs: number; offPathMetres: number; dropped: string[] };
  /** Whether hands could have brought it to this state, and could go on from there. */
  isPossible(state: Its): boolean;
}

/** Sines differ in their last digit from engine to engine, so what a scene computes with them is rounded. */
export const agreed = ({ position, orientation }: Pose): Pose =>
  ({
    position: position.map((value) => Math.round(value * 1e9) / 1e9),
    orientation: orientation.map((value) => Math.round(value * 1e9) / 1e9),
  }) as Pose;

export const atRest = (pose: Pose): Motion => ({ ...agreed(pose), velocity: ORIGIN, spin: ORIGIN });

/** The clocks and verdict of the step after `state`. */
export function tick(state: State, stepMs: number, isWorked: boolean, hasSucceeded: boolean, limitMs: number) {
  const workedMs = Math.min(limits.roomMs, state.workedMs + (isWorked ? stepMs : 0));
  if (state.verdict !== 0) return { workedMs, elapsedMs: state.elapsedMs, verdict: state.verdict };
  const elapsedMs = state.elapsedMs + (workedMs > 0 ? stepMs : 0);
  return { workedMs, elapsedMs, verdict: hasSucceeded ? 1 : elapsedMs >= limitMs ? -1 : 0 };
}

export const isCount = (value: number, most: number): boolean => Number.isInteger(value) && value >= 0 && value <= most;

/** In metres. From further above where it began, a body would take too long to come down. */
const HIGHEST = 30;
/** In metres. Further outside the course, nobody would find it. */
const FURTHEST = 1_000;
/** In metres or radians a second. Every step holds a body to less. */
const FASTEST = 50;

/** The part of `isPossible` that all dynamics share. `courseMetres` is how far the task itself takes a body. */
export function isWithinBounds(state: State, start: State, longestMs: number, courseMetres: number): boolean {
  const isNear = ({ position, velocity, spin }: Motion, index: number): boolean => {
    const [x, y, z] = subtract(position, start.bodies[index]?.position ?? ORIGIN);
    const isInside = position[1] > -1 && y < HIGHEST + courseMetres && length([x, 0, z]) < FURTHEST + courseMetres;
    return isInside && length(velocity) < FASTEST && length(spin) < FASTEST;
  };
  return (
    [-1, 0, 1].includes(state.verdict) &&
    isCount(state.workedMs, limits.roomMs) &&
    isCount(state.elapsedMs, longestMs) &&
    state.bodies.every(isNear)
  );
}

export function flatten(tree: unknown): number[] {
  return typeof tree === "number"
    ? [tree]
    : Object.keys(tree as object)
        .sort()
        .flatMap((key) => flatten((tree as Record<string, unknown>)[key]));
}

/** The inverse of `flatten`. Undefined unless the numbers are sane, and as many as `shape` has. */
export function inflate<Its extends State>(shape: Its, numbers: number[]): Its | undefined {
  if (numbers.length !== flatten(shape).length || !numbers.every((value) => Math.abs(value) < 1e12)) return undefined;
  let next = 0;
  const fill = (tree: unknown): unknown => {
    if (typeof tree === "number") return numbers[next++];
    const copy = (Array.isArray(tree) ? [...tree] : { ...(tree as object) }) as Record<string, unknown>;
    for (const key of Object.keys(copy).sort()) copy[key] = fill(copy[key]);
    return copy;
  };
  const state = fill(shape) as Its;
  const isUnit = ({ orientation }: Pose): boolean =>
    Math.abs(orientation.reduce((sum, part) => sum + part * part, -1)) < 0.01;
  return state.bodies.every(isUnit) ? state : undefined;
}
