import { mean } from "simple-statistics";
import { runTrial } from "../../lab/trial.ts";
import type { DeliveryName } from "../../modules/emulation/deliveries.ts";
import { printTable, type Section, type Target } from "../section.ts";

const BUDGETS = [30, 50, 80, 120];
const SEEDS = [1, 2];

async function measure(budget: number, delivery: DeliveryName): Promise<{ eventMs: number; handCm: number }> {
  const results = [];
  for (const seed of SEEDS)
    results.push(await runTrial({ scene: "archway", peers: 3, delayMs: 20, jitterMs: 2, budget, delivery, seed }));
  return {
    eventMs: mean(results.map(({ eventDelayMs }) => eventDelayMs.p99 ?? Number.NaN)),
    handCm: 100 * mean(results.map(({ handErrorMetres }) => handErrorMetres.p95 ?? Number.NaN)),
  };
}

/** Three bots build the archway, and each can take in only so many messages a second. */
export const swamped: Section = async () => {
  const rows = [["Messages a second", "Event p99, ms", "Throttled", "Hand p95, cm", "Throttled"]];
  const targets: Target[] = [];
  for (const budget of BUDGETS) {
    const [ours, theirs] = [await measure(budget, "default"), await measure(budget, "throttled")];
    rows.push([`${budget}`, ...[ours.eventMs, theirs.eventMs, ours.handCm, theirs.handCm].map((x) => x.toFixed(1))]);
    targets.push(
      { what: `at ${budget}, event p99`, measured: ours.eventMs / theirs.eventMs, most: 1.3, unit: "times" },
      { what: `at ${budget}, hand p95`, measured: ours.handCm / theirs.handCm, most: 0.5, unit: "times" },
    );
  }
  printTable(rows);
  return targets;
};
