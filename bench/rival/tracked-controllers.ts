import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { build, type InlineConfig, type Rolldown } from "vite";
import type { Fidelity } from "../../lab/bench/fidelity.ts";
import { fidelityTable } from "../../lab/bench/table.ts";
import { drawTimesFor } from "../../lab/bench/two-peers.ts";
import { measureAll, type Section } from "../section.ts";
import { CHECKOUT, drawOnlyWhenAsked, EXAMPLES, LIBRARY, VENDORED, withScripts } from "./examples.ts";
import { launchOffline } from "./networked-aframe.ts";
import type { Trial } from "./side-by-side.ts";

const NETWORK = "transatlantic";
/** Nothing listens there. Playwright answers every request itself. */
const ORIGIN = "http://localhost";

/** networked-aframe's own example page, with its script and with ours, on the same motion, link and frames. */
export const trackedControllers: Section = async ({ motions }) => {
  const browser = await launchOffline();
  try {
    const page = await openHost(browser);
    const measure = (library: Trial["library"]): Promise<Fidelity> =>
      measureAll(motions, async (motion, seed) => {
        const { postures } = motion;
        const trial: Trial = { library, network: NETWORK, seed, postures, drawsMs: drawTimesFor(motion, seed) };
        const json = await page.evaluate((task) => Reflect.get(window, "runTrial")(task), JSON.stringify(trial));
        return { motion, ...JSON.parse(json) };
      });
    const [ours, theirs] = [await measure("joinery"), await measure("networked-aframe")];
    console.log(`tracked-controllers.html, in Chromium ${browser.version()}. Errors are mean / p95.\n`);
    const rows: [string, Fidelity][] = [
      ["Joinery's script", ours],
      ["networked-aframe's script", theirs],
    ];
    console.log(`${fidelityTable(NETWORK, rows)}\n`);
    return [
      {
        what: "hand error, against a quarter of NAF's",
        measured: ours.hands.positionCm.mean,
        most: theirs.hands.positionCm.mean / 4,
        unit: "cm",
      },
      {
        what: "bytes, against a third of NAF's",
        measured: ours.bytesPerSecond / 1000,
        most: theirs.bytesPerSecond / 3000,
        unit: "kB/s",
      },
    ];
  } finally {
    await browser.close();
  }
};

async function bundle(config: InlineConfig): Promise<string> {
  const settings = { root: CHECKOUT, logLevel: "error" as const, publicDir: false as const };
  const built = await build({ ...settings, ...config, build: { ...config.build, write: false } });
  return ([built].flat()[0] as Rolldown.RolldownOutput).output[0].code;
}

async function openHost(browser: Browser): Promise<Page> {
  const lib = { entry: "bench/rival/side-by-side.ts", formats: ["iife" as const], name: "sideBySide" };
  const read = (path: string): string => readFileSync(path, "utf8");
  const example = (script: string): string =>
    withScripts(
      read(join(EXAMPLES, "tracked-controllers.html")),
      `<script src="/${script}"></script><script>parent.attach(window)</script>`,
    );
  const files: Record<string, string> = {
    "host.html": '<!doctype html><meta charset="utf-8"><body><script src="/host.js"></script>',
    "host.js": await bundle({ configFile: false, define: { "process.env.NODE_ENV": '"production"' }, build: { lib } }),
    "joinery.html": example("joinery-aframe.js"),
    "joinery-aframe.js": await bundle({ configFile: join(CHECKOUT, "vite.browser.config.ts"), mode: "script" }),
    "networked-aframe.html": example("networked-aframe.js"),
    "networked-aframe.js": read(LIBRARY),
    "spawn-in-circle.component.js": read(join(EXAMPLES, "js/spawn-in-circle.component.js")),
    ...Object.fromEntries(Object.entries(VENDORED).map(([name, path]) => [name, read(path)])),
  };
  const page = await browser.newPage({ viewport: { width: 200, height: 100 } });
  await page.addInitScript(drawOnlyWhenAsked);
  await page.route("**", (route) => {
    const name = basename(route.request().url());
    const body = files[name];
    const contentType = `text/${name.endsWith(".js") ? "javascript" : "html"}; charset=utf-8`;
    return body ? route.fulfill({ body, contentType }) : route.abort();
  });
  page.on("pageerror", (error) => console.error(`tracked-controllers.html: ${error.message}`));
  page.on(
    "console",
    (message) =>
      message.text().startsWith("Joinery: ") && message.type() === "warning" && console.error(message.text()),
  );
  await page.goto(`${ORIGIN}/host.html`);
  return page;
}
