import { markdownTable } from "markdown-table";
import { type Measures, measure, type Showing } from "../lab/bench/measures.ts";
import type { Recording } from "../lab/bench/recording.ts";

export interface Inputs {
  recordings: Recording[];
  fingersPath: string | undefined;
  /** The folder for plots, if they are wanted. */
  plots: string | undefined;
}

export interface Target {
  what: string;
  measured: number;
  most: number;
  unit: string;
}

/** Prints its tables, and returns its targets. */
export type Section = (inputs: Inputs) => Promise<Target[]>;

const SEEDS = [1, 2, 3];

export const printTable = (rows: string[][]): void => console.log(`${markdownTable(rows)}\n`);

/** Goes round the list as often as need be. */
export function nth<Item>(items: readonly Item[], index: number): Item {
  const item = items[index % items.length];
  if (item === undefined) throw new RangeError("the list is empty");
  return item;
}

/** Every recording with every seed, one at a time, pooled. */
export async function measureAll(
  recordings: Recording[],
  show: (recording: Recording, seed: number) => Promise<Showing>,
): Promise<Measures> {
  const showings: Showing[] = [];
  for (const recording of recordings) for (const seed of SEEDS) showings.push(await show(recording, seed));
  return measure(showings);
}
