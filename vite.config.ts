import { defineConfig } from "vite";
import { slimSimplePeer } from "./scripts/slim-simple-peer.ts";

export default defineConfig({
  root: "app",
  publicDir: "../public",
  // Relative, so that the page works under any sub-path.
  base: "./",
  plugins: [slimSimplePeer],
  build: {
    outDir: "../dist/page",
    emptyOutDir: true,
    // Pico's browser, and the oldest iPhones that are still updated.
    target: ["chrome105", "safari16.4", "firefox115"],
    // A-Frame and Rapier are large, and load after the lobby.
    chunkSizeWarningLimit: 5_000,
    rolldownOptions: {
      input: ["app/index.html", "app/check.html"],
      // glTF-Transform imports these for work that is not used. They make code from text, which the page may not.
      treeshake: { moduleSideEffects: (id) => !/node_modules\/(ndarray|cwise|iota-array|uniq|is-buffer)/.test(id) },
      // Some libraries name Node's modules, in code that only Node runs.
      onLog: (level, log, report) => /externalized.*node_modules/.test(log.message) || report(level, log),
      output: {
        // Rapier is copied as it is. Some static hosts do not know that `.mjs` is a script.
        assetFileNames: ({ names }) => `assets/[name]-[hash]${names[0]?.endsWith(".mjs") ? ".js" : "[extname]"}`,
      },
    },
  },
});
