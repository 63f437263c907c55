/** @module-tag long */
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../cli/server.ts";
import { newKey } from "../../peer/access/key-file.ts";
import { keyPairOf } from "../../peer/access/keys.ts";
import { distance, flat } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { launchBrowser, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf } from "../support/browser-driver.ts";
import { HandsDriver } from "../support/browser-hands.ts";
import { enter } from "../support/real-room.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();
const partsIn = async (tab: Tab) => (await tab.look()).view.entities.filter(({ kind }) => kind === "foot").length;

async function openMenu({ page }: Tab, title = "People") {
  const menu = page.getByRole("dialog");
  if (!(await menu.isVisible())) await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("tab", { name: title }).click();
  return menu;
}

async function startInLobby(tab: Tab, name: string): Promise<void> {
  await tab.page.getByLabel("Your name").fill(name);
  await tab.page.getByRole("radio", { name: "Archway" }).check();
  await tab.page.getByRole("button", { name: "Start", exact: true }).click();
  await tab.inRoom();
}

test("in two browsers: knock, admit, gather, mute, make a viewer, remove, go back, and host from another device", async () => {
  const ada = await site.visit();
  await startInLobby(ada, "Ada");
  const invitation = await ada.page.getByLabel("Invitation").inputValue();
  expect([invitation, ada.page.url()]).toEqual([expect.stringMatching(/#[a-z-]{19}&host=[0-9a-f]{32}$/), invitation]);
  const menu = await openMenu(ada);
  await menu.getByLabel("Lock the room").check();

  const ben = await site.open();
  await ben.page.goto(invitation);
  await ben.page.getByLabel("Your name").fill("Ben");
  await ben.page.getByRole("button", { name: "Join" }).click();
  await ben.page.getByText("You have knocked").waitFor();
  await ada.page.locator("#warnings", { hasText: "Ben is knocking" }).waitFor({ state: "attached" });
  await menu.getByRole("button", { name: /^Let Ben #\w{4} in$/ }).click();
  await ben.inRoom();
  await expect.poll(() => ben.people()).toEqual(["Ben (you)", "Ada (host) direct"]);

  const builder = new DesktopDriver(ben);
  await builder.take("left", gripOf("foot-stack"));
  await expect.poll(() => partsIn(ada)).toBe(1);
  await menu.getByLabel("Mute Ben for everyone").check();
  await ben.page.getByText("A host has muted you").waitFor();
  await menu.getByLabel("Role of Ben").selectOption("Viewer");
  await ben.page.locator("#step", { hasText: "You are a viewer here" }).waitFor();
  await ben.until("what he held has dropped", ({ view }) => view.entities.every(({ holders }) => holders.length === 0));
  await menu.getByRole("button", { name: "Gather everyone here" }).click();
  const host = flat((await ada.look()).body.head.position);
  await ben.until("he stands by Ada", ({ floor }) => Math.abs(distance(floor.position, host) - 1.6) < 0.05);

  await openMenu(ada);
  await menu.getByRole("button", { name: "Remove Ben" }).click();
  await menu.getByRole("button", { name: "Yes, remove them" }).click();
  await ben.page.locator("#step", { hasText: "A host has removed you" }).waitFor();
  await expect.poll(() => ada.people()).toEqual(["Ada (you, host)"]);
  await ben.page.reload();
  await ben.page.locator("#step", { hasText: "A host has removed you" }).waitFor();
  await ben.close();

  // The snapshots are in the browser, so they outlast a reload.
  await ada.page.reload();
  await ada.inRoom();
  for (const [state, parts] of [
    [/0 parts taken$/, 0],
    [/1 part taken \(before going back\)$/, 1],
  ]) {
    await openMenu(ada);
    await menu.getByRole("button", { name: state }).last().click();
    await menu.getByRole("button", { name: "Yes, go back" }).click();
    await expect.poll(() => partsIn(ada)).toBe(parts);
  }

  await openMenu(ada);
  const [download] = await Promise.all([
    ada.page.waitForEvent("download"),
    menu.getByRole("button", { name: "Save my key" }).click(),
  ]);
  const laptop = await site.open();
  await laptop.page.goto(invitation);
  const file = { name: download.suggestedFilename(), mimeType: "", buffer: readFileSync(await download.path()) };
  await laptop.page.locator("#key-file").setInputFiles({ ...file, buffer: file.buffer.subarray(0, 50) });
  await laptop.page.getByRole("alert").getByText("not a Joinery key file").waitFor();
  await laptop.page.locator("#key-file").setInputFiles(file);
  await laptop.page.getByText("This browser now has Ada's key").waitFor();
  await laptop.page.getByRole("button", { name: "Join" }).click();
  await laptop.inRoom();
  await expect.poll(async () => (await laptop.people())[0]).toBe("Ada (you, host)");
  expect(await partsIn(laptop)).toBe(1);
}, 300_000);

test("a site that needs its key asks for it", async () => {
  const siteKey = "our school's own key";
  const [server, browser] = await Promise.all([startServer({ siteKey }), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), server.close()]));
  const tab = await Tab.open(browser, server.url);
  await tab.page.goto(server.url);
  await startInLobby(tab, "Ada");
  await tab.page.getByText("This site needs its key").waitFor();
  const menu = await openMenu(tab, "Room");
  await menu.getByLabel("Site key").fill(siteKey);
  await menu.getByLabel("Site key").press("Enter");
  await menu.getByLabel("Site key").waitFor({ state: "detached" });
  expect(await tab.page.evaluate(() => window.joinery?.transport.status().problem)).toBeUndefined();
  expect(tab.faults).toEqual([]);
});

test("a host in a headset lets someone in, and removes them", async (scope) => {
  const key = newKey();
  const room = `#${newRoomCode()}&host=${keyPairOf(key).fingerprint}`;
  const tab = await site.open();
  await tab.page.addInitScript((stored) => localStorage.setItem("joinery.keys.1", stored), JSON.stringify([{ key }]));
  const hands = await HandsDriver.enter(tab, site.link(`?scene=archway&name=Ada${room}`));
  for (const button of ["Menu", "People"]) await hands.press(button);
  await hands.press("Off", { beside: "Lock the room" });
  await expect.poll(() => tab.page.evaluate(() => window.joinery?.peer.access.isLocked)).toBe(true);

  const { access, id } = await enter(scope, site.link(`?name=Ben${room}`), { waitForScene: false });
  await hands.press(`Let Ben #${access.keyOf(id).slice(0, 4)} in`);
  await tab.until("Ben is here", ({ view }) => view.avatars.length === 1);
  // What is said of Ben changes until his link is direct, and moves the buttons below it.
  await tab.page.waitForFunction(() =>
    window.joinery?.display.panel?.cells.some(({ text }) => text?.startsWith("No voice: a bot")),
  );
  for (const button of ["More", "Remove Ben", "Yes, remove them"]) await hands.press(button);
  await expect.poll(() => access.isRemoved).toBe(true);
});
