import { defineConfig, type Plugin } from "vite";
import { slimSimplePeer } from "./scripts/slim-simple-peer.ts";

const AFRAME = "bindings/aframe/index.ts";
const PACKAGE = /^(@[\w-]+\/)?[\w-]+(\/(?!.*\.ts$).*)?$/;
/** Only a small part of each is used, which a project's own bundler could not tell. */
const BUNDLED = /^(y-webrtc|simple-peer)\b/;
const TICK_WORKER = /new Worker\(new URL\("\.\/tick-worker\.ts".*\)/;

/** A library cannot know where its files will be served from, so it carries its worker's code inside itself. */
const inlineTickWorker: Plugin = {
  name: "inline-tick-worker",
  enforce: "pre",
  transform(code, id) {
    if (!id.endsWith("/real-host.ts")) return undefined;
    if (!TICK_WORKER.test(code))
      this.error("real-host.ts no longer starts its worker in the way that is replaced here");
    return `import TickWorker from "./tick-worker.ts?worker&inline";${code.replace(TICK_WORKER, "new TickWorker()")}`;
  },
};

/**
 * The library for bundlers, with most of its dependencies left outside. With `--mode script` it is the A-Frame bindings as one
 * classic script, with theirs inside.
 */
export default defineConfig(({ mode }) => ({
  publicDir: false,
  plugins: [inlineTickWorker, slimSimplePeer],
  ...(mode === "script"
    ? {
        define: { "process.env.NODE_ENV": '"production"' },
        build: {
          outDir: "dist/script",
          lib: { entry: AFRAME, formats: ["iife"], name: "JoineryAframe", fileName: () => "joinery-aframe.js" },
        },
      }
    : {
        build: {
          outDir: "dist/browser",
          minify: false,
          lib: {
            entry: {
              core: "core.ts",
              testing: "testing.ts",
              physics: "modules/physics/index.ts",
              three: "bindings/three/index.ts",
              aframe: AFRAME,
            },
            formats: ["es"],
          },
          rolldownOptions: {
            external: (id, importer) => PACKAGE.test(id) && !BUNDLED.test(id) && !importer?.includes("simple-peer"),
            treeshake: { moduleSideEffects: "no-external" },
            output: { chunkFileNames: "chunks/[name].js" },
          },
        },
      }),
}));
