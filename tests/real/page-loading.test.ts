import type { Route } from "playwright-core";
import { expect, test } from "vitest";
import type { Tab } from "../support/browser.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

const FAILED = "logged: Failed to load resource: net::ERR_FAILED";
const abort = (route: Route) => route.abort();

/** The browser logs each failed request, and nothing else may have gone wrong. */
function expectOnlyFailedRequests(tab: Tab): void {
  expect(new Set(tab.faults.splice(0))).toEqual(new Set([FAILED]));
}

test("physics that does not arrive is fetched again until it does, and what hung in the air then falls", async () => {
  const tab = await site.open();
  const { page } = tab;
  let failures = 0;
  const addresses = new Set<string>();
  await page.route(/rapier/, (route) => {
    addresses.add(route.request().url());
    failures++;
    return route.abort();
  });
  await page.goto(site.link("?scene=archway&name=Ada"));
  const warning = page.getByText("The physics has not loaded yet");
  await warning.waitFor();
  const screw = await page.evaluate(() => {
    const peer = window.joinery?.peer;
    const position = peer?.view().entities.find(({ kind }) => kind === "screw-stack")?.grips[0];
    if (!peer || !position) throw new Error("there is no stack of screws");
    peer.track({ ...peer.body, left: { position, orientation: [0, 0, 0, 1] } });
    const outcome = peer.grab("left");
    peer.track({ ...peer.body, left: { position: [0, 1.5, 9], orientation: [0, 0, 0, 1] } });
    peer.release("left");
    return outcome.ok && outcome.entity;
  });
  const height = async () => (await tab.look()).view.entities.find(({ id }) => id === screw)?.pose.position[1];
  const failuresAtRelease = failures;
  await expect.poll(() => failures).toBeGreaterThan(failuresAtRelease);
  expect(await height()).toBeGreaterThan(0.5);
  expect(addresses.size).toBe(failures);

  await page.unroute(/rapier/);
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await warning.waitFor({ state: "detached" });
  await expect.poll(height).toBeLessThan(0.1);
  expectOnlyFailedRequests(tab);
});

test("the list of served scenes is asked for again, and so is a scene", async () => {
  const tab = await site.open();
  const { page } = tab;
  await page.route("**/scenes.json", (route) => route.fulfill({ json: [{ name: "pump", title: "Pump" }] }));
  await page.route("**/pump.scene", (route) => route.fulfill({ status: 204 }));
  await page.route("**/scenes.json", abort, { times: 1 });
  await page.route("**/pump.scene", abort, { times: 2 });
  const answered = page.waitForResponse("**/pump.scene");
  await page.goto(site.link("?scene=pump&name=Ada"));
  expect((await answered).status()).toBe(204);
  await page.close();
  expect(tab.faults.splice(0).filter((fault) => fault === FAILED)).toHaveLength(3);
});

test("when the room's code does not arrive the page says to reload, and that enters the room", async () => {
  const tab = await site.open();
  await tab.page.route(/assets\/room-/, abort);
  await tab.page.goto(site.link("?scene=archway&name=Ada"));
  await tab.page.getByText("Check your connection, then reload the page").waitFor();
  await tab.page.unroute(/assets\/room-/);
  await tab.page.reload();
  await tab.inRoom();
  expect(tab.faults.splice(0)).toContain(FAILED);
});
