import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Found through the package's own name, which holds from source and from the bundle alike. */
const DIST = join(dirname(createRequire(import.meta.url).resolve("joinery-xr/package.json")), "dist");
export const BUILT_PAGE = join(DIST, "page");
/** Holds the A-Frame bindings as one classic script. */
export const BUILT_SCRIPT = join(DIST, "script");

export function requireBuiltPage(): void {
  if (!existsSync(join(BUILT_PAGE, "index.html"))) throw new Error("The page is not built. Run `npm run build` first.");
}
