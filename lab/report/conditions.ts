import type { Group } from "../study/summary.ts";
import type { TrialResult } from "../trial-result.ts";
import { inChunks } from "./report.ts";

/** `links` is a list in JSON, which reads better without its brackets and quotes. */
export const sayLevel = (name: string, value: string | number): string =>
  name === "links"
    ? `${value}`
        .replaceAll("},{", "; ")
        .replaceAll('":', " ")
        .replaceAll(',"', ", ")
        .replace(/[[\]{}"]/g, "")
    : `${value}`;

/** A word speaks for itself, and a number needs its name: "best-effort, delayMs 20". */
export const sayConditions = (conditions: TrialResult["conditions"], separator = ", "): string =>
  Object.entries(conditions)
    .map(([name, value]) => {
      if (value === "") return `${name} not set`;
      return typeof value === "number" ? `${name} ${value}` : sayLevel(name, value);
    })
    .join(separator);

export const sayOnly = (factors: string[], { conditions }: Group<unknown>): string =>
  sayConditions(Object.fromEntries(Object.entries(conditions).filter(([name]) => factors.includes(name))));

/** Those that agree in these factors, under the name of what they share. */
export function splitBy<Trial>(factors: string[], groups: Group<Trial>[]): Map<string, Group<Trial>[]> {
  const parts = new Map<string, Group<Trial>[]>();
  for (const group of groups) {
    const name = sayOnly(factors, group);
    parts.set(name, [...(parts.get(name) ?? []), group]);
  }
  return parts;
}

export const factorsOf = (groups: Group<unknown>[]): string[] => Object.keys(groups[0]?.conditions ?? {});

/** Groups that differ only in the last factor. */
export const blocksOf = <Trial>(groups: Group<Trial>[]): Map<string, Group<Trial>[]> =>
  splitBy(factorsOf(groups).slice(0, -1), groups);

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
