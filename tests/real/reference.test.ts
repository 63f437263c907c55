import { expect, test } from "vitest";
import { start } from "../support/programs.ts";

test("docs/reference.md is what the types give today", async () => {
  const ended = await start(process.execPath, ["scripts/reference.js", "--check"]).ended;
  expect(ended).toMatchObject({ status: 0, stderr: "" });
});
