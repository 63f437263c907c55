import { mkdir } from "node:fs/promises";
import { markdownTable } from "markdown-table";
import { withUnit } from "../assembly/wording.ts";
import { MEASURES } from "../lab/study/measures.ts";
import { groupsOf, sayEstimate } from "../lab/study/summary.ts";
import type { StudyResult, TrialResult } from "../lab/trial-result.ts";

export interface OutputFlags {
  json?: boolean;
  report?: string;
  jobs?: number;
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
  const { studyReport } = await import("../lab/report/study-report.ts");
  const { writeReport } = await import("../lab/report/write.ts");
  console.error(`The report is ${await writeReport(studyReport(result), report)}`);
}

/** A column for each set of conditions while they are few, and otherwise a row each, with the main measures only. */
export function tableOf(trials: TrialResult[]): string {
  const groups = groupsOf(trials);
  const isWide = groups.length > 4;
  const measures = MEASURES.filter(
    ({ name, isHeadline }) => (isHeadline || !isWide) && groups.some(({ estimates }) => estimates[name]),
  );
  const heading = [Object.keys(groups[0]?.conditions ?? {}).join(", "), ...measures.map(withUnit)];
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
