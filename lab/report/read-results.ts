import * as v from "valibot";
import { counted } from "../../assembly/wording.ts";
import { decodeText } from "../../modules/assets/text-file.ts";
import {
  RESULTS_FORMAT,
  type StudyResult,
  studyResultSchema,
  type TrialResult,
  trialResultSchema,
} from "../trial-result.ts";

const FOREIGN = "it is neither the output of `joinery trial --json` nor a recording";

function textOf(bytes: Uint8Array): string {
  try {
    return decodeText(bytes).trim();
  } catch {
    throw new Error(`${FOREIGN}, or it is damaged`);
  }
}

function parse(text: string): object {
  if (text === "") throw new Error("it is empty");
  if (!text.startsWith("{")) throw new Error(FOREIGN);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`it is damaged or cut short: ${(error as Error).message}`);
  }
}

function checked<Schema extends v.GenericSchema>(schema: Schema, json: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const fault = issue.received === "undefined" ? "is missing" : `is wrong (${issue.message})`;
  throw new Error(`it is damaged: ${v.getDotPath(issue)} ${fault}`);
}

/** What `joinery trial --json` printed. A lone trial becomes a study of one, with no title. */
export function readResults(bytes: Uint8Array): StudyResult {
  const json = parse(textOf(bytes));
  const format = "format" in json ? json.format : undefined;
  if (!("trials" in json || "completed" in json)) {
    throw new Error(
      "scene" in json ? `${FOREIGN}. If it is a study, run it with \`joinery study --json\` first` : FOREIGN,
    );
  }
  if (typeof format === "number" && format > RESULTS_FORMAT) {
    throw new Error(
      `it is from a newer Joinery (format ${format}, and this reads ${RESULTS_FORMAT}). Update joinery-xr`,
    );
  }
  if (!("trials" in json)) {
    return { format: RESULTS_FORMAT, title: "", notes: [], trials: [checked(trialResultSchema, json)] };
  }
  const study = checked(studyResultSchema, json);
  if (study.trials.length === 0) throw new Error("it holds no trials");
  return study;
}

/** A trial that is given twice counts once, since a copy would narrow the intervals and add no evidence. */
export function combine(studies: StudyResult[]): StudyResult {
  const given = studies.flatMap(({ trials }) => trials);
  const identity = (trial: TrialResult): string => JSON.stringify({ ...trial, processorMsPerSecond: undefined });
  const trials = [...new Map(given.map((trial) => [identity(trial), trial])).values()];
  const notes = [...new Set(studies.flatMap(({ notes }) => notes))];
  if (trials.length < given.length) notes.push(`Left out: ${counted(given.length - trials.length, "repeated trial")}.`);
  const titles = new Set(studies.map(({ title }) => title).filter(Boolean));
  return { format: RESULTS_FORMAT, title: [...titles].join("; "), notes, trials };
}
