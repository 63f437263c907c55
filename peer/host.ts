export const FRAME_MS = 16;

/** Time and chance, supplied by the caller so that a simulated run repeats exactly. */
export interface Host {
  /** Monotonic milliseconds from any origin. */
  now(): number;
  /** Uniform in [0, 1). */
  random(): number;
  /** 32 bytes for a key. Left out, they come from the system's secure source. */
  secret?(): Uint8Array;
  /** Milliseconds since 1970, for labels only. Left out, it is `now`. */
  date?(): number;
  /** Calls `frame` about every `FRAME_MS`, in a hidden tab too, until the returned function is called. */
  loop(frame: () => void): () => void;
}
