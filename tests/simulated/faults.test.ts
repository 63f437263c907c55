import { expect, test } from "vitest";
import { importBundled } from "../support/bundled.ts";

const { runFaults } = await importBundled("lab/faults/run.ts");

// Seed 17 leaves a nail exactly where its stack offers the next, which a bot must not wait on.
const SEEDS = Array.from({ length: 24 }, (_, index) => index + 1);

// A burst that was held up; two who have both slept; a socket that opened during a sleep; a tool 10 km off.
const ONCE_FAILED = [53, 97, 131, 200];

test.each([...SEEDS, ...ONCE_FAILED])("the fault simulator passes seed %i", async (seed) => {
  const { failures, history } = await runFaults(seed);
  expect(failures, `npm run faults -- --seed ${seed}\n${history.join("\n")}`).toEqual([]);
});

test.each([1, 4])("W7: free building in the yard passes seed %i", async (seed) => {
  const { failures, history, joins } = await runFaults(seed, "yard");
  expect(failures, `npm run faults -- --seed ${seed} --scene yard\n${history.join("\n")}`).toEqual([]);
  expect(joins).toBeGreaterThan(1);
});
