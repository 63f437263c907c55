/**
 * networked-aframe's own example pages, with only their script tags changed, between two browsers.
 * @module-tag long
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Frame, Page } from "playwright-core";
import { expect, test } from "vitest";
import { CHECKOUT, EXAMPLES } from "../../bench/rival/examples.ts";
import {
  aframeSite,
  attribute,
  copyOf,
  enterVr,
  expectSamePose,
  hasClients,
  onScreen,
  screenshot,
  type Visitor,
  worldPose,
} from "../support/aframe-site.ts";

const site = aframeSite();

const colourOf = (page: Page | Frame, selector: string) => attribute(page, selector, "material", "color");
const count = (page: Page | Frame, selector: string) => page.locator(selector).count();

async function expectAvatar(from: Page | Frame, to: Page | Frame): Promise<string> {
  const copy = await copyOf(from, "#player");
  await expectSamePose(from, "#player", to, copy);
  if ((await count(from, "#player .head")) > 0) {
    await expect.poll(() => colourOf(from, "#player .head")).toMatch(/^#\w{4,}/);
    await expect.poll(() => colourOf(to, `${copy} .head`)).toBe(await colourOf(from, "#player .head"));
  }
  return copy;
}

/** Each sees the other's avatar in its colour, and follows it when it walks. */
async function expectAvatars([{ page: a }, { page: b }]: Visitor[]): Promise<void> {
  await Promise.all([expectAvatar(a, b), expectAvatar(b, a)]);
  const [x, , z] = await worldPose(a, "#player");
  await a.keyboard.down("s");
  const walked = async () => worldPose(a, "#player").then((now) => Math.hypot(now[0] - x, now[2] - z));
  await expect.poll(walked, { interval: 20 }).toBeGreaterThan(0.1);
  await a.keyboard.up("s");
  await expectAvatar(a, b);
}

/** Puts the player 4 m from a point, facing it, and clicks on it. */
async function clickOn(page: Page, [x, y, z]: number[]): Promise<void> {
  await page.$eval("#player", (el, at) => el.setAttribute("position", at), { x, y, z: z + 4 });
  const [left, top] = await onScreen(page, [x, y, z]);
  await page.mouse.move(left, top);
  await page.waitForFunction("AFRAME.scenes[0].components.cursor.intersectedEl");
  await page.mouse.click(left, top);
}

/** The loudest that the avatar's sound is over a quarter of a second, after it has been placed in space. */
function loudness(page: Page, avatar: string): Promise<number> {
  return page.$eval(avatar, async (el) => {
    const sound = el.getObject3D("networked-audio-source");
    if (!sound) return Number.NaN;
    sound.analyser ??= new AnalyserNode(sound.context, { fftSize: 32_768 });
    sound.gain.connect(sound.analyser);
    const samples = new Float32Array(32_768);
    sound.analyser.getFloatTimeDomainData(samples);
    return Math.max(...samples);
  });
}

async function expectVoice([{ page: a }, { page: b }]: Visitor[]): Promise<void> {
  const avatar = await expectAvatar(a, b);
  await b.keyboard.press("x");
  await expect.poll(() => loudness(b, avatar)).toBeGreaterThan(0.002);
  await a.getByRole("button", { name: "Mute Mic" }).click();
  await expect.poll(() => loudness(b, avatar)).toBeLessThan(0.0001);
  await a.getByRole("button", { name: "Unmute Mic" }).click();
  await expect.poll(() => loudness(b, avatar)).toBeGreaterThan(0.002);
}

test("the manual gives a result for every example", () => {
  const manual = readFileSync(join(CHECKOUT, "docs/networked-aframe.md"), "utf8");
  const pages = readdirSync(EXAMPLES).filter((name) => name.endsWith(".html") && !name.endsWith("index.html"));
  expect(pages).toHaveLength(23);
  expect(pages.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("basic.html nests each head in its rig, and removes both when their owner goes", async () => {
  const both = await site.meet("basic.html");
  const [{ page: a, blocked }, { page: b, logs }] = both;
  await expectAvatars(both);
  expect(await count(b, `${await copyOf(a, "#rig")} > ${await copyOf(a, "#player")}`)).toBe(1);
  await a.close();
  await expect.poll(() => count(b, "[id^=naf-]")).toBe(0);
  expect(logs.filter((line) => line.startsWith("onConnect"))).toHaveLength(1);
  expect(blocked).toEqual([]);
});

test.each(["360.html", "webrtc.html"])("%s shows each avatar as it walks", async (path) => {
  await expectAvatars(await site.meet(path));
});

test("google-blocks.html shows each avatar as a model, at its template's scale", async () => {
  const both = await site.meet("google-blocks.html");
  await expectAvatars(both);
  const copy = await copyOf(both[0].page, "#player");
  await expect.poll(() => both[1].page.$eval(copy, (el) => el.getObject3D("mesh") && el.object3D.scale.x)).toBe(5);
});

test.each([
  ["basic-2.html", 2],
  ["basic-4.html", 4],
  ["shooter-2.html", 2],
])("%s shows every frame's avatar in every other", async (path, players) => {
  const frames = (await site.visit(path)).page.mainFrame().childFrames();
  expect(frames).toHaveLength(players);
  for (const frame of frames) await hasClients(frame, players - 1);
  for (const from of frames) for (const to of frames) if (from !== to) await expectAvatar(from, to);
});

test("adapter-test/ delivers all four kinds of message", async () => {
  const { page } = await site.visit("adapter-test/adapter-test-receive.html");
  await page.waitForFunction("NAF.connection.isConnected()");
  await site.visit("adapter-test/adapter-test-send.html");
  await expect.poll(() => page.locator("p span").allTextContents()).toEqual(Array(4).fill("success"));
});

test("basic-audio.html plays a voice from its avatar, until it is muted", async () => {
  await expectVoice(await site.meet("basic-audio.html", { microphone: true }));
});

test("dynamic-room.html joins the room in its address, where someone with no microphone can listen", async () => {
  const both = await Promise.all([
    site.visit("dynamic-room.html?room=1-11&audio=true", { microphone: true }),
    site.visit("dynamic-room.html?room=1-11"),
  ]);
  const { page: elsewhere } = await site.visit("dynamic-room.html?room=11-1");
  await elsewhere.waitForFunction("NAF.room === '11-1'");
  await hasClients(both[0].page, 1);
  await expectVoice(both);
  await hasClients(elsewhere, 0);
});

test("basic-chat.html carries a line each way, as text", async () => {
  const pages = (await site.meet("basic-chat.html")).map(({ page }) => page);
  for (const [index, page] of pages.entries()) {
    await page.fill("#user-name", `Person ${index}`);
    await page.fill("#input", "<b>héllo</b> 👋");
    await page.press("#input", "Enter");
    await expect.poll(() => pages[1 - index].textContent(".messages")).toContain(`Person ${index}: <b>héllo</b> 👋`);
  }
});

test("basic-events.html hears of a client and its avatar coming and going, once each", async () => {
  const { page: a, logs } = await site.visit("basic-events.html");
  await a.waitForFunction("NAF.connection.isConnected()");
  const { page: b } = await site.visit("basic-events.html");
  await hasClients(b, 1);
  const [id, copy] = [await b.evaluate("NAF.clientId"), await expectAvatar(b, a)];
  await b.close();
  const events = () => logs.filter((line) => /^(client|entity)\w+ event/.test(line)).sort();
  await expect
    .poll(events)
    .toEqual([
      `clientConnected event. clientId = ${id}`,
      `clientDisconnected event. clientId = ${id}`,
      expect.stringMatching(/^entityCreated event/),
      `entityRemoved event. Entity networkId = ${copy.slice("#naf-".length)}`,
    ]);
});

test("basic-persistent.html keeps the sphere's colour when its owner goes, and when everyone has", async () => {
  const [{ page: a }, { page: b }] = await site.meet("basic-persistent.html");
  expect(await attribute(b, "#sphere", "networked", "owner")).toBe("scene");
  await clickOn(a, [0, 0, 0]);
  const colour = await colourOf(a, "#sphere");
  expect(colour).toMatch(/^hsl/);
  await expect.poll(() => colourOf(b, "#sphere")).toBe(colour);
  await a.close();
  await expect.poll(() => b.$eval("#sphere", (el) => NAF.utils.isMine(el))).toBe(true);
  await b.reload();
  await expect.poll(() => colourOf(b, "#sphere")).toBe(colour);
  expect(await count(b, ".raycastable")).toBe(1);
  await expect.poll(() => b.$eval("#sphere", (el) => NAF.utils.isMine(el))).toBe(true);
});

test("persistent-peer-to-peer.html shows a spawned sphere once, to a latecomer too, after its creator has gone", async () => {
  const [{ page: a }, { page: b }] = await site.meet("persistent-peer-to-peer.html");
  await a.keyboard.press("Space");
  // The page makes an element of its own for the sphere, which has no id.
  const sphere = ".raycastable:not([id])";
  await expectSamePose(a, sphere, b);
  // A click just after the creator's claim counts as having lost a race with it, and is undone.
  await expect.poll(async () => clickOn(b, await worldPose(b, sphere)).then(() => colourOf(b, sphere))).toMatch(/^hsl/);
  const colour = await colourOf(b, sphere);
  await expect.poll(() => colourOf(a, sphere)).toBe(colour);
  const where = await worldPose(a, sphere);
  expect(Math.hypot(where[0], where[2])).toBeCloseTo(3);
  await a.close();
  const { page: c } = await site.visit("persistent-peer-to-peer.html");
  await expect.poll(() => colourOf(c, sphere)).toBe(colour);
  await expectSamePose(b, sphere, c);
  expect([await count(b, ".raycastable"), await count(c, ".raycastable")]).toEqual([1, 1]);
});

test("child-entities.html keeps the face inside the avatar", async () => {
  const [{ page: a }, { page: b }] = await site.meet("child-entities.html");
  await a.$eval("#face", (el) => el.setAttribute("position", "0 0.5 0.25"));
  await expectSamePose(a, "#face", b, `${await expectAvatar(a, b)} > ${await copyOf(a, "#face")}`);
});

test("disconnect.html joins a room, leaves it and joins the next", async () => {
  const pages = (await Promise.all([1, 2].map(() => site.visit("disconnect.html")))).map(({ page }) => page);
  const [a, b] = pages;
  for (const page of pages) await page.waitForFunction("AFRAME.scenes[0]?.isPlaying");
  for (const room of ["disconnect-0", "disconnect-1"]) {
    for (const page of pages) await page.keyboard.press("Space");
    await Promise.all([expectAvatar(a, b), expectAvatar(b, a)]);
    expect(await a.evaluate("NAF.room")).toBe(room);
    await a.keyboard.press("Space");
    for (const page of pages) await expect.poll(() => count(page, "[id^=naf-]")).toBe(0);
    expect(await a.evaluate("NAF.connection.isConnected()")).toBe(false);
    await b.keyboard.press("Space");
  }
});

test("nametag.html shares a name and a colour as they change", async () => {
  const [{ page: a }, { page: b }] = await site.meet("nametag.html");
  const copy = await expectAvatar(a, b);
  await a.fill("#username-overlay", "Ada; color: <b>");
  await a.click("#color-changer");
  await expect.poll(() => attribute(b, `${copy} .nametag`, "value")).toBe("Ada; color: <b>");
  await expectAvatar(a, b);
});

test("ownership-transfer.html hands a spinning cube to whoever takes it", async () => {
  const [{ page: a }, { page: b }] = await site.meet("ownership-transfer.html");
  const stateIn = async (page: Page) => [
    await colourOf(page, ".cube"),
    await attribute(page, ".cube", "toggle-ownership", "direction"),
    await attribute(page, ".cube", "material", "opacity"),
  ];
  const expectSpinningIn = async (page: Page) => {
    for (let turn = 0; turn < 2; turn++) {
      const angle = await attribute(page, ".cube", "rotation", "y");
      await expect.poll(() => attribute(page, ".cube", "rotation", "y")).not.toBe(angle);
    }
  };
  const [ofA, ofB] = [await colourOf(a, "#player .head"), await colourOf(b, "#player .head")];
  await a.keyboard.press("Space");
  await expect.poll(() => stateIn(b)).toEqual([ofA, 1, 0.5]);
  await expectSpinningIn(b);
  await b.keyboard.press("Enter");
  await expect.poll(() => stateIn(a)).toEqual([ofB, -1, 0.5]);
  expect(await stateIn(b)).toEqual([ofB, -1, 1]);
  await expectSpinningIn(a);
  const roles = await a.$eval(".cube", (el) => [NAF.utils.getCreator(el), NAF.utils.getNetworkOwner(el)]);
  expect(roles).toEqual([await a.evaluate("NAF.clientId"), await b.evaluate("NAF.clientId")]);
  await b.close();
  await expect.poll(() => stateIn(a)).toEqual([ofB, -1, 1]);
});

test("shooter.html shows a bullet flying, and then removes it", async () => {
  const [{ page: a }, { page: b }] = await site.meet("shooter.html");
  await b.evaluate(() => {
    window.flight = [];
    setInterval(() => document.querySelector(".bullet")?.hasLoaded && note(document.querySelector(".bullet")), 20);
    const note = (el) => flight.push(el.object3D.getWorldPosition(new THREE.Vector3()));
  });
  await a.keyboard.press("Space");
  await b.waitForFunction("flight.length > 0 && !document.querySelector('.bullet')");
  expect(await b.evaluate("flight[0].distanceTo(flight.at(-1))")).toBeGreaterThan(1);
});

test("tracked-controllers.html shows an emulated headset's hands and gestures, and downloads no model", async () => {
  const [{ page: a, blocked }, { page: b }] = await site.meet(
    "tracked-controllers.html",
    { headset: "controller" },
    {},
  );
  const [left, right] = ["#my-tracked-left-hand", "#my-tracked-right-hand"];
  const copy = await copyOf(a, left);
  const isShown = () => b.$eval(copy, (el) => el.getObject3D("mesh")?.visible).catch(() => undefined);
  await expect.poll(isShown).toBe(false);
  await enterVr(a);
  await expect.poll(isShown).toBe(true);
  await a.evaluate("emulated.controllers.left.position.set(-0.15, 1.4, -0.5)");
  await expect.poll(() => attribute(a, left, "position", "x")).toBeCloseTo(-0.15, 1);
  for (const part of ["#player", left, right]) await expectSamePose(a, part, b, await copyOf(a, part));
  await a.evaluate("emulated.controllers.left.updateButtonValue('squeeze', 1)");
  await expect
    .poll(() => attribute(b, copy, "networked-hand-controls"))
    .toMatchObject({ color: "gold", gesture: "Point + Thumb" });
  await b.$eval(
    "#rig",
    (rig, theirs) => {
      const { position, quaternion } = document.querySelector(theirs).object3D;
      rig.object3D.position.copy(position);
      rig.object3D.quaternion.copy(quaternion);
      rig.object3D.rotateY(Math.PI - 0.5).translateZ(1.1);
    },
    await copyOf(a, "#rig"),
  );
  await screenshot(b, "tracked-controllers");
  const customHandModelURL = "/assets/leftHandHigh.glb";
  await a.$eval(left, (el, look) => el.setAttribute("networked-hand-controls", look), { customHandModelURL });
  await b.waitForFunction(
    (copy) => document.querySelector(copy).object3D.getObjectByProperty("isSkinnedMesh", true),
    copy,
  );
  await screenshot(b, "custom-hand");
  await a.evaluate("AFRAME.scenes[0].exitVR()");
  await expect.poll(isShown).toBe(false);
  expect(blocked).toEqual([]);
});

test("basic-video.html shares its avatars, and warns once by name of each thing that it cannot have", async () => {
  const [{ page: a, logs }, { page: b }] = await site.meet("basic-video.html");
  await expectSamePose(b, "#player", a, await copyOf(b, "#player"));
  await a.click("#camera-btn", { clickCount: 2 });
  await expect
    .poll(() => logs.filter((line) => line.includes("not supported")).map((line) => line.split(" ")[1]))
    .toEqual(["video", "networked-video-source", "enableCamera"]);
});
