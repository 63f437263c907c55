import { readFile } from "node:fs/promises";
import { causeOf } from "../lab/report/file-fault.ts";
import { combine, readResults } from "../lab/report/read-results.ts";
import { studyReport } from "../lab/report/study-report.ts";
import { saveReport } from "../lab/report/write.ts";

async function read(file: string) {
  try {
    return readResults(await readFile(file));
  } catch (error) {
    throw new Error(`cannot report on ${file}: ${causeOf(error)}`, { cause: error });
  }
}

export async function report(files: string[], { out }: { out: string }): Promise<void> {
  const studies = [];
  for (const file of files) studies.push(await read(file));
  console.log(`The report is at ${await saveReport(studyReport(combine(studies)), out, files)}`);
}
