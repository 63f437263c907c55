import { availableParallelism } from "node:os";
import { SingleBar } from "cli-progress";
import Tinypool from "tinypool";
import type { Conditions } from "../lab/study/conditions.ts";
import type { TrialResult } from "../lab/trial-result.ts";

/** Runs the trials side by side in other processes, with a progress bar. */
export async function runInPool(trials: Conditions[], wantedJobs?: number): Promise<TrialResult[]> {
  // Trials on real time would slow each other, and that would be measured as the network's doing.
  const jobs = wantedJobs ?? (trials.some(({ transport }) => transport === "webrtc") ? 1 : availableParallelism());
  // The build puts this file in dist/node/chunks, and the worker in dist/node.
  const filename = new URL("../trial-worker.js", import.meta.url).href;
  const pool = new Tinypool({
    filename,
    runtime: "child_process",
    minThreads: 1,
    maxThreads: Math.min(jobs, trials.length),
  });
  const bar = new SingleBar({
    format: "{bar} {value} of {total} trials, {duration_formatted}",
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    barCompleteChar: "█",
    barIncompleteChar: "░",
  });
  const run = async (trial: Conditions): Promise<TrialResult> => {
    const result = await pool.run(trial);
    bar.increment();
    return result;
  };
  bar.start(trials.length, 0);
  try {
    return await Promise.all(trials.map(run));
  } finally {
    bar.stop();
    await pool.destroy();
  }
}
