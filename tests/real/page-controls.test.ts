/** @module-tag long */
import { expect, test } from "vitest";
import { headingOf } from "../../app/input/stance.ts";
import { distance } from "../../peer/math.ts";
import type { Sight, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand, must } from "../support/browser-driver.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();
let tab: Tab;

async function atDesk(): Promise<DesktopDriver> {
  tab = await site.enter("?scene=archway&name=Ada");
  return new DesktopDriver(tab);
}

async function holdKey(key: string, what: string, done: (sight: Sight) => boolean): Promise<void> {
  await tab.page.keyboard.down(key);
  await tab.until(what, done);
  await tab.page.keyboard.up(key);
}

test("keys walk, turn, lift, mark and point, and a refusal shows its reason", async () => {
  await atDesk();
  const start = await tab.lookOnceStill();
  await holdKey("w", "W has walked forward", ({ floor }) => floor.position[2] < start.floor.position[2] - 0.5);
  const leftward = headingOf(start.floor.orientation) + 0.3;
  await holdKey("ArrowLeft", "the view has turned left", ({ floor }) => headingOf(floor.orientation) > leftward);
  await holdKey("r", "the lift is up", ({ body }) => body.head.position[1] > 2);
  await holdKey("f", "the lift is down", ({ floor }) => floor.position[1] === 0);
  await tab.page.keyboard.press("x");
  await tab.until("X has marked a spot", ({ view }) => view.marks[0]);
  await holdKey("g", "G has stretched an arm", ({ body }) => must(body.right, "right hand").position[1] > 1.1);
  await tab.page.keyboard.press("q");
  await expect.poll(() => tab.page.locator("#message").textContent()).toMatch(/hand is empty/);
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
  const facing = headingOf((await tab.lookOnceStill()).floor.orientation);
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
