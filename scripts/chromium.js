// Finds the browser for the tests. Run as a program, it installs one if there is none.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** The path in the CHROMIUM setting, else a browser on PATH, else Playwright's own, else undefined. */
export function findChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...onPath, MAC_CHROME, chromium.executablePath()].find((path) => existsSync(path));
}

function install() {
  const run = (command) => spawnSync(command, { shell: true, stdio: "inherit" }).status === 0;
  const isRootOnDebian = process.getuid?.() === 0 && existsSync("/etc/debian_version");
  if (isRootOnDebian) run("apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium");
  if (!findChromium()) run("npx playwright-core install --no-shell chromium");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (!findChromium()) install();
  if (!existsSync(findChromium() ?? "")) {
    console.error("The tests need Chromium or Chrome. Install one, or set CHROMIUM to the path of one.");
    process.exitCode = 1;
  }
}
