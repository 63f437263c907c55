import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// networked-aframe's npm package, and its example pages, for the benchmark and the tests.

/** Two folders up, both from here and from the benchmark's bundle. */
export const CHECKOUT = resolve(fileURLToPath(import.meta.url), "../../..");
const FOLDER = join(CHECKOUT, "bench/rival");
const installed = (path: string): string => join(FOLDER, "node_modules", path);

export const AFRAME = join(CHECKOUT, "node_modules/aframe/dist/aframe-master.min.js");
export const LIBRARY = installed("networked-aframe/dist/networked-aframe.min.js");
export const EXAMPLES = installed("networked-aframe/examples");

/** What the pages load from other hosts, by file name. */
export const VENDORED: Record<string, string> = {
  "aframe.min.js": AFRAME,
  ...Object.fromEntries(
    [
      "aframe-extras/dist/aframe-extras.controls.min.js",
      "aframe-environment-component/dist/aframe-environment-component.min.js",
      "aframe-randomizer-components/dist/aframe-randomizer-components.min.js",
    ].map((path) => [basename(path), installed(path)]),
  ),
};

export function installRival(): void {
  if ([LIBRARY, ...Object.values(VENDORED)].every(existsSync)) return;
  const command = "npm ci --ignore-scripts --no-audit --no-fund";
  const { status } = spawnSync(command, { shell: true, cwd: FOLDER, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`could not install networked-aframe in ${FOLDER}`);
}

/**
 * Changes a page's script tags and nothing else: `library` stands for networked-aframe's, its server's are dropped,
 * and those of other hosts point into `/vendor/`.
 */
export function withScripts(html: string, library: string): string {
  return html.replace(/<script src="([^"]+)"><\/script>/g, (tag, source: string) => {
    const name = basename(source);
    if (name === "networked-aframe.js") return library;
    if (name === "socket.io.min.js" || name === "easyrtc.js") return "";
    return name in VENDORED ? `<script src="/vendor/${name}"></script>` : tag;
  });
}

/** Runs in a page before its scripts. Software rendering takes a whole core, so it draws only while `isDrawing` is set. */
export function drawOnlyWhenAsked(): void {
  document.addEventListener(
    "nodeready",
    ({ target }) => {
      const { renderer } = target as Partial<import("aframe").Scene>;
      if (!renderer) return;
      const render = renderer.render.bind(renderer);
      renderer.render = (scene, camera) => {
        if (Reflect.get(window, "isDrawing")) return render(scene, camera);
        scene.updateMatrixWorld();
        if (renderer.xr.isPresenting) renderer.xr.updateCamera(camera as import("three").PerspectiveCamera);
      };
    },
    true,
  );
}
