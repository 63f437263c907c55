// These run what `npm run build` made.
/** @module-tag long */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../lab/connect.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { launchBrowser, Tab } from "../support/browser.ts";
import { asGlb, pyramid, savedScene, withModel } from "../support/own-scene.ts";
import { CHECKOUT, joinery, temporaryFolder } from "../support/programs.ts";

const PUMP = join(CHECKOUT, "examples/pump");

test("init writes a scene that passes check, and never overwrites", async () => {
  const file = join(temporaryFolder(), "my bench.jsonc");
  expect(await joinery("init", file).ended).toMatchObject({ status: 0 });
  expect(await joinery("init", file).ended).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("already there"),
  });
  expect(await joinery("check", file).ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/1 bot built 2 of 3 places, and stuck at seat[\s\S]*It needs 2 people/),
  });
  const spoilt = savedScene(readFileSync(file, "utf8").replace('"kind": "leg"', '"kind": "lag"'));
  expect(await joinery("check", spoilt).ended).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/bench\.jsonc:\d+: .*Did you mean "leg"/),
  });
});

/** Draws only the models, and counts magenta pixels. */
function modelPixels(): number {
  const { stage } = window.joinery ?? {};
  if (!stage) return 0;
  const { renderer, object3D: world } = stage.element;
  const camera = stage.camera.clone(false);
  camera.position.set(-0.7, 0.7, 1.8);
  camera.lookAt(-1.5, 0.6, 1.8);
  camera.layers.set(5);
  world.traverse((each) => {
    const { isLight, geometry } = each as { isLight?: boolean; geometry?: { name: string } };
    if (isLight || geometry?.name === "model") each.layers.enable(5);
  });
  world.visible = true;
  renderer.render(world, camera);
  world.visible = false;
  const gl = renderer.getContext();
  const pixels = new Uint8Array(4 * gl.drawingBufferWidth * gl.drawingBufferHeight);
  gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const isMagenta = (at: number) => Math.min(pixels[at] ?? 0, pixels[at + 2] ?? 0) > 60 + (pixels[at + 1] ?? 0);
  return pixels.filter((_, at) => at % 4 === 0 && isMagenta(at)).length;
}

test("a scene is served, dropped or chosen, and a browser that has only the link draws its model", async () => {
  const [text, glb] = [withModel("leg.glb"), await asGlb(pyramid(50_000))];
  const server = joinery("serve", "--port", "0", "--scene", savedScene(text, { "leg.glb": glb }));
  const [url, browser] = await Promise.all([server.prints(/http:\/\/localhost:\d+\//), launchBrowser()]);
  onTestFinished(() => browser.close());
  const code = newRoomCode();
  const starter = await connect(`${url}?scene=bench#${code}`);
  onTestFinished(() => starter.leave());

  const tab = await Tab.open(browser, url);
  const { page } = tab;
  await page.goto(`${url}?name=Bo#${code}`);
  await expect.poll(() => page.evaluate(modelPixels)).toBeGreaterThan(1_000);
  starter.leave();

  const drop = (files: [name: string, bytes: number[]][]) =>
    page.evaluate((given) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of given) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.querySelector("#lobby")?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, files);
  const held = () =>
    page.evaluate(() => {
      const scene = window.joinery?.peer.scene;
      return scene?.models.get("leg.glb")?.bytes && scene.title;
    });
  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByRole("radio", { name: "Garden bench" }).check();
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect.poll(held).toBe("Garden bench");

  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByLabel("Your name").waitFor();
  const scene: [string, number[]] = ["pew.jsonc", [...Buffer.from(text.replace('"Garden bench"', '"Pew"'))]];
  await drop([scene]);
  await page.getByText(/pew\.jsonc:\d+: .*"leg\.glb" is missing/).waitFor();
  await drop([scene, ["leg.glb", [...glb]]]);
  await expect.poll(held).toBe("Pew");

  const startFromMenu = async (name: string): Promise<void> => {
    const before = page.url();
    await page.getByRole("button", { name: "Menu" }).click();
    await page.getByRole("button", { name }).click();
    await page.waitForURL((now) => now.href !== before);
  };
  await startFromMenu("Start again");
  await expect.poll(held).toBe("Pew");
  await startFromMenu("Start: Garden bench");
  await expect.poll(held).toBe("Garden bench");

  await page.getByRole("link", { name: "Leave" }).click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByText("Choose a scene…").click()]);
  await chooser.setFiles(["scene.jsonc", "elbow.glb", "housing.glb", "wheel.glb"].map((name) => join(PUMP, name)));
  await page.getByRole("heading", { name: "Water pump set" }).waitFor();

  expect(tab.faults).toEqual([]);
});
