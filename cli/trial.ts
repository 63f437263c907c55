import { runTrial } from "../lab/trial.ts";
import type { NetworkName } from "../peer/network/networks.ts";

export interface TrialFlags {
  peers: number;
  network: NetworkName;
  seed: number;
  json?: boolean;
}

export async function trial(scene: string, { peers, network, seed, json }: TrialFlags): Promise<void> {
  let reported = -1;
  const result = await runTrial({
    scene,
    peers,
    network,
    seed,
    onProgress({ done, total, nowMs }) {
      if (done !== reported) console.error(`${minutesAndSeconds(nowMs)}  ${done} of ${total} places built`);
      reported = done;
    },
  });

  if (json) {
    console.log(JSON.stringify(result, null, 2));
  } else {
    const time = `${minutesAndSeconds(result.durationMs)} of simulated time`;
    console.log(result.completed ? `Finished in ${time}.` : `Not finished after ${time}.`);
    console.log(result.converged ? "All peers agree." : "The peers disagree.");
    for (const violation of result.violations) console.log(`Violation: ${violation}`);
  }
  if (!result.completed || !result.converged || result.violations.length > 0) process.exitCode = 1;
}

function minutesAndSeconds(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
