import type { Fidelity } from "../lab/bench/fidelity.ts";
import { fidelityTable } from "../lab/bench/table.ts";
import { showMotion } from "../lab/bench/two-peers.ts";
import { DEFAULT_TUNING } from "../peer/pose/traffic.ts";
import { measureAll, type Section } from "./section.ts";

/** Each order of prediction with each way of converging. */
export const predictors: Section = async ({ motions }) => {
  const rows: [string, Fidelity][] = [];
  for (const order of [0, 1, 2] as const) {
    for (const convergence of ["snap", "linear", "cubic"] as const) {
      const tuning = { order, convergence };
      const isDefault = order === DEFAULT_TUNING.order && convergence === DEFAULT_TUNING.convergence;
      const fidelity = await measureAll(motions, (motion, seed) =>
        showMotion(motion, { network: "transatlantic", seed, tuning }),
      );
      rows.push([`order ${order}, ${convergence}${isDefault ? " (default)" : ""}`, fidelity]);
    }
  }
  console.log(`${fidelityTable("transatlantic", rows)}\n`);
  return [];
};
