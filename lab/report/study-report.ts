import { counted, withUnit } from "../../assembly/wording.ts";
import { MEASURES, type Measure } from "../study/measures.ts";
import { conditionNames, type Group, groupsOf, sayEstimate } from "../study/summary.ts";
import type { StudyResult, TrialResult } from "../trial-result.ts";
import { inLots, sayConditions, sayLevel } from "./conditions.ts";
import { plotMeasure } from "./estimate-plots.ts";
import { MOST_COLUMNS, type Report, type Section, type Table } from "./report.ts";
import { studyData } from "./study-data.ts";
import { timelineSections } from "./study-timelines.ts";

const MOST_VIOLATIONS = 20;

export function studyReport({ title, notes, trials }: StudyResult): Report {
  const groups = groupsOf(trials);
  const measures = MEASURES.filter(({ name }) => groups.some(({ estimates }) => estimates[name]));
  const figures = measures
    .toSorted((a, b) => Number(b.isHeadline ?? false) - Number(a.isHeadline ?? false))
    .flatMap((measure) => plotMeasure(measure, groups));
  const under = groups.length > 1 ? ` under ${groups.length} conditions` : "";
  return {
    title: title.trim() || `${trials.length > 1 ? "Trials" : "A trial"} of ${levelsOf(trials, "scene")}`,
    source: `${counted(trials.length, "trial")} with bots${under}.`,
    sections: [
      ...(notes.length > 0 ? [{ heading: "Notes", points: notes }] : []),
      { heading: "Conditions", facts: conditionNames(trials).map((name) => [name, levelsOf(trials, name)]) },
      results(groups, measures),
      ...violations(groups),
      ...(figures.length > 0 ? [{ heading: "By condition", figures }] : []),
      ...timelineSections(groups),
    ],
    data: studyData(trials, groups),
  };
}

const levelsOf = (trials: TrialResult[], name: string): string =>
  [...new Set(trials.map(({ conditions }) => sayLevel(name, conditions[name] ?? "not set")))].join(
    name === "links" ? " / " : ", ",
  );

function cell({ estimates, trials }: Group, { name }: Measure): string {
  const estimate = estimates[name];
  if (!estimate) return "–";
  return sayEstimate(estimate) + (estimate.count < trials.length ? ` (n = ${estimate.count})` : "");
}

const byColumn = (groups: Group[], measures: Measure[]): Table[] =>
  inLots(groups, MOST_COLUMNS).map((shown, index, all) => ({
    caption: all.length > 1 ? `Results, part ${index + 1} of ${all.length}` : "Results",
    columns: ["Measure", ...shown.map(({ conditions }) => sayConditions(conditions, "\n") || "Value")],
    rows: [
      ["Trials", ...shown.map(({ trials }) => String(trials.length))],
      ...measures.map((measure) => [withUnit(measure), ...shown.map((group) => cell(group, measure))]),
    ],
  }));

const byRow = (groups: Group[], measures: Measure[]): Table => ({
  caption: "Results",
  columns: ["Condition", "Trials", ...measures.map(withUnit)],
  rows: groups.map((group) => [
    sayConditions(group.conditions),
    String(group.trials.length),
    ...measures.map((measure) => cell(group, measure)),
  ]),
});

function results(groups: Group[], measures: Measure[]): Section {
  const isShort = groups.length > 2 * MOST_COLUMNS;
  const headlines = measures.filter(({ isHeadline }) => isHeadline);
  const tables = isShort ? [byRow(groups, headlines.length > 1 ? headlines : measures)] : byColumn(groups, measures);
  const cells = tables.flatMap(({ rows }) => rows.flat());
  const reading = [
    groups.some(({ trials }) => trials.length > 1)
      ? "Each figure is a mean over seeds, ± its 95% confidence interval by Student's t where the seeds differ."
      : "One seed gives no confidence interval: run several to tell an effect from chance.",
    cells.some((text) => text.includes("(n = ")) && "Where only some trials gave a figure, n counts them.",
    cells.includes("–") && "A dash means that there was nothing to measure.",
    isShort && "The main measures are here, and summary.csv has them all.",
    "Joinery's docs/lab.md defines each measure.",
  ];
  return { heading: "Results", paragraphs: [reading.filter(Boolean).join(" ")], tables };
}

function violations(groups: Group[]): Section[] {
  const points = groups.flatMap(({ conditions, trials }) =>
    trials.flatMap(({ violations: [first], conditions: { seed = "" } }) =>
      first ? [`${sayConditions({ ...conditions, seed })}: ${first}`] : [],
    ),
  );
  if (points.length === 0) return [];
  const lead = `In ${counted(points.length, "trial")}, a peer showed something that it never should have, such as:`;
  return [{ heading: "Broken invariants", paragraphs: [lead], points: points.slice(0, MOST_VIOLATIONS) }];
}
