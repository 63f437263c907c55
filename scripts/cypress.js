// Sets Cypress up, then runs its journeys against what `npm run build` made. With --set-up, it stops after the first.
import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { findChromium } from "./chromium.js";

const env = {
  ...process.env,
  CYPRESS_CRASH_REPORTS: "0",
  CYPRESS_COMMERCIAL_RECOMMENDATIONS: "0",
};

function succeeds(...args) {
  return spawnSync(process.execPath, args, { cwd: "tests/cypress", env, stdio: "inherit" }).status === 0;
}
const cypress = (...args) => succeeds("node_modules/cypress/bin/cypress", ...args);

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function serve() {
  const args = ["dist/node/joinery.js", "serve", "--port", "0"];
  const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  for await (const line of createInterface(server.stdout)) {
    const [url] = /http:\/\/localhost:\d+\//.exec(line) ?? [];
    if (url) return url;
  }
  return fail("The server did not start. Run `npm run build` first.");
}

if (!succeeds("../../scripts/install.js")) fail("The packages of tests/cypress could not be installed.");
if (!cypress("install")) {
  fail(
    "Cypress's program could not be installed, so no journey has run. " +
      "Without internet, set CYPRESS_INSTALL_BINARY to the path of its archive.",
  );
}
if (process.argv[2] === "--set-up") process.exit(0);

const flags = ["--browser", findChromium(), "--no-runner-ui", "--config", `baseUrl=${await serve()}`];
process.exit(cypress("run", ...flags, ...process.argv.slice(2)) ? 0 : 1);
