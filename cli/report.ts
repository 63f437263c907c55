import { readFile, stat } from "node:fs/promises";
import { isRecordingFile } from "../assembly/recording/chunks.ts";
import { type Recording, readRecording } from "../assembly/recording/recording.ts";
import { causeOf } from "../lab/file-fault.ts";
import { peopleReport } from "../lab/report/people-report.ts";
import { combine, readResults } from "../lab/report/read-results.ts";
import { recordingReport } from "../lab/report/recording-report.ts";
import type { Report } from "../lab/report/report.ts";
import { studyReport } from "../lab/report/study-report.ts";
import { type Run, runsInFolder, runsInRecordings } from "../lab/report/views.ts";
import { writeReport } from "../lab/report/write.ts";
import type { StudyResult } from "../lab/trial-result.ts";

export async function report(files: string[], { out }: { out: string }): Promise<void> {
  console.log(`The report is at ${await writeReport(await reportOn(files), out, files)}`);
}

async function reportOn(files: string[]): Promise<Report> {
  const [studies, recordings, runs, notes]: [StudyResult[], Recording[], Run[], string[]] = [[], [], [], []];
  let folders = 0;
  for (const file of new Set(files)) {
    try {
      const bytes = (await stat(file)).isDirectory() ? undefined : await readFile(file);
      const isResults = bytes && !isRecordingFile(bytes);
      if (isResults ? recordings.length + folders > 0 : studies.length > 0)
        throw new Error("trials of bots get a report of their own, apart from recordings and experiments");
      if (isResults) studies.push(readResults(bytes));
      else if (bytes) recordings.push(readRecording(bytes));
      else {
        runs.push(...runsInFolder(file, notes));
        folders++;
      }
    } catch (error) {
      throw new Error(`cannot report on ${file}: ${causeOf(error)}`, { cause: error });
    }
  }
  const [only, ...others] = recordings;
  if (studies.length > 0) return studyReport(combine(studies));
  if (only && others.length + folders === 0) return recordingReport(only);
  return peopleReport([...runs, ...runsInRecordings(recordings)], notes);
}
