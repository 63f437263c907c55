// These run what `npm run build` made.
/** @module-tag long */
import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { compressed, png, swatches, textured, trestle } from "../support/assemblies.ts";
import { launchBrowser, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf } from "../support/browser-driver.ts";
import { compareWithLoader } from "../support/model-likeness.ts";
import { savedScene } from "../support/own-scene.ts";
import { joinery } from "../support/programs.ts";

async function open(...flags) {
  const server = joinery("serve", "--port", "0", ...flags);
  const [url, browser] = await Promise.all([server.prints(/http:\/\/localhost:\d+\//), launchBrowser()]);
  onTestFinished(() => browser.close());
  return { url, browser, tab: await Tab.open(browser, url) };
}

const choose = (page, files) =>
  page
    .locator("#scene-file")
    .setInputFiles(Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) })));

const modelsDrawn = () => {
  let count = 0;
  window.joinery?.stage.element.object3D.traverse((each) => {
    if (each.geometry?.name === "model") count++;
  });
  return count;
};

test("the page decodes each kind of model by itself, and draws it as three.js's loader draws the plain one", async () => {
  const { url, browser, tab } = await open();
  const balls = await swatches();
  const halves = await png(16, (_x, y) => (y < 8 ? [255, 0, 255, 255] : [0, 255, 0, 255]));
  const plain = { balls: await compressed(balls), box: await compressed(textured(halves, "image/png")) };
  const cases = [
    ["plain.glb", plain.balls, plain.balls],
    ["draco.glb", await compressed(balls, "Draco"), plain.balls],
    ["meshopt.glb", await compressed(balls, "meshopt"), plain.balls],
    ["ktx2.glb", await compressed(textured()), plain.box],
  ];
  const props = cases.map(([model], at) => ({ model, position: [40 * at, 0, -5] }));
  const scene = JSON.stringify({
    format: 2,
    name: "swatches",
    title: "Swatches",
    environment: "workshop",
    start: [0, 0, 0],
    kinds: {},
    props,
  });
  await tab.page.goto(url);
  await choose(tab.page, { "scene.json": scene, ...Object.fromEntries(cases) });
  await expect.poll(() => tab.page.evaluate(modelsDrawn)).toBe(3 * 6 + 1);
  expect(tab.faults).toEqual([]);

  // The loader itself breaks the page's policy, so it is tried in a second page.
  const page = await (await browser.newContext({ bypassCSP: true, viewport: { width: 200, height: 200 } })).newPage();
  // Drawing every frame in software would starve the download.
  await page.addInitScript(() =>
    setInterval(() => window.joinery && Object.assign(window.joinery.stage.element.object3D, { visible: false }), 10),
  );
  await page.goto(tab.page.url().replace("#", "?name=Bo#"));
  await expect.poll(() => page.evaluate(modelsDrawn)).toBe(3 * 6 + 1);
  await page.evaluate(() => window.joinery.stage.element.renderer.setAnimationLoop(null));
  const differenceOf = async (prop, reference) =>
    (await page.evaluate(compareWithLoader, { prop, reference: Buffer.from(reference).toString("base64") })).differing;
  for (const [prop, [name, , reference]] of cases.entries())
    expect(await differenceOf(prop, reference), name).toBeLessThan(0.03);
  expect(await differenceOf(0, plain.box)).toBeGreaterThan(0.5);
});

test("a trainer's words are shown as text, a changed file is offered, and a trainee saves a test's results", async () => {
  const place = {
    id: "=1+1",
    kind: "peg",
    position: [0, 0.2, 0],
    instruction: "<b>Stand</b> it up.",
    warning: "Mind <i>it</i>.",
    picture: "peg.png",
  };
  const scene = {
    ...{ format: 2, name: "peg", title: "A peg", description: "One step.", environment: "workshop", start: [0, 0, 1] },
    kinds: { peg: { label: "long peg", size: [0.1, 0.4, 0.1] } },
    stacks: [{ makes: "peg", count: 1, size: [0.3, 0.8, 0.3], position: [0.8, 0, 0] }],
    plan: [place],
  };
  const file = savedScene(JSON.stringify(scene), { "peg.png": await png(8, () => [255, 0, 0, 255]) });
  const { url, tab } = await open("--scene", file);
  const { page } = tab;
  await page.goto(`${url}?scene=peg&name=Ada&mode=practice`);
  await page.getByRole("img", { name: "A picture of this step" }).waitFor();
  expect(await page.locator("#instruction").textContent()).toBe("One step.\n<b>Stand</b> it up.");
  await page.getByText("Warning: Mind <i>it</i>.").waitFor();
  await page.getByText("Take one long peg from its stack").waitFor();

  writeFileSync(file, JSON.stringify({ ...scene, plan: [{ ...place, kind: "pig" }] }));
  await page.getByText(/^bench\.jsonc:1: .*Did you mean "peg"/).waitFor();
  writeFileSync(file, JSON.stringify({ ...scene, title: "One peg" }));
  await page.getByRole("button", { name: "Start again with it" }).click();
  await page.getByRole("heading", { name: "One peg" }).waitFor();

  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("button", { name: "Take it as a test" }).click();
  await page.getByText("This is a test.").waitFor();
  expect(await page.locator("#instruction").textContent()).toBe("One step.");
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByText("A test has no helpers.").waitFor();
  await page.getByRole("button", { name: "Close" }).click();
  const hands = new DesktopDriver(tab);
  await hands.take("left", gripOf("peg-stack"));
  await hands.bring(place.position, ({ view }) => view.progress.done === 1);
  await page.getByText("Test: 0 mistakes, 0 hints.").first().waitFor({ state: "attached" });
  await page.reload();
  await page.getByRole("button", { name: "See each step" }).click();
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Save the results" }).click(),
  ]);
  expect(readFileSync(await saved.path(), "utf8")).toMatch(
    /what_went_wrong\nAda,One peg,test,1,'=1\+1,[\d.]+,0,0,0,\n$/,
  );

  await page.goto(url);
  await choose(page, { "trestle.glb": await compressed(trestle(), "Draco") });
  await page.getByRole("heading", { name: "trestle" }).waitFor();
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByText("Its lengths are in mm").waitFor();
  expect(tab.faults).toEqual([]);
});
