/** Returns a function to call on each arrival. It gives false once `perSecond` have come within one second. */
export function rateLimit(perSecond: number): () => boolean {
  let sinceMs = Number.NEGATIVE_INFINITY;
  let count = 0;
  return () => {
    const nowMs = performance.now();
    if (nowMs - sinceMs >= 1_000) {
      sinceMs = nowMs;
      count = 0;
    }
    return ++count <= perSecond;
  };
}
