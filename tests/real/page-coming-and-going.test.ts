/** @module-tag long */
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Peer } from "../../assembly/api.ts";
import { startServer } from "../../cli/server.ts";
import { type ConnectOptions, connect } from "../../lab/connect.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { launchBrowser, Tab } from "../support/browser.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { openRawTab } from "../support/browser-raw.ts";

let browser: Browser;

beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function newRoom() {
  const server = await startServer();
  onTestFinished(() => server.close());
  const code = newRoomCode();
  return { server, link: `${server.url}?name=Ada#${code}`, starter: `${server.url}?scene=archway&name=Ada#${code}` };
}

/** A peer in Node, who checks on every frame that nobody appears twice. */
async function watch(link: string, options: ConnectOptions = { name: "Bo" }): Promise<Peer> {
  const watcher = await connect(link, options);
  let mostAvatars = 0;
  watcher.on("frame", () => {
    mostAvatars = Math.max(mostAvatars, watcher.view().avatars.length);
  });
  onTestFinished(() => {
    watcher.leave();
    expect(mostAvatars).toBe(1);
  });
  return watcher;
}

async function open(server: string): Promise<Tab> {
  const tab = await Tab.open(browser, server);
  onTestFinished(() => tab.close());
  return tab;
}

const seenBy = (peer: Peer) => () => peer.view().avatars.map(({ name, away }) => (away ? `${name}, away` : name));

test("a page from the back/forward cache rejoins; hidden, it is away, lets go, stays, and resumes", async () => {
  const { server, link, starter } = await newRoom();
  // Chromium caches no page that has WebRTC links, so this one starts alone.
  const tab = await openRawTab(starter);
  const peerId = () => tab.evaluate(() => window.joinery?.peer.id);
  // Nor does it cache one that is still downloading, and the physics comes last.
  const hasPhysics = () =>
    tab.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => name.includes("rapier")));
  await expect.poll(hasPhysics).toBe(true);
  const firstId = await peerId();
  await tab.evaluate(() => document.body.classList.add("never-reloaded"));
  await tab.navigate(`${server.url}icon.svg`);
  await expect.poll(() => tab.evaluate(() => location.pathname)).toBe("/icon.svg");
  await tab.evaluate(() => history.back());
  await expect.poll(async () => ![undefined, firstId].includes(await peerId())).toBe(true);
  expect(await tab.evaluate(() => document.body.className)).toContain("never-reloaded");

  const watcher = await watch(link);
  const toolHolders = () => watcher.view().entities.find(({ kind }) => kind === "tool")?.holders.length;
  const grabTool = () =>
    tab.evaluate(() => {
      const peer = window.joinery?.peer;
      const position = peer?.view().entities.find(({ kind }) => kind === "tool")?.grips[0];
      if (position) peer?.track({ ...peer.body, right: { position, orientation: [0, 0, 0, 1] } });
      return peer?.grab("right").ok;
    });
  await expect.poll(grabTool).toBe(true);
  await expect.poll(toolHolders).toBe(1);

  await tab.hide();
  await expect.poll(seenBy(watcher)).toEqual(["Ada, away"]);
  expect(await tab.evaluate(() => document.visibilityState)).toBe("hidden");
  await expect.poll(toolHolders).toBe(0);
  expect(seenBy(watcher)()).toEqual(["Ada, away"]);
  await tab.show();
  await expect.poll(seenBy(watcher)).toEqual(["Ada"]);
});

test("a lifted headset is away until it is put back, and is told when the server goes", async () => {
  const { server, link, starter } = await newRoom();
  const watcher = await watch(starter, { name: "Shed", invisible: true });
  const { tab } = await HeadsetDriver.enter(await open(server.url), link);
  await expect.poll(() => tab.people()).toEqual(["Ada (you)", "Shed (keeps this room) direct"]);
  await tab.page.evaluate(() => window.emulated.updateVisibilityState("hidden"));
  await expect.poll(seenBy(watcher)).toEqual(["Ada, away"]);
  await tab.page.evaluate(() => window.emulated.updateVisibilityState("visible"));
  await expect.poll(seenBy(watcher)).toEqual(["Ada"]);
  expect(tab.faults).toEqual([]);

  const isAlerted = () =>
    tab.page.evaluate(() => window.joinery?.stage.element.object3D.getObjectByName("alert")?.visible);
  expect(await isAlerted()).toBe(false);
  await server.close();
  await expect.poll(isAlerted).toBe(true);
  expect(await tab.page.locator("#warnings").textContent()).toContain("nobody new can join");
});

test("leaving and rejoining needs no reload, and leaves nothing behind", async () => {
  const { server, link, starter } = await newRoom();
  const watcher = await watch(starter);
  const tab = await open(server.url);
  const { page } = tab;
  const devTools = await page.context().newCDPSession(page);
  let loads = 0;
  page.on("load", () => loads++);

  async function listenersOn(expression: string): Promise<number> {
    const { objectId = "" } = (await devTools.send("Runtime.evaluate", { expression })).result;
    return (await devTools.send("DOMDebugger.getEventListeners", { objectId, depth: -1 })).listeners.length;
  }
  async function stayAndLeave() {
    await tab.inRoom();
    await expect.poll(() => tab.people()).toEqual(["Ada (you)", "Bo direct"]);
    await expect.poll(seenBy(watcher)).toEqual(["Ada"]);
    const scene = await page.evaluateHandle(() => window.joinery?.stage.element.object3D);
    const peer = await page.evaluateHandle(() => window.joinery && new WeakRef(window.joinery.peer));
    await page.getByRole("link", { name: "Leave" }).click();
    await page.getByRole("button", { name: "Remove" }).waitFor();
    await expect.poll(seenBy(watcher)).toEqual([]);
    await expect.poll(() => page.workers().length).toBe(0);
    const isCollected = () => page.requestGC().then(() => peer.evaluate((weak) => weak?.deref() === undefined));
    await expect.poll(isCollected).toBe(true);
    return {
      scenes: await page.locator("a-scene").count(),
      objects: await scene.evaluate((root) => root?.getObjectsByProperty("isObject3D", true).length),
      listeners: [await listenersOn("window"), await listenersOn("document")],
    };
  }

  await page.goto(link);
  const leftOnce = await stayAndLeave();
  await page.getByRole("button", { name: "Open", exact: true }).click();
  expect(await stayAndLeave()).toEqual(leftOnce);
  await page.goBack();
  await tab.inRoom();
  await expect.poll(seenBy(watcher)).toEqual(["Ada"]);
  watcher.setAway(true);
  await expect.poll(() => tab.people()).toEqual(["Ada (you)", "Bo (away) direct"]);
  expect({ loads, faults: tab.faults }).toEqual({ loads: 1, faults: [] });
});
