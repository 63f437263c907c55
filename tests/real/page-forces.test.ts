/** @module-tag long */
import { expect, test } from "vitest";
import { add, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { wayAlongPath } from "../support/bearing.ts";
import type { Sight, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand, must } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { onFace } from "../support/forces.ts";
import { savedScene } from "../support/own-scene.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

const endingIn = ({ view }: Sight) => view.challenge?.ending;
const cubeIn = ({ view }: Sight): Vec3 => must(view.entities[0], "cube").pose.position;
const pressesIn = ({ view }: Sight) => view.challenge?.forces.length;

async function meet(scene: string) {
  const code = newRoomCode();
  const [desk, headset] = await Promise.all([
    site.enter(`?scene=${scene}&name=Desk#${code}`),
    site.open().then((tab) => HeadsetDriver.enter(tab, site.link(`?name=Headset#${code}`))),
  ]);
  await headset.tab.until("the scene has come", ({ view }) => view.challenge);
  return { desktop: new DesktopDriver(desk), headset };
}

async function expectSameSuccess(...tabs: Tab[]): Promise<void> {
  const [first, second] = await Promise.all(tabs.map((tab) => tab.until("it has ended", endingIn)));
  expect(first?.succeeded).toBe(true);
  expect(second).toEqual(first);
}

test("a desktop and a headset lift the cube, and the controller shakes with the force", async () => {
  const { desktop, headset } = await meet("cube");
  const pressing = (depth: number, height?: number) => onFace(1, depth, height) as Vec3;
  await headset.glide("right", add(must((await headset.tab.look()).body.right, "hand").position, [0, 0.4, 0]), 100);
  await headset.glide("left", add(must((await headset.tab.look()).body.left, "hand").position, [0, 0.4, 0]), 100);
  await headset.goTo([1.3, 1, 0]);
  await headset.glide("right", pressing(-0.2, 1.4), 200);
  await headset.glide("right", pressing(-0.05), 300);
  expect(await headset.vibration("right")).toBe(0);
  await headset.glide("right", pressing(0.004), 500);
  await expect.poll(() => headset.vibration("right")).toBeGreaterThan(0);
  const light = await headset.vibration("right");

  await desktop.tab.until("the headset's press shows", (sight) => pressesIn(sight) === 1);
  await desktop.click(cubeIn);
  await headset.tab.until("both press", (sight) => pressesIn(sight) === 2);
  await headset.glide("right", pressing(0.035), 300);
  await expect.poll(() => headset.vibration("right")).toBeGreaterThan(3 * light);
  expect(await headset.vibration("left")).toBe(0);

  await desktop.tab.page.keyboard.down("r");
  await headset.tab.until("the cube is high", async (sight) => {
    const [x, height, z] = cubeIn(sight);
    // If the desk was late to press back, the cube has slid away from where it began.
    const depth = pressesIn(sight) === 2 ? 0.035 : 0.004;
    await headset.glide("right", add(pressing(depth, height + 0.07), [x, 0, z]), 100);
    return height > 1.35;
  });
  await desktop.tab.page.keyboard.up("r");
  await expectSameSuccess(desktop.tab, headset.tab);
  await expect.poll(() => desktop.tab.page.locator("#finish").innerText()).toContain("Cube finished!");
}, 240_000);

test("a desktop and a headset carry the stretcher to the red square", {
  timeout: 420_000,
}, async () => {
  const { desktop, headset } = await meet("stretcher");
  await Promise.all([desktop.take("left", gripOf("stretcher", 0)), headset.take("left", gripOf("stretcher", 1))]);
  await headset.glide("left", add(must((await headset.tab.look()).body.left, "hand").position, [0, 0.3, 0]), 1_000);
  await expect.poll(() => headset.vibration("left")).toBeGreaterThan(0);

  // A page that stalls on a busy machine can lose its handle. Both would stop, while that one took it again.
  const move = async (driver: DesktopDriver | HeadsetDriver, grip: number, sight: Sight) => {
    const held = inHand(sight, "left");
    await driver.walk(held?.holders.length === 2 ? wayAlongPath(sight.view, sight.me) : [0, 0, 0], sight);
    if (!held) await driver.take("left", gripOf("stretcher", grip));
  };
  const carry = (driver: DesktopDriver | HeadsetDriver, grip: number) =>
    driver.tab.until(
      "the stretcher has arrived",
      async (sight) => endingIn(sight) ?? move(driver, grip, sight),
      300_000,
    );
  await Promise.all([carry(desktop, 0), carry(headset, 1)]);
  await expectSameSuccess(desktop.tab, headset.tab);
  await expect.poll(() => desktop.tab.page.locator("#finish").innerText()).toMatch(/Off the path by \d+ cm/);
});

test("the lobby chooses a room's timing, a friend gets it too, and a link with a wrong one is told so", async () => {
  const { page } = await site.visit("?scene=cube&name=Ada&timing=sundial");
  await expect.poll(() => page.getByRole("alert").textContent()).toContain('no timing policy called "sundial"');
  await page.getByLabel("Timing policy").selectOption("bucket");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await page.locator("#task").waitFor();

  const friend = (await site.enter(`?name=Bo${new URL(page.url()).hash}`)).page;
  await friend.getByRole("button", { name: "Menu" }).click();
  await friend.getByRole("tab", { name: "Network" }).click();
  await friend.getByText("This room's policy is bucket").waitFor();
  await friend.getByLabel("Perception filter").check();
  await friend.waitForFunction(() => window.joinery?.peer.filtersPerception);
});

test("a scene file's own timing holds when the lobby chooses none", async () => {
  const cube = builtInScenes.get("cube");
  const scene = { ...cube, challenge: { ...cube.challenge, timing: "lockstep" } };
  const { page } = await site.visit();
  await page.getByLabel("Your name").fill("Ada");
  await page.locator("#scene-file").setInputFiles(savedScene(JSON.stringify(scene)));
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("tab", { name: "Network" }).click();
  await page.getByText("This room's policy is lockstep").waitFor();
});
