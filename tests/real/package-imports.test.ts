import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, start, temporaryFolder } from "../support/programs.ts";

const MAY_IMPORT = {
  app: ["peer", "scenes"],
  lab: ["peer", "scenes", "server"],
  cli: ["lab", "peer", "server"],
  server: ["peer"],
  peer: [],
  scenes: [],
};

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

test("the linter rejects every import that runs the wrong way, and no other", async () => {
  const files: Record<string, string> = { "peer/world/three.ts": 'import "three";', "peer/a.ts": 'import "aframe";' };
  const wrong = Object.keys(files);
  for (const [layer, allowed] of Object.entries<string[]>(MAY_IMPORT)) {
    for (const folder of [layer, `${layer}/world`, `${layer}/transport`]) {
      for (const target of Object.keys(MAY_IMPORT).filter((other) => other !== layer)) {
        const path = `${folder}/to-${target}.ts`;
        files[path] = `export { thing } from "${relative(folder, target)}/thing.ts";`;
        if (!allowed.includes(target)) wrong.push(path);
      }
    }
  }
  expect(await offenders("noRestrictedImports", files)).toEqual(wrong.sort());
});

test("the linter keeps the real clock out of the peer, except in its transport", async () => {
  const source = "export const now = Date.now();";
  const files = { "peer/a.ts": source, "peer/world/a.ts": source, "peer/transport/a.ts": source, "lab/a.ts": source };
  expect(await offenders("noRestrictedGlobals", files)).toEqual(["peer/a.ts", "peer/world/a.ts"]);
});
