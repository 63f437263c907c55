// Installs the dependencies if any is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function isInstalled([path, { version, optional }]) {
  if (path === "" || optional) return true;
  return existsSync(`${path}/package.json`) && readJson(`${path}/package.json`).version === version;
}

if (!Object.entries(readJson("package-lock.json").packages).every(isInstalled)) {
  // No dependency needs its install script, and ours would only build twice.
  const install = "npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund";
  process.exitCode = spawnSync(install, { shell: true, stdio: "inherit" }).status ?? 1;
}
