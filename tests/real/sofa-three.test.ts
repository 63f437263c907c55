/** @module-tag long */
// examples/sofa/three.html, between browsers. It imports what `npm run build` made.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { PerspectiveCamera, Vector3 } from "three";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { newRoomCode, type Room, type Vec3 } from "../../core.ts";
import { launchBrowser, Tab, VIEWPORT } from "../support/browser.ts";
import { emulateHeadset } from "../support/browser-headset.ts";
import { CHECKOUT } from "../support/programs.ts";

declare const room: Room;

const LAMP: Vec3 = [-1.6, 1.4, -3.5];
const outDir = mkdtempSync(join(tmpdir(), "joinery-"));
let browser: Browser;
let server: RunningServer;

beforeAll(async () => {
  const root = join(CHECKOUT, "examples/sofa");
  const rolldownOptions = { input: join(root, "three.html") };
  await build({ configFile: false, root, logLevel: "error", build: { outDir, minify: false, rolldownOptions } });
  [browser, server] = await Promise.all([launchBrowser(), startServer({ root: outDir })]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(outDir, { recursive: true });
});

async function visit(code: string, input?: "controller" | "hand"): Promise<Tab> {
  const tab = await Tab.open(browser, server.url, { drawing: true });
  onTestFinished(async () => {
    await tab.close();
    expect(tab.faults).toEqual([]);
  });
  const link = `${server.url}three.html#${code}`;
  await (input ? emulateHeadset(tab, link, input) : tab.page.goto(link));
  await tab.page.waitForFunction(() => "room" in window);
  return tab;
}

const sofaOn = ({ page }: Tab) =>
  page.evaluate(() => ({ at: room.entity("sofa")?.readPose().position, holders: room.entity("sofa")?.holders.length }));
const isLitOn = ({ page }: Tab) => page.evaluate(() => room.entity("lamp")?.get("on"));
const otherOn = ({ page }: Tab, part: "head" | "right") =>
  page.evaluate((name) => [...room.participants()][0]?.readPose(name), part);
const near = (position: number[], digits = 1) => position.map((each) => expect.closeTo(each, digits));

/** Each visitor starts somewhere of their own, which the other can see. */
async function headOf(watcher: Tab) {
  await expect.poll(async () => (await otherOn(watcher, "head"))?.orientation[0]).toBeCloseTo(Math.sin(-0.1), 2);
  return (await otherOn(watcher, "head")) ?? expect.unreachable();
}

async function mouseOf({ page }: Tab, watcher: Tab) {
  const { position, orientation } = await headOf(watcher);
  const { width, height } = VIEWPORT;
  const camera = new PerspectiveCamera(60, width / height);
  camera.position.fromArray(position);
  camera.quaternion.fromArray(orientation);
  camera.updateMatrixWorld();
  return (point: Vec3) => {
    const { x, y } = new Vector3(...point).project(camera);
    return page.mouse.move(((1 + x) * width) / 2, ((1 - y) * height) / 2, { steps: 4 });
  };
}

test("two people carry the sofa by mouse and switch the lamp, and it is all there for one who returns alone", async () => {
  const code = newRoomCode();
  const [ada, ben] = [await visit(code), await visit(code)];
  const [moveAda, moveBen] = [await mouseOf(ada, ben), await mouseOf(ben, ada)];
  await moveAda(LAMP);
  await ada.page.mouse.down();
  await ada.page.mouse.up();
  await expect.poll(() => isLitOn(ben)).toBe(true);

  await moveAda([-0.8, 0.25, -2.6]);
  await ada.page.mouse.down();
  await expect.poll(async () => (await sofaOn(ben)).holders).toBe(1);
  await moveBen([0.8, 0.25, -2.6]);
  await ben.page.mouse.down();
  await expect.poll(async () => (await sofaOn(ada)).holders).toBe(2);
  await Promise.all([moveAda([-0.3, 1, -2.75]), moveBen([1.3, 1, -2.75])]);
  for (const tab of [ada, ben]) await expect.poll(() => sofaOn(tab)).toEqual({ at: near([0.5, 1, -3.15]), holders: 2 });
  await Promise.all([ada.page.mouse.up(), ben.page.mouse.up()]);
  await expect.poll(async () => (await sofaOn(ada)).holders).toBe(0);
  const digests = () => Promise.all([ada, ben].map(({ page }) => page.evaluate(() => room.digest())));
  await expect.poll(async () => new Set(await digests()).size).toBe(1);
  // The loop that goes on in a hidden tab has been bundled too.
  expect(ada.page.workers()).not.toEqual([]);

  const [digest] = await digests();
  await ben.page.goto("about:blank");
  await expect.poll(() => ada.page.evaluate(() => [...room.participants()].length), { timeout: 5_000 }).toBe(0);
  // The last change is made in the very task that leaves the page.
  await ada.page.evaluate(() => {
    room.entity("lamp")?.set("on", false);
    location.href = "about:blank";
  });
  await ada.page.waitForURL("about:blank");
  const returnAlone = async ({ page }: Tab): Promise<void> => {
    await page.goto(`${server.url}three.html#${code}`);
    await page.waitForFunction(() => "room" in window);
  };
  await returnAlone(ben);
  expect(await ben.page.evaluate(() => room.digest())).toBe(digest);
  await ben.page.goto("about:blank");
  await returnAlone(ada);
  expect([await isLitOn(ada), (await sofaOn(ada)).at]).toEqual([false, near([0.5, 1, -3.15], 0)]);
});

test.each(["controller", "hand"] as const)("an emulated %s lifts the sofa and switches the lamp", async (input) => {
  const code = newRoomCode();
  const [wearer, watcher] = [await visit(code, input), await visit(code)];
  const [x, , z] = (await headOf(watcher)).position;
  await wearer.page.getByRole("button", { name: "ENTER VR" }).click();
  await expect.poll(() => otherOn(watcher, "right")).toBeDefined();
  const fingers = await watcher.page.evaluate(() => [...room.participants()][0]?.readFingers("right")?.length);
  expect(fingers).toBe(input === "hand" ? 25 : undefined);

  async function reach([toX, toY, toZ]: Vec3): Promise<void> {
    await wearer.page.evaluate(
      ({ kind, to }) => {
        const device = (kind === "hand" ? window.emulated.hands : window.emulated.controllers).right;
        device?.position.set(to.x, to.y, to.z);
        device?.quaternion.set(0, 0, 0, 1);
      },
      { kind: input, to: { x: toX - x, y: toY, z: toZ - z } },
    );
    await expect.poll(async () => (await otherOn(watcher, "right"))?.position).toEqual(near([toX, toY, toZ], 0.5));
  }
  const press = (value: number) =>
    wearer.page.evaluate(
      ({ kind, value }) => {
        if (kind === "hand") window.emulated.hands.right?.updatePinchValue(value);
        else window.emulated.controllers.right?.updateButtonValue("trigger", value);
      },
      { kind: input, value },
    );

  await reach([1, 0.25, -3]);
  await press(1);
  await expect.poll(async () => (await sofaOn(watcher)).holders).toBe(1);
  await reach([1, 1.25, -3]);
  await expect.poll(async () => (await sofaOn(watcher)).at?.[1]).toBeCloseTo(1.25, 1);
  await press(0);
  await expect.poll(async () => (await sofaOn(watcher)).holders).toBe(0);

  await reach([LAMP[0], LAMP[1], -1]);
  await press(1);
  await expect.poll(() => isLitOn(watcher)).toBe(true);
});
