// These run what `npm run build` made.
/** @module-tag long */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf } from "../support/browser-driver.ts";
import { JOINERY, joinery, succeed, temporaryFolder } from "../support/programs.ts";
import { freePort } from "../support/services.ts";

const SCENE = {
  ...{ format: 2, name: "pegs", title: "Two pegs", start: [0, 0, 1.2] },
  kinds: { peg: { size: [0.1, 0.4, 0.1] } },
  stacks: [{ makes: "peg", size: [0.3, 0.8, 0.3], position: [0.6, 0, -0.5] }],
  plan: [-0.6, 1.8].map((x, at) => ({ id: `peg-${at + 1}`, kind: "peg", position: [x, 0.2, 0] })),
};

async function begin(more) {
  const folder = temporaryFolder();
  const [file, dir, out] = ["experiment.jsonc", "results", "report"].map((name) => join(folder, name));
  writeFileSync(join(folder, "pegs.json"), JSON.stringify(SCENE));
  writeFileSync(
    file,
    JSON.stringify({ format: 1, title: "Pegs", consent: "<i>Two</i> short runs.", scenes: ["pegs.json"], ...more }),
  );
  const port = String(await freePort());
  const start = () => joinery("experiment", file, "--dir", dir, "--port", port);
  const [experimenter, browser] = [start(), await launchBrowser()];
  onTestFinished(() => browser.close());
  const open = async (id) => {
    const link = await experimenter.prints(new RegExp(`http\\S+participant=${id}\\S+`));
    const tab = await Tab.open(browser, link, { viewport: { width: 700, height: 420 } });
    await tab.page.goto(link);
    await tab.page.getByText("<i>Two</i> short runs.").waitFor();
    await tab.page.getByRole("button", { name: "I agree" }).click();
    return tab;
  };
  const report = async () => {
    await succeed(process.execPath, [JOINERY, "report", dir, "--out", out]);
    return (name) => parse(readFileSync(join(out, `${name}.csv`)), { columns: true });
  };
  return { experimenter, start, open, report, dir, out };
}

async function standPeg(tab, at) {
  await tab.page.getByText("Take one peg").waitFor();
  const hands = new DesktopDriver(tab);
  await hands.take("left", gripOf("peg-stack"));
  await hands.bring(SCENE.plan[at].position, ({ view }) => view.places[at]?.state !== "open");
}

const keyOf = ({ page }) => page.evaluate(() => window.joinery.peer.access.keyOf(window.joinery.peer.id));

async function answer({ page }, run, point, text) {
  await page.getByText(`After run ${run}: question 1 of 2`).waitFor();
  await page.getByLabel("Your answer").selectOption(point);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("textbox", { name: "Your answer" }).fill(text);
  await page.keyboard.press("Enter");
}

test("two people go through two conditions, past a reload and a killed experimenter, and the report has every row", {
  timeout: 400_000,
}, async () => {
  const { experimenter, start, open, report, out } = await begin({
    participants: 2,
    conditions: [{ name: "near" }, { name: "far", delayMs: 200 }],
    questions: [
      { id: "ease", text: "Easy?", scale: [1, 7] },
      { id: "remarks", text: "Anything else?" },
    ],
  });
  const ada = await open("P01");
  await experimenter.prints(/P01 is waiting for run 1/);
  const ben = await open("P02");
  await standPeg(ada, 0);
  const adasKey = await keyOf(ada);
  await ada.page.getByRole("button", { name: "Menu" }).click();
  expect(await ada.page.getByRole("tab").allTextContents()).toEqual(["Study", "Mend", "People", "Chat", "Comfort"]);
  await ben.page.reload();
  await standPeg(ben, 1);
  await ada.page.getByRole("button", { name: "Next" }).click();
  await ada.page.getByText("Choose an answer first").waitFor();
  await Promise.all([answer(ada, 1, "6", "=1+1"), answer(ben, 1, "5", "<b>fine</b>")]);

  await experimenter.prints(/P01 is in run 2 of 2: pegs, far/);
  await ben.page.getByText("Take one peg").waitFor();
  await standPeg(ada, 0);
  expect([await keyOf(ada), await keyOf(ben)].map((key) => key === adasKey)).toEqual([true, false]);
  // Until then they need the experimenter's server.
  await ben.page.waitForFunction(() => window.joinery.peer.status().links.some(({ route }) => route === "direct"));
  experimenter.child.kill("SIGKILL");
  await experimenter.ended;
  await standPeg(ben, 1);
  const resumed = start();
  await Promise.all([answer(ada, 2, "2", "slow"), answer(ben, 2, "3", "late")]);
  for (const { page } of [ada, ben]) await page.getByText("your data has arrived").first().waitFor();
  await resumed.prints(/P02 has finished/);

  const table = await report();
  const rows = (name, ...columns) => table(name).map((row) => columns.map((column) => row[column]).join(" "));
  expect(rows("runs", "condition", "view", "places_done")).toEqual([
    "near P01 2",
    "near P02 2",
    "far P01 2",
    "far P02 2",
  ]);
  expect(rows("answers", "answer")).toEqual(["6", "'=1+1", "5", "<b>fine</b>", "2", "slow", "3", "late"]);
  const steps = rows("steps", "run", "view", "place", "participant", "placed");
  for (const seen of ["1 P01", "2 P01", "2 P02"])
    expect(steps).toEqual(expect.arrayContaining([`${seen} peg-1 P01 1`, `${seen} peg-2 P02 1`]));
  expect(steps).toContain("1 P02 peg-2 P02 1");
  expect(rows("drift", "condition", "view", "other_view")).toEqual(["near P01 P02", "far P01 P02"]);
  expect(new Set(rows("delays", "condition", "view", "from"))).toEqual(
    new Set(["near P01 P02", "near P02 P01", "far P01 P02", "far P02 P01"]),
  );
  expect(readFileSync(join(out, "report.html"), "utf8")).toContain("joinery-plot");
  expect([...ada.faults, ...ben.faults].filter((fault) => !/WebSocket|Failed to load/.test(fault))).toEqual([]);
});

test("a confederate does its share and is marked as a bot, and withdrawing deletes a participant's data", async () => {
  const { experimenter, open, report, dir } = await begin({
    participants: 1,
    groupSize: 1,
    confederates: 1,
    conditions: [{ name: "class", mode: "test" }],
  });
  const { page } = await open("P01");
  await experimenter.prints(/P01 has finished/);
  await page.getByText("your data has arrived").first().waitFor();
  const table = await report();
  expect(table("steps").map(({ participant, is_bot }) => [participant, is_bot])).toEqual([
    ["C01", "1"],
    ["C01", "1"],
  ]);
  await page.getByRole("button", { name: "Withdraw" }).click();
  await page.getByRole("button", { name: "Yes, withdraw" }).click();
  await page.getByText("your data is deleted.").first().waitFor();
  await experimenter.prints(/P01 has withdrawn/);
  expect([readdirSync(join(dir, "P01")), (await report())("runs")]).toEqual([["withdrawn"], []]);
});
