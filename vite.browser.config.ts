import { defineConfig, type Plugin } from "vite";

const AFRAME = "bindings/aframe/index.ts";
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
 * The library for bundlers, with its dependencies left outside. With `--mode script` it is the A-Frame bindings as one
 * classic script, with theirs inside.
 */
export default defineConfig(({ mode }) => ({
  publicDir: false,
  plugins: [inlineTickWorker],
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
            external: /^(@[\w-]+\/)?[\w-]+(\/(?!.*\.ts$).*)?$/,
            output: { chunkFileNames: "chunks/[name].js" },
          },
        },
      }),
}));
