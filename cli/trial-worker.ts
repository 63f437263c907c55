import type { Conditions } from "../lab/study/conditions.ts";
import { runTrial, type TrialHooks } from "../lab/trial.ts";
import type { TrialResult } from "../lab/trial-result.ts";
import { parseLink } from "../peer/transport/link.ts";

/** Runs a trial, with a signalling server of its own if it needs one. */
export async function runWithServer(conditions: Conditions, hooks: TrialHooks = {}): Promise<TrialResult> {
  if (conditions.transport !== "webrtc") return runTrial(conditions, hooks);
  const server = await (await import("./server.ts")).startServer();
  try {
    return await runTrial(conditions, { ...hooks, signalling: parseLink(server.url).signalling });
  } finally {
    await server.close();
  }
}

/** One trial of a study. It has a process to itself, so the processor time is its own. */
export default async function timedTrial(conditions: Conditions): Promise<TrialResult> {
  let atStart = process.cpuUsage();
  const result = await runWithServer(conditions, {
    onStart() {
      atStart = process.cpuUsage();
      return () => {};
    },
  });
  const { user, system } = process.cpuUsage(atStart);
  return { ...result, processorMsPerSecond: (user + system) / result.durationMs };
}
