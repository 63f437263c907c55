import { defineConfig } from "cypress";
import { CHROMIUM_FLAGS } from "../support/chromium-flags.js";
import { friendTasks } from "./friend.js";

const PATIENCE_MS = 60_000;

export default defineConfig({
  e2e: {
    specPattern: "*.cy.ts",
    supportFile: "support.ts",
    fixturesFolder: false,
    screenshotOnRunFailure: false,
    viewportWidth: 800,
    viewportHeight: 600,
    defaultCommandTimeout: PATIENCE_MS,
    scrollBehavior: "nearest",
    // The page is tested as it is served.
    modifyObstructiveCode: false,
    // The browser's own requests pass through Cypress too.
    blockHosts: "!localhost:*",
    setupNodeEvents(on) {
      on("task", friendTasks);
      on("before:browser:launch", (_browser, launch) => {
        // Cypress would answer yes to every request for the microphone.
        const args = launch.args.filter((flag) => flag !== "--use-fake-ui-for-media-stream");
        return { ...launch, args: [...args, ...CHROMIUM_FLAGS] };
      });
    },
  },
});
