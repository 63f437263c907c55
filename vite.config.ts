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
      output: {
        // Rapier is copied as it is. Some static hosts do not know that `.mjs` is a script.
        assetFileNames: ({ names }) => `assets/[name]-[hash]${names[0]?.endsWith(".mjs") ? ".js" : "[extname]"}`,
      },
    },
  },
});
