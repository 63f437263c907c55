import { mean, quantile } from "simple-statistics";
import { angleBetween, distance, length, scale, subtract, type Vec3 } from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { type BodyPart, type Motion, type Posture, postureAt } from "./motion.ts";

/** A hand is frozen in a frame if the real one moves at least this fast, and the shown one at a hundredth of this. */
const MOVING_METRES_PER_MS = 0.1 / 1000;

/** One motion as a receiver drew it, frame by frame. */
export interface Drawn {
  motion: Motion;
  shown: Posture[];
}

export interface Showing extends Drawn {
  /** What the sender put on the wire meanwhile. */
  sent: { packets: number; bytes: number; overMs: number };
}

export interface Spread {
  mean: number;
  p95: number;
}

export interface Accuracy {
  positionCm: Spread;
  angleDegrees: Spread;
}

/** How truly motion was shown, and at what cost. */
export interface Fidelity {
  hands: Accuracy;
  head: Accuracy;
  /** The shown hands' RMS acceleration over the real hands', as a mean of the motions'. Null if none moves. */
  roughness: number | null;
  /** Of the frames in which a hand moves, the share in which it is shown still. */
  frozenShare: number;
  packetsPerSecond: number;
  bytesPerSecond: number;
}

export const spreadOf = (values: number[]): Spread => ({ mean: mean(values), p95: quantile(values, 0.95) });

const sumOf = <Item>(items: Item[], valueIn: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueIn(item), 0);

export function accuracyOf(drawn: Drawn[], parts: readonly BodyPart[]): Accuracy {
  const pairs = drawn.flatMap(({ motion, shown }) =>
    shown.flatMap((posture) => {
      const real = postureAt(motion, posture.atMs);
      return parts.map((part) => [posture[part], real[part]] as const);
    }),
  );
  return {
    positionCm: spreadOf(pairs.map(([a, b]) => 100 * distance(a.position, b.position))),
    angleDegrees: spreadOf(pairs.map(([a, b]) => (180 / Math.PI) * angleBetween(a.orientation, b.orientation))),
  };
}

export function fidelityOf(showings: Showing[]): Fidelity {
  const runs = showings.map(({ motion, shown }) => ({
    shown,
    real: shown.map(({ atMs }) => postureAt(motion, atMs)),
  }));
  // Pooling the accelerations would let the most violent motion speak for all.
  const ratios = runs.map(({ shown, real }) => Math.sqrt(shakeOf(shown) / shakeOf(real))).filter(Number.isFinite);
  const shownSpeeds = runs.flatMap(({ shown, real }) => {
    const realSpeeds = speedsOf(real);
    return speedsOf(shown).filter((_, index) => (realSpeeds[index] ?? 0) >= MOVING_METRES_PER_MS);
  });
  const seconds = sumOf(showings, ({ sent }) => sent.overMs) / 1000;
  return {
    hands: accuracyOf(showings, HANDS),
    head: accuracyOf(showings, ["head"]),
    roughness: ratios.length > 0 ? mean(ratios) : null,
    frozenShare: shownSpeeds.filter((speed) => speed < MOVING_METRES_PER_MS / 100).length / (shownSpeeds.length || 1),
    packetsPerSecond: sumOf(showings, ({ sent }) => sent.packets) / seconds,
    bytesPerSecond: sumOf(showings, ({ sent }) => sent.bytes) / seconds,
  };
}

interface Point {
  atMs: number;
  value: Vec3;
}

/** Real frames come unevenly, so each difference is divided by its own interval. */
const ratesOf = (points: Point[]): Point[] =>
  points.slice(1).map((after, index) => {
    const before = points[index] ?? after;
    const value = scale(subtract(after.value, before.value), 1 / (after.atMs - before.atMs));
    return { atMs: (before.atMs + after.atMs) / 2, value };
  });

const velocitiesOf = (postures: Posture[]): Point[][] =>
  HANDS.map((hand) => ratesOf(postures.map((posture) => ({ atMs: posture.atMs, value: posture[hand].position }))));

const speedsOf = (postures: Posture[]): number[] =>
  velocitiesOf(postures).flatMap((points) => points.map(({ value }) => length(value)));

/** The hands' squared accelerations, summed. What is only rounding error counts as none. */
function shakeOf(postures: Posture[]): number {
  const sum = sumOf(velocitiesOf(postures).flatMap(ratesOf), ({ value }) => length(value) ** 2);
  return sum < 1e-24 ? 0 : sum;
}
