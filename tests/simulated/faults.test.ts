import { expect, test } from "vitest";
import { importBundled } from "../support/bundled.ts";

const { runFaults } = await importBundled("lab/faults/run.ts");
const { runGraphFaults } = await importBundled("lab/faults/graph-run.ts");

const SEEDS = Array.from({ length: 12 }, (_, index) => index + 1);

const RARE_CASES = {
  17: "a nail that lies exactly where its stack offers the next",
  45: "a new address on a slow line",
  53: "a burst that was held up",
  97: "two who have both slept",
  131: "a socket that opens during a sleep",
  152: "a new address while two sockets are opening on a slow line",
  200: "a tool that lies 10 km off",
  491: "a sleep that follows a slow line",
  1164: "clocks that drift through an outage",
  1734: "a crash behind a line that takes seconds",
  1992: "a glide that is interrupted again and again",
};

async function passes(seed) {
  const { failures, history } = await runFaults(seed);
  expect(failures, `npm run faults -- --seed ${seed}\n${history.join("\n")}`).toEqual([]);
}

test.each(Object.keys(RARE_CASES).map(Number))("the fault simulator passes seed %i", { tags: ["long"] }, passes);

// In 2046, one who was cut off keeps in a snapshot an insertion that the others have undone and deleted.
test.each([4, 2046])("W7: free building in the yard passes seed %i", { tags: ["long"] }, async (seed) => {
  const { failures, history, joins } = await runFaults(seed, "yard");
  expect(failures, `npm run faults -- --seed ${seed} --scene yard\n${history.join("\n")}`).toEqual([]);
  expect(joins).toBeGreaterThan(1);
});

test("R5: the fault simulator passes a crowd of 30 who walk about", { tags: ["long"] }, async () => {
  const { runCrowdFaults } = await importBundled("lab/faults/crowd-run.ts");
  const { failures, history } = await runCrowdFaults(1);
  expect(failures, `npm run faults -- --seed 1 --crowd\n${history.join("\n")}`).toEqual([]);
});

function graphPasses(seed, kind = "graph") {
  const { failures, history } = runGraphFaults(seed, kind === "hosts");
  expect(failures, `npm run faults -- --seed ${seed} --${kind}\n${history.join("\n")}`).toEqual([]);
}

const GRAPH = "G1 to G6: random changes to a scene graph pass seed %i";
test.each(SEEDS.slice(0, 4))(GRAPH, graphPasses);
test.each(SEEDS.slice(4))(GRAPH, { tags: ["long"] }, graphPasses);
test.each(SEEDS.slice(2, 8))("H2 to H4: hosts' random decisions pass seed %i", { tags: ["long"] }, (seed) =>
  graphPasses(seed, "hosts"),
);
