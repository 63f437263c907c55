import type { Group } from "../study/summary.ts";
import type { TrialResult } from "../trial-result.ts";
import { inChunks } from "./report.ts";

type Conditions = TrialResult["conditions"];

/** A word speaks for itself, and a number needs its name: "best-effort, delayMs 20". */
export const sayConditions = (conditions: Conditions, separator = ", "): string =>
  Object.entries(conditions)
    .map(([name, value]) => (value === "" ? `no ${name}` : /^[^\d-]/.test(`${value}`) ? value : `${name} ${value}`))
    .join(separator);

export const sayAllBut = (factor: string, { conditions }: Group): string =>
  sayConditions(Object.fromEntries(Object.entries(conditions).filter(([name]) => name !== factor)));

export const factorsOf = (groups: Group[]): string[] => Object.keys(groups[0]?.conditions ?? {});

/** Groups that differ only in the last factor, under the name of what they share. */
export function blocksOf(groups: Group[]): Map<string, Group[]> {
  const factor = factorsOf(groups).at(-1) ?? "";
  const blocks = new Map<string, Group[]>();
  for (const group of groups)
    blocks.set(sayAllBut(factor, group), [...(blocks.get(sayAllBut(factor, group)) ?? []), group]);
  return blocks;
}

/** Lots of up to `size` groups, which split a block only when it is larger than that. */
export function inLots(groups: Group[], size: number): Group[][] {
  const lots: Group[][] = [];
  for (const part of [...blocksOf(groups).values()].flatMap((block) => inChunks(block, size))) {
    const last = lots.at(-1);
    if (last && last.length + part.length <= size) last.push(...part);
    else lots.push(part);
  }
  return lots;
}

export const conditionNames = (trials: TrialResult[]): string[] => [
  ...new Set(trials.flatMap(({ conditions }) => Object.keys(conditions))),
];
