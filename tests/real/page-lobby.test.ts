import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { launchBrowser, Tab } from "../support/browser.ts";

const POLL = { timeout: 60_000 };
let browser: Browser;
let server: RunningServer;
const tabs: Tab[] = [];

beforeAll(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer()]);
});
afterEach(async () => {
  const opened = tabs.splice(0);
  const faults = opened.flatMap((tab) => tab.faults);
  await Promise.all(opened.map((tab) => tab.close()));
  expect(faults).toEqual([]);
});
afterAll(async () => {
  await browser.close();
  await server.close();
});

async function visit(path: string): Promise<Tab> {
  const tab = await Tab.open(browser, server.url);
  tabs.push(tab);
  await tab.page.goto(new URL(path, server.url).href);
  return tab;
}

test("one person starts a room, a second types its code, and each sees the other come and go", async () => {
  const host = await visit("");
  await host.page.getByLabel("Your name").fill("Ada");
  await host.page.getByLabel("Archway").check();
  await host.page.getByRole("button", { name: "Start" }).click();
  await host.inRoom();
  const code = await host.page.locator("#room-code").innerText();
  await host.page.getByRole("button", { name: "Copy invitation" }).click();
  await host.page.getByText("Invitation copied").waitFor();
  expect(await host.page.evaluate(() => navigator.clipboard.readText())).toBe(`${server.url}#${code}`);
  expect(host.page.url()).toBe(`${server.url}#${code}`);

  const guest = await visit("");
  await guest.page.getByLabel("Your name").fill("<b>Bo</b>");
  await guest.page.getByLabel("Code or link").fill(code.toUpperCase().replaceAll("-", " "));
  await guest.page.keyboard.press("Enter");
  await guest.inRoom();
  expect(await guest.page.locator("#title").textContent()).toBe("Archway");
  await expect.poll(() => host.people(), POLL).toEqual(["Ada (you)", "<b>Bo</b> direct"]);

  await guest.page.reload();
  await guest.inRoom();
  const { me } = await guest.look();
  await host.until("only the reloaded guest is here", ({ view }) => view.avatars.map(({ id }) => id).join() === me);

  await guest.page.getByRole("link", { name: "Leave" }).click();
  await guest.page.getByLabel("Your name").waitFor();
  await expect.poll(() => host.people(), POLL).toEqual(["Ada (you)"]);
});

test("W4: an invitation asks only for a name, and waits for the room instead of starting it", async () => {
  const code = newRoomCode();
  const guest = await visit(`#${code}`);
  await guest.page.getByLabel("Your name").fill("Bo");
  expect(await guest.page.getByRole("button", { name: "Start" }).count()).toBe(0);
  await guest.page.keyboard.press("Enter");
  await guest.page.getByText("Waiting for someone").waitFor();
  await guest.page.getByText("Nobody is here. Check the code").waitFor();
  expect(await guest.page.evaluate(() => window.joinery?.peer.scene)).toBeUndefined();

  await visit(`?scene=gazebo&name=Ada#${code}`);
  await guest.inRoom();
  expect(await guest.page.locator("#title").textContent()).toBe("Gazebo");
  expect(await guest.page.locator("#waiting").isVisible()).toBe(false);
});

test("the lobby says what is missing or wrong", async () => {
  const { page } = await visit("?scene=pagoda");
  const problem = () => page.getByRole("alert").textContent();
  expect(await problem()).toContain('no scene called "pagoda"');
  await page.getByRole("button", { name: "Start" }).click();
  expect(await problem()).toContain("Give a name");
  await page.getByLabel("Your name").fill("Ada");
  await page.getByLabel("Code or link").fill(server.url);
  await page.getByRole("button", { name: "Join" }).click();
  expect(await problem()).toContain("room's code");

  await page.getByLabel("Your name").fill("A".repeat(41));
  await page.getByRole("button", { name: "Start" }).click();
  expect(await problem()).toContain("it has 41 characters, and the limit is 40");
  await page.goto(`${server.url}?scene=archway&name=${"B".repeat(50)}`);
  expect(await problem()).toContain("it has 50 characters");
});

test("the lobby is usable before A-Frame and the peer are fetched", async () => {
  const tab = await Tab.open(browser, server.url);
  tabs.push(tab);
  const bodies: Promise<Buffer>[] = [];
  tab.page.on("response", (response) => bodies.push(response.body()));
  await tab.page.goto(server.url);
  await tab.page.getByLabel("Your name").fill("Ada");
  expect(gzipSync(Buffer.concat(await Promise.all(bodies))).length).toBeLessThan(150_000);
  expect(await tab.page.evaluate(() => "AFRAME" in window)).toBe(false);
});
