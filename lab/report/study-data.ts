import { MEASURES } from "../study/measures.ts";
import { conditionNames, type Group } from "../study/summary.ts";
import { TRAFFIC_KINDS, type TrialResult } from "../trial-result.ts";
import type { Cell, DataTable } from "./report.ts";

const TRAFFIC_COLUMNS = TRAFFIC_KINDS.flatMap((kind) => [`${kind}_messages`, `${kind}_bytes`]);
const trafficCells = (traffic: TrialResult["traffic"]): Cell[] =>
  TRAFFIC_KINDS.flatMap((kind) => [traffic[kind].messages, traffic[kind].bytes]);

export function studyData(trials: TrialResult[], groups: Group[]): DataTable[] {
  const names = conditionNames(trials);
  const shared = names.filter((name) => name !== "seed");
  const conditionsOf = (trial: TrialResult | undefined, wanted: string[]): Cell[] =>
    wanted.map((name) => trial?.conditions[name] ?? null);
  return [
    {
      name: "trials",
      row: "trial",
      columns: ["trial", ...names, ...MEASURES.map(({ name }) => name), "duration_s", "events", ...TRAFFIC_COLUMNS],
      rows: trials.map((trial, index) => [
        index + 1,
        ...conditionsOf(trial, names),
        ...MEASURES.map(({ of }) => of(trial) ?? null),
        trial.durationMs / 1000,
        trial.events,
        ...trafficCells(trial.traffic),
      ]),
    },
    {
      name: "summary",
      row: "condition and measure",
      columns: [...shared, "measure", "unit", "n", "mean", "ci_low", "ci_high"],
      rows: groups.flatMap(({ trials: [first], estimates }) =>
        MEASURES.flatMap(({ name, unit }) => {
          const estimate = estimates[name];
          if (!estimate) return [];
          const { count, mean, margin } = estimate;
          const interval = margin === null ? [null, null] : [mean - margin, mean + margin];
          return [[...conditionsOf(first, shared), name, unit, count, mean, ...interval]];
        }),
      ),
    },
    {
      name: "timeline",
      row: "interval of a trial",
      columns: ["trial", ...names, "time_s", "done", "pose_age_ms", "drift_cm", ...TRAFFIC_COLUMNS],
      rows: trials.flatMap((trial, index) =>
        trial.timeline.map(({ atMs, done, poseAgeMs, driftMetres, traffic }) => [
          index + 1,
          ...conditionsOf(trial, names),
          atMs / 1000,
          done,
          poseAgeMs,
          100 * driftMetres,
          ...trafficCells(traffic),
        ]),
      ),
    },
  ];
}
