import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, succeed, temporaryFolder } from "../support/programs.ts";

const examples = readdirSync(join(CHECKOUT, "examples")).filter((name) => name.endsWith(".test.mjs"));

test.each(examples)("%s passes in a project of the user's", async (name) => {
  const project = temporaryFolder();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(CHECKOUT, join(project, "node_modules/joinery-xr"));
  cpSync(join(CHECKOUT, "examples", name), join(project, name));
  expect(await succeed(process.execPath, ["--test", "--test-reporter=tap"], project)).toMatch(/^# pass 1\n# fail 0$/m);
});
