import { expect, test } from "vitest";
import { importBundled } from "../support/bundled.ts";

const { runTrial } = await importBundled("lab/trial.ts");

test("bots build the example pump set across the Atlantic", { tags: ["long"] }, async () => {
  const result = await runTrial({ scene: "examples/pump/scene.jsonc", network: "transatlantic" });
  expect(result).toMatchObject({ completed: true, converged: true, violations: [] });
});
