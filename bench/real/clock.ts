import { setTimeout } from "node:timers/promises";

/** The system's monotonic clock, which every process on the machine shares, in any network namespace. */
export const sharedNowMs = (): number => Number(process.hrtime.bigint()) / 1e6;

/** Calls `run` at each of `timesMs` after `startMs`, with the time that it really is. A late call is not made up for. */
export async function atEach(startMs: number, timesMs: number[], run: (atMs: number) => void): Promise<void> {
  for (const [index, dueMs] of timesMs.entries()) {
    const waitMs = startMs + dueMs - sharedNowMs();
    if (waitMs > 0) await setTimeout(waitMs);
    const atMs = sharedNowMs() - startMs;
    if (atMs < (timesMs[index + 1] ?? Number.POSITIVE_INFINITY)) run(atMs);
  }
}
