/**
 * The sofa example, and what networked-aframe's own examples leave untried.
 * @module-tag long
 */
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  aframeSite,
  attribute,
  copyOf,
  enterVr,
  expectSamePose,
  hasClients,
  onScreen,
  screenshot,
  worldPose,
} from "../support/aframe-site.ts";

const site = aframeSite({
  "late.html": `
    <script>
      NAF.schemas.add({ template: "#box", components: ["position", "scale", "material"] });
      function ready() { window.wasReady = NAF.clientId; }
      function add(networked, parent = "a-scene") {
        const el = document.createElement("a-entity");
        el.setAttribute("networked", networked);
        return document.querySelector(parent).appendChild(el);
      }
    </script>
    <template id="box"><a-entity class="box" geometry="primitive: box" material="color: red"></a-entity></template>
    <a-scene networked-scene="connectOnLoad: false; onConnect: ready; adapter: janus">
      <img id="pixel" src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==">
      <a-entity id="own" networked="template: #box"></a-entity>
    </a-scene>`,
});

const BULB = "[switch] [light]";
const holders = (page: Page) => page.evaluate("NAF.connection.room.entity('sofa').holders.length");
const heightOfEnd = (page: Page, x: number) =>
  page.$eval("#sofa", (el, x) => el.object3D.localToWorld(new THREE.Vector3(x, 0, 0)).y, x);

async function meetAtSofa(...headsets: ("controller" | "hand" | undefined)[]): Promise<Page[]> {
  const both = await site.meet("sofa.html", { headset: headsets[0] }, { headset: headsets[1] });
  return both.map(({ page }) => page);
}

async function connectLate(): Promise<[Page, Page, string[]]> {
  const [first, second] = await Promise.all([site.visit("late.html"), site.visit("late.html")]);
  for (const { page } of [first, second]) {
    await page.waitForFunction("AFRAME.scenes[0]?.hasLoaded");
    expect(await page.evaluate("NAF.connection.isConnected()")).toBe(false);
    await page.evaluate("AFRAME.scenes[0].emit('connect')");
  }
  for (const { page } of [first, second]) await hasClients(page, 1);
  return [first.page, second.page, first.logs];
}

test("two people carry the sofa by mouse and switch the lamp, and the room keeps both", async () => {
  const [a, b] = await meetAtSofa();
  for (const [page, x] of [[a, -0.9] as const, [b, 0.9] as const]) {
    await page.mouse.move(...(await onScreen(page, [x, 0.25, -2.6])));
    await page.mouse.down();
  }
  for (const page of [a, b]) await expect.poll(() => holders(page)).toBe(2);
  await a.mouse.move(...(await onScreen(a, [-0.9, 1, -2.6])), { steps: 4 });
  await expect.poll(() => heightOfEnd(b, -1)).toBeGreaterThan(0.85);
  expect(await heightOfEnd(b, 1)).toBeLessThan(0.5);
  await b.mouse.move(...(await onScreen(b, [0.9, 1, -2.6])), { steps: 4 });
  await expect.poll(() => heightOfEnd(a, 1)).toBeGreaterThan(0.85);
  await expectSamePose(a, "#sofa", b);
  expect(await attribute(a, "a-camera", "rotation", "x")).toBeCloseTo(0);
  for (const page of [a, b]) await page.mouse.up();
  for (const page of [a, b]) await expect.poll(() => holders(page)).toBe(0);

  await b.mouse.move(...(await onScreen(b, [-1.6, 1.45, -3.5])));
  await b.waitForFunction("AFRAME.scenes[0].components.cursor.intersectedEl");
  await b.mouse.down();
  await b.mouse.up();
  await expect.poll(() => attribute(a, BULB, "visible")).toBe(true);
  await screenshot(a, "sofa");

  await b.close();
  await a.reload();
  await expect.poll(() => attribute(a, BULB, "visible")).toBe(true);
  for (const x of [-1, 1]) expect(await heightOfEnd(a, x)).toBeGreaterThan(0.85);
});

test("a controller's grip and a tracked hand's pinch carry the sofa together, in an emulated headset", async () => {
  const [a, b] = await meetAtSofa("controller", "hand");
  const reach = async (page: Page, input: string, x: number, y: number) => {
    await page.evaluate(`emulated.${input}.position.set(${x}, ${y}, -3)`);
    await page.evaluate(() => new Promise((resolve) => AFRAME.scenes[0].xrSession.requestAnimationFrame(resolve)));
  };
  for (const page of [a, b]) await enterVr(page);
  await reach(a, "controllers.left", -0.8, 0.3);
  await a.evaluate("emulated.controllers.left.updateButtonValue('squeeze', 1)");
  await reach(b, "hands.right", 0.8, 0.3);
  await b.evaluate("emulated.hands.right.updatePinchValue(1)");
  for (const page of [a, b]) await expect.poll(() => holders(page)).toBe(2);
  await reach(a, "controllers.left", -0.8, 1.3);
  await reach(b, "hands.right", 0.8, 1.3);
  await expect.poll(async () => (await worldPose(a, "#sofa"))[1]).toBeCloseTo(1.25, 1);
  await expectSamePose(a, "#sofa", b);
  await a.evaluate("emulated.controllers.left.updateButtonValue('squeeze', 0)");
  await b.evaluate("AFRAME.scenes[0].exitVR()");
  for (const page of [a, b]) await expect.poll(() => holders(page)).toBe(0);
  await a.evaluate("emulated.controllers.right.position.set(-1.6, 1.4, -2)");
  await reach(a, "controllers.left", 0, 0);
  await a.evaluate("emulated.controllers.right.updateButtonValue('trigger', 1)");
  await a.waitForFunction("document.querySelector('[switch]').is('cursor-hovered')");
  await a.evaluate("emulated.controllers.right.updateButtonValue('trigger', 0)");
  await expect.poll(() => attribute(b, BULB, "visible")).toBe(true);
  await expectSamePose(a, "#sofa", b);
  expect((await worldPose(b, "#sofa"))[1]).toBeCloseTo(1.25, 1);
});

test("a scene connects when told to, and shares what its schema names and nothing else", async () => {
  const [a, b] = await connectLate();
  expect(await a.evaluate("wasReady === NAF.clientId && wasReady")).toMatch(/^\w+$/);
  const copy = await copyOf(a, "#own");
  await a.$eval("#own", (el) => {
    el.setAttribute("rotation", "0 90 0");
    el.setAttribute("position", "1 2 3");
    el.setAttribute("scale", "2 2 2");
    el.setAttribute("material", { src: "#pixel", opacity: 0.5 });
  });
  await expect.poll(() => attribute(b, copy, "material", "opacity")).toBe(0.5);
  await expect.poll(() => attribute(b, copy, "scale", "y")).toBe(2);
  await expect.poll(() => attribute(b, copy, "position", "z")).toBeCloseTo(3);
  expect(await b.$eval(copy, (el) => el.getAttribute("material").src.id)).toBe("pixel");
  expect(await attribute(b, copy, "rotation", "y")).toBe(0);
});

test("when both take an entity at once, one owns it, and both show the owner's colour", async () => {
  const [a, b] = await connectLate();
  const shared = "template: #box; networkId: shared; owner: scene";
  for (const page of [a, b]) await page.evaluate(`add("${shared}").id = "shared"`);
  for (const page of [a, b]) await page.waitForFunction("NAF.connection.room.entity('shared')");
  const take = (page: Page, colour: string) =>
    page.$eval(
      "#shared",
      (el, colour) => NAF.utils.takeOwnership(el) && el.setAttribute("material", "color", colour),
      colour,
    );
  await Promise.all([take(a, "green"), take(b, "blue")]);
  const stateIn = async (page: Page) =>
    `${await page.$eval("#shared", (el) => NAF.utils.isMine(el))} ${await attribute(page, "#shared", "material", "color")}`;
  await expect
    .poll(async () => `${await stateIn(a)}, ${await stateIn(b)}`)
    .toMatch(/true green, false green|false blue, true blue/);
});

test("a persistent entity is shown with no help from the page, moves to a new parent, and goes when it is removed", async () => {
  const [a, b] = await connectLate();
  for (const id of ["shelf", "book"])
    await a.evaluate(`add("template: #box; persistent: true; networkId: ${id}").id = "${id}"`);
  await expect.poll(() => b.locator("a-scene > #naf-shelf, a-scene > #naf-book").count()).toBe(2);
  await a.evaluate("void shelf.append(book)");
  await expect.poll(() => b.locator("#naf-shelf > #naf-book").count()).toBe(1);
  await a.evaluate("shelf.remove()");
  await expect.poll(() => b.locator("#naf-shelf, #naf-book").count()).toBe(0);
});

test("mistakes are named: a missing template, a bad schema, an element that is not networked, a refused message", async () => {
  const [a, , logs] = await connectLate();
  await a.evaluate(
    "add('template: #nothing'), add('template: #nothing'), NAF.connection.sendData('nobody', 'hello', 1)",
  );
  await expect
    .poll(() => logs.filter((line) => line.includes("#nothing")))
    .toEqual(['Joinery: this page has no <template> that matches "#nothing".']);
  expect(logs).toContainEqual(expect.stringContaining('a "hello" message was not sent'));
  await expect(a.evaluate("NAF.schemas.add({ template: '#box', components: [{}] })")).rejects.toThrow(
    "names no component",
  );
  await expect(a.evaluate("NAF.utils.isMine(document.body)")).rejects.toThrow("has the networked component");
  await expect(a.evaluate("own.setAttribute('networked-grabbable', 'grips: 1 2')")).rejects.toThrow(
    "not three numbers",
  );
});

test("a position that is not a number is named once, and the page goes on", async () => {
  const [a, b, logs] = await connectLate();
  const copy = await copyOf(a, "#own");
  const warnings = () => logs.filter((line) => line.includes("is not being shared"));
  await a.evaluate("own.object3D.position.x = NaN");
  await expect.poll(warnings).toHaveLength(1);
  await a.evaluate("own.object3D.position.x = 4");
  await expect.poll(() => attribute(b, copy, "position", "x")).toBeCloseTo(4);
  expect(warnings()).toEqual([expect.stringContaining("position")]);
});

test("removing the whole scene leaves the room, and takes nothing persistent with it", async () => {
  const [a, b] = await connectLate();
  await a.evaluate("void add('template: #box; persistent: true; networkId: kept')");
  await expect.poll(() => b.locator("[id^=naf-]").count()).toBe(2);
  await a.evaluate("AFRAME.scenes[0].remove()");
  expect(await a.evaluate("NAF.connection.isConnected()")).toBe(false);
  await hasClients(b, 0);
  await expect.poll(() => b.$eval("#naf-kept", (el) => NAF.utils.isMine(el))).toBe(true);
  expect(await b.locator("[id^=naf-]").count()).toBe(1);
});

test("a greeting that arrives while a newcomer is still joining is delivered once it has", async () => {
  const [{ page: a }, { page: b }] = await Promise.all([site.visit("late.html"), site.visit("late.html")]);
  for (const page of [a, b]) await page.waitForFunction("AFRAME.scenes[0]?.hasLoaded");
  await a.evaluate(() => {
    document.body.addEventListener("clientConnected", ({ detail }) =>
      NAF.connection.sendData(detail.clientId, "hi", 7),
    );
    AFRAME.scenes[0].emit("connect");
  });
  await a.waitForFunction("NAF.connection.isConnected()");
  await b.evaluate(() => {
    window.heard = [];
    NAF.connection.subscribeToDataChannel("hi", (_from, _type, data) => heard.push(data));
    AFRAME.scenes[0].emit("connect");
  });
  await expect.poll(() => b.evaluate("heard")).toEqual([7]);
});
