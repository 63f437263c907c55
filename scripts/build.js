// Builds into dist: the page, the library for browsers and for Node, the command, the classic script and the types.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";

/** The highest setting saves a further tenth, and takes twenty times as long. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } };

// Everything goes to stderr, since `npm pack` runs this and its stdout is the tarball's name.
async function run(command) {
  const env = { ...process.env, NODE_ENV: "production" };
  const [status] = await once(spawn(command, { shell: true, stdio: ["ignore", 2, 2], env }), "close");
  if (status !== 0) process.exitCode = status ?? 1;
  return status === 0;
}

async function compress(path) {
  const bytes = await readFile(path);
  await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, BROTLI));
  await writeFile(`${path}.gz`, await promisify(gzip)(bytes));
}

async function compressFolder(folder) {
  const files = await readdir(folder, { recursive: true });
  const compressible = files.filter((name) => /\.(html|js|css|json|svg|wasm|glb)$/.test(name));
  await Promise.all(compressible.map((name) => compress(join(folder, name))));
}

const vite = (flags = "") => run(`vite build --logLevel warn ${flags}`);

async function buildServed() {
  if (await vite()) {
    // A classic script, which the page's worker and the command each load by its path.
    await cp("node_modules/three/examples/jsm/libs/basis", "dist/page/basis", { recursive: true });
    await compressFolder("dist/page");
  }
  if (await vite("--config vite.browser.config.ts --mode script")) await compressFolder("dist/script");
}

async function buildLibrary() {
  if (await vite("--config vite.node.config.ts")) await chmod("dist/node/joinery.js", 0o755);
  await vite("--config vite.browser.config.ts");
  await rm("dist/types", { recursive: true, force: true });
  await run("tsc --project tsconfig.build.json");
}

await Promise.all([buildServed(), buildLibrary()]);
