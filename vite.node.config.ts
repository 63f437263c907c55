import { defineConfig } from "vite";

/** The library and the `joinery` command. Their dependencies stay outside the bundle. */
export default defineConfig({
  publicDir: false,
  // Only its reader of STL is used, and whoever installs the package need not have it.
  ssr: { noExternal: ["three"] },
  build: {
    ssr: true,
    target: "node20",
    outDir: "dist/node",
    rolldownOptions: {
      input: {
        index: "index.ts",
        core: "core.ts",
        testing: "testing.ts",
        physics: "modules/physics/index.ts",
        joinery: "cli/main.ts",
        "trial-worker": "cli/trial-worker.ts",
      },
      output: { chunkFileNames: "chunks/[name].js" },
    },
  },
});
