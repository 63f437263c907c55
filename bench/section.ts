import { markdownTable } from "markdown-table";
import { type Fidelity, fidelityOf, type Showing } from "../lab/bench/fidelity.ts";
import type { Motion } from "../lab/bench/motion.ts";

export interface Inputs {
  motions: Motion[];
  /** As they were given. */
  paths: string[];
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

/** Every motion with every seed, one at a time, pooled. */
export async function measureAll(
  motions: Motion[],
  show: (motion: Motion, seed: number) => Promise<Showing>,
): Promise<Fidelity> {
  const showings: Showing[] = [];
  for (const motion of motions) for (const seed of SEEDS) showings.push(await show(motion, seed));
  return fidelityOf(showings);
}
