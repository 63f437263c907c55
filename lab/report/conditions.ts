import type { TrialResult } from "../trial-result.ts";

/** A word speaks for itself, and a number needs its name: "best-effort, delayMs 20". */
export const sayConditions = (conditions: TrialResult["conditions"]): string =>
  Object.entries(conditions)
    .map(([name, value]) => (value === "" ? `no ${name}` : /^\D/.test(String(value)) ? value : `${name} ${value}`))
    .join(", ");

export const conditionNames = (trials: TrialResult[]): string[] => [
  ...new Set(trials.flatMap(({ conditions }) => Object.keys(conditions))),
];
