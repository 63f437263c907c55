import { setTimeout as delay } from "node:timers/promises";

const INTERVAL_MS = 50;

/** Repeats `check` until it stops throwing. Benchmarks share this support, and `vi.waitFor` works only under Vitest. */
export async function poll<Found>(check: () => Found | Promise<Found>, patienceMs = 60_000): Promise<Found> {
  for (const deadlineMs = performance.now() + patienceMs; ; await delay(INTERVAL_MS)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadlineMs) throw error;
    }
  }
}
