/** @module-tag long */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { JOINERY, succeed } from "../support/programs.ts";
import { saved } from "../support/reports.ts";
import { studyOf, trialOf } from "../support/results.ts";

const NAMES = ["=1+1", '<b>&"\u0001', "W".repeat(40)];

test("a report opens by itself on a phone, and so do its plots", async () => {
  const trials = NAMES.flatMap((delivery, lostEvents) =>
    [1, 2].map((seed) => trialOf({ delivery, seed }, { lostEvents })),
  );
  const { files, out } = saved(studyOf(trials, "<b>Title</b>"));
  expect(await succeed(process.execPath, [JOINERY, "report", ...files, "--out", out])).toContain("report.html");

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } });
  const happened: string[] = [];
  page.on("request", (request) => happened.push(request.url()));
  page.on("console", (message) => happened.push(message.text()));
  const address = pathToFileURL(join(out, "report.html")).href;
  await page.goto(address);
  expect(happened).toEqual([address]);
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe("<b>Title</b>");
  expect(await page.locator("script, b").count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await page.evaluate(axe.source);
  expect(await page.evaluate("axe.run().then(({ violations }) => violations)")).toEqual([]);

  // A file is parsed as XML, which forgives nothing.
  for (const plot of ["lost_events", "progress", "traffic-bytes-2"]) {
    await page.goto(pathToFileURL(join(out, `plots/${plot}.svg`)).href);
    expect(await page.locator("parsererror").count()).toBe(0);
    expect((await page.locator("text").allTextContents()).join()).toContain('<b>&"');
  }
});
