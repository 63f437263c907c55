import { readFile } from "node:fs/promises";
import { isRecordingFile } from "../assembly/recording/chunks.ts";
import { readRecording } from "../assembly/recording/recording.ts";
import { causeOf } from "../lab/report/file-fault.ts";
import { combine, readResults } from "../lab/report/read-results.ts";
import { recordingReport } from "../lab/report/recording-report.ts";
import type { Report } from "../lab/report/report.ts";
import { studyReport } from "../lab/report/study-report.ts";
import { writeReport } from "../lab/report/write.ts";
import type { StudyResult } from "../lab/trial-result.ts";

export async function report(files: string[], { out }: { out: string }): Promise<void> {
  console.log(`The report is at ${await writeReport(await reportOn(files), out, files)}`);
}

async function reportOn(files: string[]): Promise<Report> {
  const studies: StudyResult[] = [];
  for (const file of files) {
    try {
      const bytes = await readFile(file);
      if (!isRecordingFile(bytes)) studies.push(readResults(bytes));
      else if (files.length === 1) return recordingReport(readRecording(bytes));
      else throw new Error("it is a recording, which gets a report of its own. Give it alone");
    } catch (error) {
      throw new Error(`cannot report on ${file}: ${causeOf(error)}`, { cause: error });
    }
  }
  return studyReport(combine(studies));
}
