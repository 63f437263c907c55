import { loadScene } from "../lab/scene-file.ts";
import { loadStudy, type Study } from "../lab/study/study.ts";
import { RESULTS_FORMAT, type StudyResult } from "../lab/trial-result.ts";
import { checkReportFolder, type OutputFlags, reportIfAsked, tableOf } from "./trial-output.ts";
import { runInPool } from "./trial-pool.ts";

export async function study(nameOrPath: string, flags: OutputFlags): Promise<void> {
  await runStudy(await loadStudy(nameOrPath), flags);
}

/** Runs the trials, and prints what they come to. */
export async function runStudy({ title, notes, trials }: Study, flags: OutputFlags): Promise<StudyResult> {
  for (const scene of new Set(trials.map((trial) => trial.scene))) await loadScene(scene);
  await checkReportFolder(flags);
  const result: StudyResult = { format: RESULTS_FORMAT, title, notes, trials: await runInPool(trials, flags.jobs) };
  console.log(flags.json ? JSON.stringify(result) : tableOf(result.trials));
  await reportIfAsked(result, flags);
  return result;
}
