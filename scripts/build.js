// Builds the page into dist/page, and the library and command into dist/node.
import { spawnSync } from "node:child_process";
import { chmod, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";

const PAGE = "dist/page";
/** The highest setting saves a further tenth, and takes twenty times as long. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } };

// Everything goes to stderr, since `npm pack` runs this and its stdout is the tarball's name.
function run(command) {
  const env = { ...process.env, NODE_ENV: "production" };
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2], env });
  if (status !== 0) process.exit(status ?? 1);
}

async function compress(path) {
  const bytes = await readFile(path);
  await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, BROTLI));
  await writeFile(`${path}.gz`, await promisify(gzip)(bytes));
}

run("vite build --logLevel warn");
const files = await readdir(PAGE, { recursive: true });
const compressible = files.filter((name) => /\.(html|js|css|json|svg|wasm|glb)$/.test(name));
await Promise.all(compressible.map((name) => compress(join(PAGE, name))));

run("vite build --config vite.node.config.ts --logLevel warn");
run("tsc --project tsconfig.build.json");
await chmod("dist/node/joinery.js", 0o755);
