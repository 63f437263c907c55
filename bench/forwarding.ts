import { fidelityTable } from "../lab/bench/table.ts";
import { showMotion } from "../lab/bench/two-peers.ts";
import { measureAll, type Section } from "./section.ts";

const ROUTES = [
  ["Direct", undefined],
  ["Through a server beside one of them", "lan"],
  ["Through a server across the ocean from both", "transatlantic"],
] as const;

/** What the server's route costs in accuracy, between two who are an ocean apart. */
export const forwarding: Section = async ({ motions }) => {
  const rows: Parameters<typeof fidelityTable>[1] = [];
  for (const [name, throughServer] of ROUTES) {
    const show = (motion: (typeof motions)[number], seed: number) =>
      showMotion(motion, { network: "transatlantic", seed, throughServer });
    rows.push([name, await measureAll(motions, show)]);
  }
  console.log(`${fidelityTable("transatlantic", rows)}\n`);
  return [];
};
