import { expect, test } from "vitest";
import { runTrial } from "../../lab/trial.ts";

test("bots build the example pump set across the Atlantic", async () => {
  const result = await runTrial({ scene: "examples/pump/scene.jsonc", network: "transatlantic" });
  expect(result).toMatchObject({ completed: true, converged: true, violations: [] });
});
