import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, succeed, temporaryFolder } from "../support/programs.ts";

const read = (path: string) => readFileSync(join(CHECKOUT, path), "utf8");
const examples = readdirSync(join(CHECKOUT, "examples")).filter((name) => name.endsWith(".test.mjs"));

test.each(examples)("%s is in the guide, and passes in a project of the user's", async (name) => {
  expect(read("docs/multi-peer-tests.md")).toContain(`\`\`\`js\n${read(`examples/${name}`)}\`\`\``);
  const project = temporaryFolder();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(CHECKOUT, join(project, "node_modules/joinery-xr"));
  cpSync(join(CHECKOUT, "examples", name), join(project, name));
  expect(await succeed(process.execPath, ["--test", "--test-reporter=tap"], project)).toMatch(/^# pass 1\n# fail 0$/m);
});

test("the race for the tool takes under twenty lines", () => {
  expect(read("examples/race.test.mjs").trimEnd().split("\n").length).toBeLessThan(20);
});
