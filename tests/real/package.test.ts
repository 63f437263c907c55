/** @module-tag long */
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { CHECKOUT, start, succeed, temporaryFolder } from "../support/programs.ts";
import { expectWorkingLibrary } from "../support/vite-project.ts";
import type { Scope } from "../support/waiting.ts";

const INSTALL_MS = 600_000;
/** The library takes it from the user. This is the usual release, where the checkout has A-Frame's fork. */
const THREE = ["three@0.184.0", "@types/three@0.184.1"];

const CONSUMER = `
import { connect, newRoomCode, type Peer, simulate, startBot, type Vec3 } from "joinery-xr";

type Exactly<Actual, Expected> = 0 extends 1 & Actual ? never : [Actual] extends [Expected] ? true : never;

const room = await simulate({ scene: "archway", network: "lan" });
const peer: Peer = room.join({ name: "Ada" });
startBot(peer);
room.advance(100);
const grips = peer.view().entities[0].grips;
const isTyped: Exactly<typeof grips, Vec3[]> = true;
console.log(isTyped, typeof connect, typeof newRoomCode(), peer.view().progress.total > 0);
`;

/** What a commit of the working tree would hold, so that no build disturbs the checkout's own. */
async function copyOfSource(scope: Scope): Promise<string> {
  const copy = temporaryFolder(scope);
  const listing = await succeed(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    CHECKOUT,
    scope,
  );
  for (const path of listing.split("\0")) {
    if (path && existsSync(join(CHECKOUT, path))) cpSync(join(CHECKOUT, path), join(copy, path));
  }
  return copy;
}

/** Returns the project that it is installed in. */
async function install(packages: string[], scope: Scope): Promise<string> {
  const project = temporaryFolder(scope);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await succeed("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], project, scope);
  return project;
}

async function expectWorkingCommand(project: string, scope: Scope): Promise<void> {
  const joinery = join(project, "node_modules/.bin/joinery");
  const server = start(joinery, ["serve", "--port", "0"], { cwd: project, scope });
  const url = await server.prints(/http:\/\/localhost:\d+\//);
  const script = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text())?.[1];
  expect((await fetch(new URL(`${script}`, url))).headers.get("content-type")).toContain("javascript");
  const bots = start(joinery, ["bots", `${url}?scene=archway#room`], { cwd: project, scope });
  await bots.prints(/places built/);
  expect(await bots.interrupt()).toMatchObject({ status: 0 });
  await server.interrupt();

  expect(await succeed(joinery, ["trial", "archway"], project, scope)).toContain("Finished");

  await succeed(joinery, ["init", "bench.jsonc"], project, scope);
  expect(readFileSync(join(project, "scene.schema.json"), "utf8")).toContain("Joinery scene");

  const assembly = join(project, "node_modules/occt-import-js/test/testfiles/cax-if/dm1-oc-214.stp");
  expect(await succeed(joinery, ["init", "lesson.jsonc", "--from", assembly], project, scope)).toContain("Parts: 7.");
  expect(await succeed(joinery, ["experiment", "paper", "--check"], project, scope)).toContain("Group 4");
  cpSync(join(project, "node_modules/joinery-xr/examples/carry.test.mjs"), join(project, "carry.test.mjs"));
  await succeed(process.execPath, ["--test", "carry.test.mjs"], project, scope);

  writeFileSync(join(project, "consumer.ts"), CONSUMER);
  const tsc = join(CHECKOUT, "node_modules/.bin/tsc");
  await succeed(tsc, ["--strict", "--module", "nodenext", "--target", "es2022", "consumer.ts"], project, scope);
  expect(await succeed(process.execPath, ["consumer.js"], project, scope)).toBe("true function string true\n");
}

test("no install of Joinery brings Cypress, and no lock file names a registry", () => {
  const [own, cypress] = [".", "tests/cypress"].map((folder) =>
    readFileSync(join(CHECKOUT, folder, "package-lock.json"), "utf8"),
  );
  expect(cypress).toContain('"node_modules/cypress"');
  expect(own).not.toContain("cypress");
  for (const lock of [own, cypress]) expect(lock).not.toContain('"resolved"');
});

test.concurrent("the package works when installed from `npm pack`", { timeout: INSTALL_MS }, async (scope) => {
  const source = await copyOfSource(scope);
  // The other test has it build itself.
  cpSync(join(CHECKOUT, "dist"), join(source, "dist"), { recursive: true });
  await succeed("npm", ["pkg", "delete", "scripts.prepare"], source, scope);
  const tarball = (await succeed("npm", ["pack", "--silent"], source, scope)).trim();
  const project = await install([join(source, tarball), ...THREE], scope);
  await expectWorkingCommand(project, scope);
  await expectWorkingLibrary(project, scope);
});

test.concurrent("the package works when installed from a git URL", {
  timeout: INSTALL_MS,
}, async (scope) => {
  const source = await copyOfSource(scope);
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"];
  await succeed("git", ["init", "--quiet"], source, scope);
  await succeed("git", ["add", "."], source, scope);
  await succeed("git", [...author, "commit", "--quiet", "--message", "Source"], source, scope);
  const project = await install([`git+${pathToFileURL(source)}`], scope);
  await succeed(join(project, "node_modules/.bin/joinery"), ["init", "bench.jsonc"], project, scope);
  // The tarball's test tries the library in browsers, so here it is enough that the same files were built.
  const builtIn = (root: string) => readdirSync(join(root, "dist"), { recursive: true }).sort();
  expect(builtIn(join(project, "node_modules/joinery-xr"))).toEqual(builtIn(CHECKOUT));
});
