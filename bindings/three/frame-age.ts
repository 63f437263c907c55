/** A pose that claims to be further than this from the present is stamped by another clock. */
const LONGEST_MS = 100;

/**
 * How long ago a frame's poses were true, for `track`. A headset predicts them for its display, and the callback that
 * reads them may run some milliseconds late. `frameMs` stands in where there is no such prediction.
 */
export function frameAgeMs(frame: XRFrame | null | undefined, frameMs = performance.now()): number {
  const ageMs = performance.now() - (frame?.predictedDisplayTime ?? frameMs);
  return Math.abs(ageMs) < LONGEST_MS ? ageMs : 0;
}
