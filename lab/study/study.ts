import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { decodeText, parseLooseJson, TextFileError } from "../../modules/assets/text-file.ts";
import { limits } from "../../peer/limits.ts";
import { builtInScenes } from "../../scenes/index.ts";
import paper from "../../studies/paper.json" with { type: "json" };
import regions from "../../studies/regions.json" with { type: "json" };
import timing from "../../studies/timing.json" with { type: "json" };
import { type Conditions, conditionsSchema, factors, integerFrom, seedSchema } from "./conditions.ts";

export const STUDY_FORMAT = 1;

const BUILT_IN = new Map<string, unknown>(Object.entries({ paper, regions, timing }));

const headingSchema = v.object({
  format: v.literal(STUDY_FORMAT, `give ${STUDY_FORMAT}`),
  title: v.optional(v.string("give text")),
  notes: v.optional(v.array(v.string("give text"), "give a list of sentences"), []),
  /** The first seed, and how many to run. */
  seed: v.optional(seedSchema, 1),
  seeds: v.optional(integerFrom(1, limits.trials), 1),
});

export interface Study {
  title: string;
  notes: string[];
  /** Every combination of the listed values, for each seed. */
  trials: Conditions[];
}

/** `key` is the setting at fault, by its name in a study file. */
export class StudyError extends Error {
  constructor(
    readonly key: string,
    readonly fault: string,
  ) {
    super(`"${key}" ${fault}`);
  }
}

function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const key = v.getDotPath(issue) ?? "the study";
  if (issue.expected === "never") {
    const known = key.includes(".")
      ? ""
      : `: choose ${[...Object.keys(headingSchema.entries), ...Object.keys(factors), "links"].join(", ")}`;
    throw new StudyError(key, `is not a setting${known}`);
  }
  throw new StudyError(
    key,
    issue.input === undefined ? "is missing" : `cannot be ${JSON.stringify(issue.input)}: ${issue.message}`,
  );
}

/** Throws a `StudyError` for the first mistake, before anything is run. */
export function readStudy(json: unknown): Study {
  if (v.is(v.object({ format: v.pipe(v.number(), v.gtValue(STUDY_FORMAT)) }), json)) {
    throw new StudyError("format", `is ${json.format}, which is newer than this Joinery: update to run it`);
  }
  const { title, notes, seed, seeds } = checked(headingSchema, json);
  let combinations: object[] = [{}];
  for (const [key, given] of Object.entries(json as object)) {
    if (key in headingSchema.entries) continue;
    const values: unknown[] = key in factors && Array.isArray(given) ? [...new Set(given)] : [given];
    if (values.length === 0) throw new StudyError(key, "is an empty list");
    const count = combinations.length * values.length * seeds;
    if (count > limits.trials) throw new StudyError(key, `makes ${count} trials, and the limit is ${limits.trials}`);
    combinations = combinations.flatMap((others) => values.map((value) => ({ ...others, [key]: value })));
  }
  const trials = combinations.flatMap((each) =>
    Array.from({ length: seeds }, (_, index) => checked(conditionsSchema, { ...each, seed: seed + index })),
  );
  for (const { links, peers, queue, budget } of trials) {
    const stray = links.find(({ from, to }) => from === to || Math.max(from, to) > peers);
    if (stray) throw new StudyError("links", `cannot join ${stray.from} to ${stray.to}: the peers are 1 to ${peers}`);
    if (queue && !budget) throw new StudyError("queue", "means nothing without a budget");
  }
  return { title: title ?? `Trials of ${[...new Set(trials.map(({ scene }) => scene))].join(", ")}`, notes, trials };
}

/** A scene's path is taken from the study file's folder, so that the two can be sent together. */
export async function loadStudy(nameOrPath: string): Promise<Study> {
  if (BUILT_IN.has(nameOrPath)) return readStudy(BUILT_IN.get(nameOrPath));
  const bytes = await readFile(nameOrPath).catch((error: NodeJS.ErrnoException) => {
    const names = [...BUILT_IN.keys()].join(", ");
    throw new Error(
      error.code === "ENOENT"
        ? `unknown study "${nameOrPath}": it is not one of ${names}, and no file has that path`
        : `cannot read the study file ${nameOrPath}: ${error.message}`,
    );
  });
  try {
    const study = readStudy(parseLooseJson(decodeText(bytes)));
    const located = (scene: string): string => (builtInScenes.has(scene) ? scene : resolve(dirname(nameOrPath), scene));
    return { ...study, trials: study.trials.map((trial) => ({ ...trial, scene: located(trial.scene) })) };
  } catch (error) {
    if (!(error instanceof StudyError || error instanceof TextFileError)) throw error;
    throw new Error(
      `${nameOrPath}${error instanceof TextFileError && error.line ? `, line ${error.line}` : ""}: ${error.message}`,
    );
  }
}
