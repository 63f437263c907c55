import { minutesAndSeconds } from "../assembly/duration.ts";
import { readStudy, STUDY_FORMAT, type Study, StudyError } from "../lab/study/study.ts";
import { RESULTS_FORMAT, type TrialResult } from "../lab/trial-result.ts";
import { recordToFile } from "./record-file.ts";
import { runStudy } from "./study.ts";
import { flagOf, settingsOf } from "./trial-flags.ts";
import { checkReportFolder, type OutputFlags, reportIfAsked, tableOf } from "./trial-output.ts";
import { runWithServer } from "./trial-worker.ts";

const isSound = ({ completed, converged, violations }: TrialResult): boolean =>
  completed && converged && violations.length === 0;

function studyOf(scene: string, flags: Record<string, unknown>): Study {
  try {
    return readStudy({ format: STUDY_FORMAT, scene, ...settingsOf(flags) });
  } catch (error) {
    throw error instanceof StudyError ? new Error(`${flagOf(error.key)} ${error.fault}`) : error;
  }
}

type TrialFlags = OutputFlags & { record?: string } & Record<string, unknown>;

export async function trial(scene: string, { record, ...flags }: TrialFlags): Promise<void> {
  const study = studyOf(scene, flags);
  const [conditions, ...others] = study.trials;
  if (!conditions || others.length > 0) {
    if (record !== undefined) throw new Error(`--record takes one trial, and these flags make ${study.trials.length}`);
    if (!(await runStudy(study, flags)).trials.every(isSound)) process.exitCode = 1;
    return;
  }
  await checkReportFolder(flags);
  const result = await runWithServer(conditions, {
    onStart: ([first]) => (first && record !== undefined ? recordToFile(first, record) : () => {}),
    onProgress: ({ done, total, nowMs }) =>
      total > 0 && console.error(`${minutesAndSeconds(nowMs)}  ${done} of ${total} places built`),
  });
  if (flags.json) console.log(JSON.stringify(result, null, 2));
  else {
    const time = `${minutesAndSeconds(result.durationMs)} of ${conditions.transport === "webrtc" ? "real" : "simulated"} time`;
    console.log(`${tableOf([result])}\n`);
    console.log(result.completed ? `Finished in ${time}.` : `Not finished after ${time}.`);
    console.log(result.converged ? "All peers agree." : "The peers disagree.");
    for (const violation of result.violations) console.log(`Violation: ${violation}`);
  }
  await reportIfAsked({ format: RESULTS_FORMAT, title: study.title, notes: [], trials: [result] }, flags);
  if (!isSound(result)) process.exitCode = 1;
}
