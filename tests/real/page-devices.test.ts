/** @module-tag long */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { violationsIn } from "../support/axe.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf } from "../support/browser-driver.ts";
import { emulateHeadset } from "../support/browser-headset.ts";
import { CHECKOUT } from "../support/programs.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite(["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]);
const ARCHWAY = "?scene=archway&name=Ada";
const TINY = { width: 240, height: 180 };

/** Runs in the page. It takes away what Chromium 105 or Safari 16.4 lacks. */
function makeBrowserOld() {
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  const copying = ["toSorted", "toReversed", "toSpliced", "with"];
  for (const [owner, names] of [
    [Array.prototype, copying],
    [Object.getPrototypeOf(Uint8Array.prototype), copying],
    [Array, ["fromAsync"]],
    [Object, ["groupBy"]],
    [Map, ["groupBy"]],
    [Promise, ["withResolvers", "try"]],
    [String.prototype, ["isWellFormed", "toWellFormed"]],
    [Set.prototype, ["union", "intersection", "difference", "symmetricDifference", "isSubsetOf", "isSupersetOf"]],
    [iterators, ["map", "filter", "find", "some", "every", "toArray", "forEach", "reduce", "flatMap", "take", "drop"]],
    [Uint8Array, ["fromBase64", "fromHex"]],
    [Uint8Array.prototype, ["toBase64", "toHex"]],
    [URL, ["canParse", "parse"]],
    [AbortSignal, ["any"]],
    [CanvasRenderingContext2D.prototype, ["reset"]],
    [window, ["requestIdleCallback"]],
  ])
    for (const name of names) delete owner[name];
}

test("the page works without what Chromium 105 and Safari 16.4 lack, and its styles are not nested", async () => {
  const tab = await site.open();
  await tab.page.addInitScript(makeBrowserOld);
  await tab.page.goto(site.link());
  const suggested = await tab.page.getByLabel("Your name").getAttribute("placeholder");
  await tab.page.getByRole("button", { name: "Show me how" }).click();
  await tab.inRoom();
  await new DesktopDriver(tab).take("left", gripOf("foot-stack"));
  await expect.poll(() => tab.people()).toEqual([`${suggested} (you, host)`, "Helper direct"]);

  const assets = join(CHECKOUT, "dist/page/assets");
  const styles = readdirSync(assets).filter((name) => name.endsWith(".css"));
  expect(styles).not.toEqual([]);
  for (const name of styles) expect(readFileSync(join(assets, name), "utf8")).not.toContain("&");
});

test("drawing outlasts an exception and a lost context, and steps down when frames are missed", async () => {
  const tab = await site.enter(ARCHWAY, { drawing: true, viewport: TINY });
  const { page } = tab;
  const drawsAgain = async () => {
    const frame = await page.evaluate(() => window.joinery.stage.element.renderer.info.render.frame);
    await page.waitForFunction((before) => {
      const { frame, triangles } = window.joinery.stage.element.renderer.info.render;
      return frame !== before && triangles > 10_000;
    }, frame);
  };
  await page.evaluate(
    () =>
      new Promise((done) => {
        let left = 3;
        const stop = window.joinery.events.on("frame", () => {
          if (left-- > 0) throw new Error("a fault in a frame");
          done(stop());
        });
      }),
  );
  await drawsAgain();
  expect(tab.faults.splice(0)).toEqual([expect.stringContaining("a fault in a frame")]);

  const loser = await page.evaluateHandle(() =>
    window.joinery.stage.element.renderer.getContext().getExtension("WEBGL_lose_context"),
  );
  await loser.evaluate((extension) => extension.loseContext());
  await page.getByText("The browser has stopped the picture").waitFor({ state: "attached" });
  await loser.evaluate((extension) => extension.restoreContext());
  await page.getByText("The browser has stopped the picture").waitFor({ state: "detached" });
  await drawsAgain();

  await page.evaluate(() => {
    window.joinery.events.on("frame", () => {
      for (const startMs = performance.now(); performance.now() - startMs < 40; );
    });
  });
  await page.waitForFunction(() => window.joinery.stage.element.renderer.getPixelRatio() < 1);
});

test("the microphone is offered on the way into VR", async () => {
  const tab = await site.open();
  await emulateHeadset(tab, site.link(ARCHWAY), "controller");
  await tab.page.getByRole("button", { name: "VR with voice" }).click();
  await tab.page.waitForFunction(() => window.joinery.stage.inHeadset && window.joinery.voices.microphone === "on");
});

test("/check tries a headset's input, sound, links and frames, and gives a report", async () => {
  const tab = await site.open({ viewport: TINY });
  const { page } = tab;
  await emulateHeadset(tab, site.link("check"), "controller");
  await page.getByRole("button", { name: "Start in VR" }).click();
  await page.getByText("Press every button").waitFor({ state: "attached" });
  await page.evaluate(() => window.emulated.controllers.left.updateButtonValue("trigger", 1));
  await page.getByRole("button", { name: "Copy the report" }).click({ timeout: 120_000 });
  const report = await page.evaluate(() => navigator.clipboard.readText());
  for (const line of [
    /^Input, left tracked-pointer .*: tracked, trigger, vibration$/m,
    /^Sound: playing/m,
    /^Microphone: (heard|open)/m,
    /^Link between.*(direct|forwarded) after \d+ ms/m,
    /^Drawn on: a headset/m,
    /^Frames: [\d.]+ a second/m,
    /^Errors: none$/m,
  ])
    expect(report).toMatch(line);
  expect(report).not.toContain(new URL(site.link()).host);
  expect(await violationsIn(page)).toEqual([]);
});
