import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Times depend on the machine, so they are given as ratios to this release's, taken in the same run. */
export const BASELINE = "68c9927";

/** Builds the baseline from this checkout's history, unless an earlier run has. Returns its folder. */
export function builtBaseline(): string {
  const folder = join(tmpdir(), `joinery-${BASELINE}`);
  if (existsSync(join(folder, "dist/node/index.js"))) return folder;
  mkdirSync(folder, { recursive: true });
  const cwd = fileURLToPath(new URL("../..", import.meta.url));
  const input = execFileSync("git", ["archive", BASELINE], { cwd, maxBuffer: 2 ** 30 });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  execFileSync("npm", ["run", "build"], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  return folder;
}
