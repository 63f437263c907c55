import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { SingleBar } from "cli-progress";
import { markdownTable } from "markdown-table";
import Tinypool from "tinypool";
import { loadScene } from "../lab/scene-file.ts";
import { loadStudy, type Study } from "../lab/study/study.ts";
import { groupsOf, MEASURES, sayEstimate } from "../lab/study/summary.ts";
import { RESULTS_FORMAT, type StudyResult, type TrialResult } from "../lab/trial-result.ts";

export interface OutputFlags {
  json?: boolean;
  report?: string;
  jobs?: number;
}

export async function study(nameOrPath: string, flags: OutputFlags): Promise<void> {
  await runStudy(await loadStudy(nameOrPath), flags);
}

/** Runs the trials side by side, and prints what they come to. */
export async function runStudy({ title, notes, trials }: Study, flags: OutputFlags): Promise<StudyResult> {
  for (const scene of new Set(trials.map((trial) => trial.scene))) await loadScene(scene);
  await checkReportFolder(flags);
  // Trials on real time would slow each other, and that would be measured as the network's doing.
  const jobs = flags.jobs ?? (trials.some(({ transport }) => transport === "webrtc") ? 1 : availableParallelism());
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
  bar.start(trials.length, 0);
  let result: StudyResult;
  try {
    const counted = (trial: TrialResult): TrialResult => {
      bar.increment();
      return trial;
    };
    result = {
      format: RESULTS_FORMAT,
      title,
      notes,
      trials: await Promise.all(trials.map((trial) => pool.run(trial).then(counted))),
    };
  } finally {
    bar.stop();
    await pool.destroy();
  }
  console.log(flags.json ? JSON.stringify(result) : tableOf(result.trials));
  await reportIfAsked(result, flags);
  return result;
}

/** Before the trials, so that a slip in the flag does not cost their results. */
export async function checkReportFolder({ report }: OutputFlags): Promise<void> {
  if (report === undefined) return;
  await mkdir(report, { recursive: true }).catch((error: Error) => {
    throw new Error(`cannot write the report to ${report}: ${error.message}`);
  });
}

export async function reportIfAsked(result: StudyResult, { report }: OutputFlags): Promise<void> {
  if (report === undefined) return;
  const { writeReport } = await import("../lab/report/write.ts");
  console.error(`The report is ${await writeReport(result, report)}`);
}

/** A column for each set of conditions while they are few, and otherwise a row each, with the main measures only. */
export function tableOf(trials: TrialResult[]): string {
  const groups = groupsOf(trials);
  const isWide = groups.length > 4;
  const measures = MEASURES.filter(
    ({ name, isHeadline }) => (isHeadline || !isWide) && groups.some(({ estimates }) => estimates[name]),
  );
  const heading = [
    Object.keys(groups[0]?.conditions ?? {}).join(", "),
    ...measures.map(({ label, unit }) => (unit ? `${label} (${unit})` : label)),
  ];
  const rows = groups.map(({ conditions, estimates }) => [
    Object.values(conditions).join(", "),
    ...measures.map(({ name }) => (estimates[name] ? sayEstimate(estimates[name]) : "–")),
  ]);
  const table = [heading, ...rows];
  const seeds = groups.some((group) => group.trials.length > 1)
    ? "\n\nMeans over the seeds, with 95% confidence intervals."
    : "";
  return markdownTable(isWide ? table : heading.map((_, column) => table.map((row) => row[column]))) + seeds;
}
