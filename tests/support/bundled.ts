import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "vite";
import { CHECKOUT } from "./programs.ts";

const bundles = new Map();

/**
 * Imports a source file as one bundle, for long simulations. Vitest reaches each import through a getter, which slows
 * the geometry.
 */
export function importBundled(path: string) {
  const bundle = bundles.get(path) ?? bundleAndImport(path);
  bundles.set(path, bundle);
  return bundle;
}

async function bundleAndImport(path: string) {
  // Here Node finds the dependencies, and Vitest leaves the file alone.
  const cache = join(CHECKOUT, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, "bundle-"));
  try {
    // What it loads on demand is inside it too, since its folder is gone by then.
    const output = { entryFileNames: "bundle.mjs", codeSplitting: false };
    await build({
      configFile: false,
      root: CHECKOUT,
      publicDir: false,
      logLevel: "error",
      build: { ssr: path, outDir, rolldownOptions: { output } },
    });
    return await import(pathToFileURL(join(outDir, output.entryFileNames)).href);
  } finally {
    rmSync(outDir, { recursive: true });
  }
}
