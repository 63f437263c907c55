import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, start, temporaryFolder } from "../support/programs.ts";

/** Lints these files under the project's configuration, and returns those that break the rule. */
async function offenders(rule: string, files: Record<string, string>): Promise<string[]> {
  const project = temporaryFolder();
  copyFileSync(join(CHECKOUT, "biome.json"), join(project, "biome.json"));
  symlinkSync(join(CHECKOUT, "node_modules"), join(project, "node_modules"));
  for (const [path, source] of Object.entries(files)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), source);
  }
  const flags = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = await start("node_modules/.bin/biome", [...flags, ...Object.keys(files)], { cwd: project }).ended;
  const errors = stdout.matchAll(new RegExp(`::error title=lint/style/${rule},file=([^,]+)`, "g"));
  return Array.from(errors, ([, path]) => path.replace(/^.*joinery-\w+\//, "")).sort();
}

test("the linter keeps three.js and A-Frame out of all that must run without a page", async () => {
  const wrong = {
    "assembly/a.ts": 'import "three";',
    "modules/a.ts": 'import "three";',
    "peer/a.ts": 'import "aframe";',
  };
  const files = { ...wrong, "app/a.ts": 'import "three";' };
  expect(await offenders("noRestrictedImports", files)).toEqual(Object.keys(wrong));
});

test("the linter keeps the real clock out of the peer, except in its transport", async () => {
  const source = "export const now = Date.now();";
  const files = { "peer/a.ts": source, "peer/world/a.ts": source, "peer/transport/a.ts": source, "lab/a.ts": source };
  expect(await offenders("noRestrictedGlobals", files)).toEqual(["peer/a.ts", "peer/world/a.ts"]);
});
