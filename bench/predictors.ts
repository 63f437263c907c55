import type { Measures } from "../lab/bench/measures.ts";
import { measuresTable } from "../lab/bench/table.ts";
import { showRecording } from "../lab/bench/two-peers.ts";
import { DEFAULT_TUNING } from "../peer/streams/traffic.ts";
import { measureAll, type Section } from "./section.ts";

/** Each order of prediction with each way of converging. */
export const predictors: Section = async ({ recordings }) => {
  const rows: [string, Measures][] = [];
  for (const order of [0, 1, 2] as const) {
    for (const convergence of ["snap", "linear", "cubic"] as const) {
      const tuning = { order, convergence };
      const isDefault = order === DEFAULT_TUNING.order && convergence === DEFAULT_TUNING.convergence;
      const measures = await measureAll(recordings, (recording, seed) =>
        showRecording(recording, { network: "transatlantic", seed, tuning }),
      );
      rows.push([`order ${order}, ${convergence}${isDefault ? " (default)" : ""}`, measures]);
    }
  }
  console.log(`${measuresTable("transatlantic", rows)}\n`);
  return [];
};
