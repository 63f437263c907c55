import { readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { decodeText, parseLooseJson, TextFileError } from "../../modules/assets/text-file.ts";
import { limits } from "../../peer/limits.ts";
import { suggestion } from "../../peer/suggestion.ts";
import gazebo from "../../studies/gazebo-with-people.json" with { type: "json" };
import { causeOf } from "../file-fault.ts";
import { isBuiltIn } from "../scene-file.ts";
import { conditionsSchema, integerFrom } from "../study/conditions.ts";

const EXPERIMENT_FORMAT = 1;
const BUILT_IN = new Map<string, unknown>([["paper", gazebo]]);

const textUpTo = (most: number) =>
  v.pipe(
    v.string("give text"),
    v.normalize(),
    v.trim(),
    v.nonEmpty("give some text"),
    v.maxLength(most, `the limit is ${most} characters`),
  );
const name = textUpTo(limits.idLength);
const listOf = <Item extends v.GenericSchema>(item: Item, least: number) =>
  v.pipe(
    v.array(item, "give a list in [ ]"),
    v.minLength(least, `give at least ${least}`),
    v.maxLength(limits.experimentItems, `the limit is ${limits.experimentItems}`),
  );
const areDistinct = (names: string[]): boolean => new Set(names).size === names.length;

const questionSchema = v.pipe(
  v.strictObject({
    id: name,
    text: textUpTo(limits.instructionLength),
    scale: v.optional(
      v.pipe(
        v.strictTuple([integerFrom(-100, 100), integerFrom(-100, 100)], "give the least and the most, as [1, 7]"),
        v.check(
          ([least, most]) => most > least && most - least < limits.scalePoints,
          `give from 2 to ${limits.scalePoints} points, as [1, 7]`,
        ),
      ),
    ),
    ends: v.optional(v.strictTuple([name, name], "give words for the least and the most")),
    choices: v.optional(v.pipe(listOf(name, 2), v.check(areDistinct, "two are the same"))),
  }),
  v.check(({ scale, choices }) => !(scale && choices), 'give "scale" or "choices", not both'),
  v.check(({ scale, ends }) => Boolean(scale || !ends), '"ends" needs a "scale"'),
);

const conditionSchema = v.strictObject({
  name,
  ...v.omit(conditionsSchema, ["scene", "peers", "transport", "seed"]).entries,
  mode: v.optional(v.picklist(["practice", "test"], "choose practice or test")),
});

export const experimentSchema = v.strictObject({
  format: v.literal(EXPERIMENT_FORMAT, `give ${EXPERIMENT_FORMAT}`),
  title: textUpTo(limits.instructionLength),
  consent: textUpTo(limits.consentLength),
  participants: integerFrom(1, limits.participants),
  groupSize: v.optional(integerFrom(1, limits.groupMembers), 2),
  confederates: v.optional(integerFrom(0, limits.groupMembers - 1), 0),
  scenes: v.pipe(
    listOf(v.pipe(v.string("give a scene's name or path"), v.nonEmpty("give a scene's name or path")), 1),
    v.check(areDistinct, "two are the same"),
  ),
  conditions: v.pipe(
    listOf(conditionSchema, 1),
    v.check((list) => areDistinct(list.map((each) => each.name)), "two have one name"),
  ),
  questions: v.optional(
    v.pipe(
      listOf(questionSchema, 0),
      v.check((list) => areDistinct(list.map(({ id }) => id)), "two have one id"),
    ),
    [],
  ),
});

export type Experiment = v.InferOutput<typeof experimentSchema>;

const KEYS: Record<string, string[]> = {
  "": Object.keys(experimentSchema.entries),
  conditions: Object.keys(conditionSchema.entries),
  questions: Object.keys(questionSchema.entries),
};

function explain(issue: v.GenericIssue): string {
  const path = v.getDotPath(issue) ?? "";
  const keys = path.split(".");
  if (!path) return "an experiment is one object in { }";
  if (issue.expected === "never" && issue.type === "strict_object") {
    const known = KEYS[keys.slice(0, -2).join(".")];
    return `"${path}" is not a setting. ${known ? suggestion(keys.at(-1) ?? "", known) : ""}`.trim();
  }
  return issue.input === undefined ? `"${path}" is missing` : `"${path}" is not valid: ${issue.message}`;
}

function faultsIn({ participants, groupSize, confederates, scenes, conditions }: Experiment): string[] {
  const members = groupSize + confederates;
  return [
    participants % groupSize !== 0 && `${participants} participants do not make whole groups of ${groupSize}`,
    members > limits.groupMembers &&
      `a group has ${members} with its confederates, and the limit is ${limits.groupMembers}`,
    scenes.length * conditions.length > limits.experimentItems &&
      `each scene under each condition makes over ${limits.experimentItems} runs`,
    ...conditions.flatMap(({ name: its, links, queue, budget }) => [
      links.some(({ from, to }) => from === to || Math.max(from, to) > members) &&
        `a link of "${its}" does not join two of members 1 to ${members}`,
      queue !== undefined && !budget && `the queue of "${its}" means nothing without a budget`,
    ]),
  ].filter((fault) => typeof fault === "string");
}

/** Throws an error with a line for each mistake. A scene's path is taken from the file's folder. */
export async function loadExperiment(nameOrPath: string): Promise<{ experiment: Experiment; sceneFiles: string[] }> {
  const refuse = (faults: string[]): never => {
    throw new Error(faults.map((fault) => `${nameOrPath}: ${fault}`).join("\n"));
  };
  const json = BUILT_IN.get(nameOrPath) ?? (await readJson(nameOrPath));
  if (v.is(v.object({ format: v.pipe(v.number(), v.gtValue(EXPERIMENT_FORMAT)) }), json))
    refuse([`format ${json.format} is newer than this Joinery: update to run it`]);
  const parsed = v.safeParse(experimentSchema, json);
  if (!parsed.success) return refuse(parsed.issues.map(explain));
  const experiment = parsed.output;
  if (faultsIn(experiment).length > 0) refuse(faultsIn(experiment));
  return {
    experiment,
    sceneFiles: experiment.scenes.map((scene) => (isBuiltIn(scene) ? scene : resolve(dirname(nameOrPath), scene))),
  };
}

async function readJson(path: string): Promise<unknown> {
  try {
    if ((await stat(path)).size > limits.sceneBytes)
      throw new Error(`it is over the limit of ${limits.sceneBytes / 2 ** 20} MB`);
    return parseLooseJson(decodeText(await readFile(path)));
  } catch (cause) {
    const line = cause instanceof TextFileError && cause.line ? `:${cause.line}` : "";
    throw new Error(`${path}${line}: ${causeOf(cause)}`, { cause });
  }
}
