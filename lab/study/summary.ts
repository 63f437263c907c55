import jStat from "jstat";
import { mean, sampleStandardDeviation } from "simple-statistics";
import type { TrialResult } from "../trial-result.ts";
import { MEASURES } from "./measures.ts";

/** A mean over seeds, with its 95% confidence interval by Student's t. One seed gives none. */
export interface Estimate {
  count: number;
  mean: number;
  margin: number | null;
}

export function estimateOf(values: number[]): Estimate {
  const count = values.length;
  const margin =
    count > 1 ? (jStat.studentt.inv(0.975, count - 1) * sampleStandardDeviation(values)) / Math.sqrt(count) : null;
  return { count, mean: mean(values), margin };
}

/** Trials that differ only in their seed. */
export interface Group<Trial = TrialResult> {
  /** Only those that differ from group to group. */
  conditions: TrialResult["conditions"];
  trials: Trial[];
  /** By a measure's name. */
  estimates: Record<string, Estimate>;
}

export const conditionNames = (trials: TrialResult[]): string[] => [
  ...new Set(trials.flatMap(({ conditions }) => Object.keys(conditions))),
];

export function groupsOf(trials: TrialResult[]): Group[] {
  const varied = conditionNames(trials).filter(
    (name) => name !== "seed" && new Set(trials.map(({ conditions }) => conditions[name])).size > 1,
  );
  const groups = new Map<string, Group>();
  for (const trial of trials) {
    const conditions = Object.fromEntries(varied.map((name) => [name, trial.conditions[name] ?? ""]));
    const group = groups.get(JSON.stringify(conditions)) ?? { conditions, trials: [], estimates: {} };
    groups.set(JSON.stringify(conditions), group);
    group.trials.push(trial);
  }
  for (const group of groups.values()) {
    for (const { name, of } of MEASURES) {
      const values = group.trials.map(of).filter((value) => typeof value === "number");
      if (values.length > 0) group.estimates[name] = estimateOf(values);
    }
  }
  return [...groups.values()];
}

const threeFigures = (value: number): string =>
  String(
    Math.abs(value) >= 100
      ? Math.round(value)
      : Number(value.toFixed(3 - Math.max(1, Math.ceil(Math.log10(Math.abs(value) || 1))))),
  );

export const sayEstimate = ({ mean, margin }: Estimate): string =>
  threeFigures(mean) + (margin && threeFigures(margin) !== "0" ? ` ± ${threeFigures(margin)}` : "");
