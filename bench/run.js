// Bundles the benchmark and runs it. A loader such as tsx would add its own work to every closure that is timed.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "vite";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

await build({
  configFile: false,
  root: here(".."),
  publicDir: false,
  logLevel: "warn",
  build: {
    ssr: true,
    target: "node20",
    outDir: here("dist"),
    rolldownOptions: {
      input: { main: here("main.ts"), replay: here("frame/replay.ts"), actor: here("real/actor.ts") },
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
});
// Sixty-four peers in one process need room. What is timed runs in other processes, without these flags.
const HEAP = ["--max-semi-space-size=256", "--max-old-space-size=6144"];
const run = spawnSync(process.execPath, [...HEAP, here("dist/main.js"), ...process.argv.slice(2)], {
  stdio: "inherit",
});
process.exitCode = run.status ?? 1;
