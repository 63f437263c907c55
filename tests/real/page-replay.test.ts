/** @module-tag long */
import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { readRecording } from "../../assembly/recording/recording.ts";
import { connect } from "../../lab/connect.ts";
import { IDENTITY, toWorld } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { violationsIn } from "../support/axe.ts";
import { must } from "../support/browser-driver.ts";
import { emulateHeadset } from "../support/browser-headset.ts";
import { palmUp, rayFrom, spotOn } from "../support/headset-panel.ts";
import { put, take } from "../support/moves.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

const playheadIn = (page: Page) => page.evaluate(() => ({ ...window.joineryReplay?.playhead }));
const standingIn = (page: Page) => page.evaluate(() => window.joineryReplay?.stance.spot[2] ?? 0);

/** Aims the right controller at a button of the left wrist or the menu, and pulls the trigger. */
async function pressInHeadset(page: Page, text: string): Promise<void> {
  const find = async () =>
    spotOn(JSON.parse(await page.evaluate(() => JSON.stringify(window.joineryReplay?.display.panel ?? null))), text);
  await page.evaluate(
    ({ position, orientation }) => {
      window.emulated.controllers.left?.position.set(...position);
      window.emulated.controllers.left?.quaternion.set(...orientation);
    },
    palmUp("left", { ...IDENTITY, position: [0, 1.6, 0] }),
  );
  await expect.poll(find).toBeDefined();
  await page.evaluate(
    async ({ position, orientation }) => {
      const controller = window.emulated.controllers.right;
      controller?.position.set(...position);
      controller?.quaternion.set(...orientation);
      for (const amount of [0, 1, 0]) {
        controller?.updateButtonValue("trigger", amount);
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      }
    },
    rayFrom([0.25, 1.45, -0.05], must(await find(), text)),
  );
}

test("a room is recorded in sight of everyone, and played back at a desk and in a headset", async () => {
  const code = newRoomCode();
  const tab = await site.open({ viewport: { width: 900, height: 600 } });
  const { page } = tab;
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await emulateHeadset(tab, site.link(`?scene=archway&name=Ada#${code}`), "controller");
  await button("Menu").click();
  await button("Record this room").click();

  const bo = await connect(site.link(`#${code}`), { name: "<b>Bo" });
  onTestFinished(() => bo.leave());
  await expect.poll(() => bo.status().recorders).toMatchObject([{ name: "Ada" }]);
  bo.record(() => {});
  await page.getByText("You and <b>Bo are recording this room").waitFor();
  const { kind, pose } = must(bo.view().places[0], "place");
  take(bo, "left", `${kind}-stack`);
  put(bo, "left", toWorld(pose, must(bo.scene?.kinds.get(kind)?.grips[0], "grip")));
  await tab.until("both have it built", ({ view, digest }) => view.progress.done === 1 && digest === bo.digest());
  await button("Menu").click();
  await button("Stop recording").click();
  await page.getByText("<b>Bo is recording this room").waitFor();
  await page.getByRole("link", { name: "Leave" }).click();

  const [saved] = await Promise.all([page.waitForEvent("download"), button("Save").click()]);
  const file = await readFile(await saved.path());
  const recording = readRecording(file);
  expect(saved.suggestedFilename()).toBe("archway.joinrec");
  expect(recording.digestAt(recording.durationMs)).toBe(bo.digest());
  bo.leave();

  const sockets: string[] = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await button("Play").click();
  const count = () => page.locator("#count").textContent();
  // Unlike a click, a key does not wait for its control to be shown.
  await page.getByText("A recording by Ada.").waitFor();
  await page.getByLabel("Position").press("End");
  await expect.poll(count).toBe("1 of 8");
  await button("Play").waitFor();
  await page.getByLabel("Position").press("Home");
  await expect.poll(count).toBe("0 of 8");
  await page.getByLabel("Position").press("ArrowRight");
  expect(await playheadIn(page)).toMatchObject({ atMs: Math.min(1_000, recording.durationMs), isPlaying: false });
  const from = await standingIn(page);
  await page.keyboard.down("w");
  await expect.poll(() => standingIn(page)).toBeLessThan(from - 0.1);
  await page.keyboard.up("w");
  expect(await violationsIn(page)).toEqual([]);

  await button("Enter VR").click();
  await pressInHeadset(page, "Back 10 s");
  await pressInHeadset(page, "Speed 1×");
  expect(await playheadIn(page)).toMatchObject({ atMs: 0, speed: 2 });
  await pressInHeadset(page, "Play");
  await expect.poll(() => playheadIn(page)).toMatchObject({ atMs: recording.durationMs });
  await pressInHeadset(page, "Menu");
  await pressInHeadset(page, "Back to the lobby");

  const choose = async (buffer: Buffer): Promise<void> => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Play a file…").click()]);
    await chooser.setFiles({ name: "a.joinrec", mimeType: "application/octet-stream", buffer });
  };
  await page.getByRole("list", { name: "Your recordings" }).getByRole("button", { name: "Remove" }).click();
  await button("Remove for good").click();
  await page.getByText("To make one").waitFor();
  await choose(Buffer.from("a letter"));
  await page.getByText("this is not a Joinery recording").waitFor();
  await choose(file.subarray(0, -20));
  await page.getByText("A recording by Ada. It was cut short").waitFor();
  expect(sockets).toEqual([]);
});

test("recording goes on after a reload and says so, but not after stopping, leaving or a new room", async () => {
  const tab = await site.enter(`?scene=archway&name=Ada#${newRoomCode()}`, { viewport: { width: 900, height: 600 } });
  const { page } = tab;
  const button = (name: string) => page.getByRole("button", { name, exact: true }).first();
  const choose = async (name: string): Promise<void> => {
    await button("Menu").click();
    await button(name).click();
  };
  const isRecording = async (): Promise<boolean> => {
    await tab.inRoom();
    return page.evaluate(() => window.joinery?.peer.status().recorders.length === 1);
  };

  await choose("Record this room");
  await page.getByText("You are recording").waitFor();
  await page.reload();
  await page.getByText("recording goes on in a new part. The earlier part is in the lobby").waitFor();
  expect(await isRecording()).toBe(true);
  await choose("Stop recording");
  await page.reload();
  expect(await isRecording()).toBe(false);

  await choose("Record this room");
  await page.getByRole("link", { name: "Leave" }).click();
  await expect.poll(() => page.getByRole("list", { name: "Your recordings" }).getByRole("listitem").count()).toBe(3);
  await button("Open").click();
  expect(await isRecording()).toBe(false);

  await choose("Record this room");
  await choose("Start again");
  await page.getByText("Recording has stopped").waitFor();
  expect(await isRecording()).toBe(false);
});
