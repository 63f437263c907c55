import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { headingOf } from "../../app/input/stance.ts";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { distance, flat } from "../../peer/pose.ts";
import { launchBrowser, type Sight, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand, must } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";

let browser: Browser;
let server: RunningServer;
let tab: Tab;
const link = () => `${server.url}?scene=archway&name=Ada`;

beforeAll(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer()]);
});
beforeEach(async () => {
  tab = await Tab.open(browser, server.url);
});
afterEach(async () => {
  await tab.close();
  expect(tab.faults).toEqual([]);
});
afterAll(async () => {
  await browser.close();
  await server.close();
});

async function atDesk(): Promise<DesktopDriver> {
  await tab.page.goto(link());
  await tab.inRoom();
  return new DesktopDriver(tab);
}

async function holdKey(key: string, what: string, done: (sight: Sight) => boolean): Promise<void> {
  await tab.page.keyboard.down(key);
  await tab.until(what, done);
  await tab.page.keyboard.up(key);
}

test("keys walk, turn and lift, and a refusal shows its reason", async () => {
  await atDesk();
  const start = await tab.look();
  await holdKey("w", "W has walked forward", ({ floor }) => floor.position[2] < start.floor.position[2] - 0.5);
  await holdKey("ArrowLeft", "the view has turned left", ({ floor }) => headingOf(floor.orientation) > 0.3);
  await holdKey("r", "the lift is up", ({ body }) => body.head.position[1] > 2);
  await holdKey("f", "the lift is down", ({ floor }) => floor.position[1] === 0);
  await tab.page.keyboard.press("q");
  await expect.poll(() => tab.page.locator("#message").textContent(), { timeout: 30_000 }).toMatch(/hand is empty/);
});

test("with the mouse captured, Space takes what the crosshair is on", async () => {
  const desktop = await atDesk();
  // Once the mouse is captured the middle of the view aims, not the cursor.
  await desktop.pointAt(gripOf("tool"), 0.04);
  await tab.page.keyboard.press("m");
  await tab.page.locator("#crosshair").waitFor();
  expect(await tab.page.evaluate(() => document.pointerLockElement?.tagName)).toBe("CANVAS");
  await tab.page.getByText("Take the tool").waitFor();
  await tab.page.keyboard.press("Space");
  expect((await tab.until("the tool is in hand", (sight) => inHand(sight, "right"))).kind).toBe("tool");
  const facing = headingOf((await tab.look()).floor.orientation);
  await tab.page.mouse.move(400, 180, { steps: 4 });
  await tab.until(
    "the mouse has turned the view",
    ({ floor }) => Math.abs(headingOf(floor.orientation) - facing) > 0.1,
  );
});

test("looking round does not move the hand that carries a heavy part", async () => {
  const desktop = await atDesk();
  await desktop.take("left", gripOf("post-stack"));
  const hand = ({ body }: Sight) => must(body.left, "left hand").position;
  const lifted = await tab.until(
    "the end is at carrying height",
    (sight) => Math.abs(hand(sight)[1] - 1) < 1e-6 && sight,
  );
  const facing = headingOf(lifted.floor.orientation);
  await holdKey(
    "ArrowLeft",
    "the view has turned away",
    ({ floor }) => Math.cos(headingOf(floor.orientation) - facing) < 0,
  );
  const turned = await tab.look();
  expect(distance(hand(turned), hand(lifted))).toBeLessThan(0.05);
  expect(inHand(turned, "left")?.kind).toBe("post");
});

test("a headset snap turns on the spot, teleports, and drops what it lets go of", async () => {
  const headset = await HeadsetDriver.enter(tab, link());
  const start = await tab.look();
  await headset.nudge({ hand: "right", stick: [1, 0] });
  const turned = await tab.look();
  expect(headingOf(turned.body.head.orientation)).toBeCloseTo(-Math.PI / 6);
  expect(distance(turned.body.head.position, start.body.head.position)).toBeLessThan(0.01);

  await headset.teleportToward([0, 0, 2]);
  expect(distance(flat((await tab.look()).body.head.position), [0, 0, 2])).toBeLessThan(0.5);

  await headset.take("left", gripOf("joiner-stack"));
  await headset.letGo("left");
  expect((await tab.look()).view.entities.find(({ kind }) => kind === "joiner")?.holders).toEqual([]);
});
