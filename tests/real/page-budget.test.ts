/** @module-tag long */
import type { Page } from "playwright-core";
import type { InstancedBufferGeometry, Mesh } from "three";
import { beforeAll, expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";
import type { Tab } from "../support/browser.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { CROWD, crowdedGazebo } from "../support/crowded-gazebo.ts";
import { sharedSite } from "../support/site.ts";

const MOST_CALLS = 80;
const CALLS_FOR_BOARDS = 12;
const MOST_TRIANGLES = 150_000;
const LOBBY_BYTES = 150_000;
const GARDEN_BYTES = 1_000_000;
const SMALL = { width: 640, height: 360 };
const GAZEBO = "?scene=gazebo&name=Ada";

const site = sharedSite();
let crowded: Awaited<ReturnType<typeof crowdedGazebo>>;
beforeAll(async () => {
  crowded = await crowdedGazebo();
});

/**
 * Draws one frame of the page's own loop, with the crowded gazebo as its peer's view. Everyone is speaking and has a
 * bubble, confetti is falling, and the tool is in reverse.
 */
function drawCrowd({ page }: Tab, view = crowded.view, hiddenIds: string[] = []) {
  return page.evaluate(
    async ({ view, hiddenIds }) => {
      if (!window.joinery) throw new Error("the page is not in a room");
      const { peer, picture, stage } = window.joinery;
      const { renderer, object3D: world } = stage.element;
      window.joinery.settings.set({ adaptsQuality: false });
      for (let frame = 0; frame < 2; frame++) await new Promise((next) => stage.afterDrawing(next));
      const said = view.avatars.map(({ id, name }) => ({
        peer: id,
        name,
        text: `${name} has a lot to say. `.repeat(7),
        atMs: 0,
      }));
      const speaking = new Set(view.avatars.map(({ id }) => id));
      const draw = Object.getPrototypeOf(picture).draw.bind(picture);
      picture.draw = (moment, onlooker) => draw(moment, { ...onlooker, speaking, said, hidden: new Set(hiddenIds) });
      Object.assign(peer, { view: () => view, isReversed: true });
      // The confetti starts again.
      picture.clear();

      // Left to itself, three.js forgets the shadow pass before it counts the rest.
      renderer.info.autoReset = false;
      let shadows = { calls: 0, triangles: 0 };
      const { render } = renderer.shadowMap;
      renderer.shadowMap.render = (...given) => {
        renderer.info.reset();
        render.apply(renderer.shadowMap, given);
        shadows = { ...renderer.info.render };
      };
      world.visible = true;
      await new Promise((resolve) => {
        world.onAfterRender = resolve;
      });
      world.visible = false;
      renderer.shadowMap.render = render;
      const eyes = renderer.xr.isPresenting ? renderer.xr.getCamera().cameras.length : 1;
      const { calls, triangles } = renderer.info.render;
      return {
        eyes,
        tags: (world.getObjectByName("tags") as Mesh<InstancedBufferGeometry>).geometry.instanceCount,
        shadowCalls: shadows.calls,
        shadowTriangles: shadows.triangles,
        callsAnEye: shadows.calls + (calls - shadows.calls) / eyes,
        triangles,
      };
    },
    { view, hiddenIds },
  );
}

test("the finished gazebo with thirty avatars keeps to the frame budget at a desk", async ({ annotate }) => {
  const { view } = crowded;
  expect(view.progress).toEqual({ done: 48, total: 48 });
  expect(view.avatars.filter(({ fingers, pointing }) => fingers?.left && fingers.right && pointing)).toHaveLength(
    CROWD,
  );
  expect(view.marks).toHaveLength(CROWD);
  const tab = await site.enter(GAZEBO, { viewport: SMALL });

  const frame = await drawCrowd(tab);
  await annotate(`desktop: ${JSON.stringify(frame)}`);
  expect(frame.shadowCalls).toBeGreaterThan(0);
  expect(frame.callsAnEye).toBeLessThanOrEqual(MOST_CALLS - CALLS_FOR_BOARDS);
  expect(frame.triangles).toBeLessThanOrEqual(MOST_TRIANGLES);

  const copies = Array.from({ length: limits.peers - 1 }, (_, index) => ({
    ...view.avatars[index % CROWD],
    id: `${index}`,
    name: `Guest ${index}`,
  }));
  const full = await drawCrowd(tab, {
    ...view,
    avatars: copies,
    marks: view.marks.map((mark, index) => ({ ...mark, peer: `${index}` })),
  });
  await annotate(`full room: ${JSON.stringify(full)}`);
  expect(full.tags).toBeGreaterThan(2 * copies.length);
  expect(full.callsAnEye).toBe(frame.callsAnEye);

  // Hidden people leave no trace: no body, name, bubble or mark.
  const hidden = await drawCrowd(
    tab,
    view,
    view.avatars.map(({ id }) => id),
  );
  const alone = await drawCrowd(tab, { ...view, avatars: [], marks: [] });
  expect(hidden).toEqual(alone);
  expect(alone.triangles).toBeLessThan(frame.triangles);

  await tab.page.emulateMedia({ reducedMotion: "reduce" });
  expect((await drawCrowd(tab, { ...view, avatars: [], marks: [] })).triangles).toBeLessThan(alone.triangles);
});

test("and in an emulated headset, with the triangles of both eyes counted together", async ({ annotate }) => {
  const tab = await site.open({ viewport: SMALL });
  await HeadsetDriver.enter(tab, site.link(GAZEBO));
  await tab.page.evaluate(() => Object.assign(window.emulated, { stereoEnabled: true }) && undefined);

  const frame = await drawCrowd(tab);
  await annotate(`headset: ${JSON.stringify(frame)}`);
  expect(frame.eyes).toBe(2);
  expect(frame.shadowCalls).toBeGreaterThan(0);
  expect(frame.tags).toBeGreaterThan(3 * CROWD);
  expect(frame.callsAnEye).toBeLessThanOrEqual(MOST_CALLS);
  expect(frame.triangles).toBeLessThanOrEqual(MOST_TRIANGLES);
});

/** Lets responses through only while their bodies, as sent, fit the allowance. The rest are kept waiting. */
async function ration(page: Page) {
  const meter = { allowance: 0, spent: 0 };
  let waiting: { bytes: number; deliver(): Promise<void> }[] = [];
  const allow = (allowance: number): void => {
    meter.allowance = allowance;
    waiting = waiting.filter(({ bytes, deliver }) => {
      if (meter.spent + bytes > allowance) return true;
      meter.spent += bytes;
      void deliver();
      return false;
    });
  };
  await page.route("**", async (route) => {
    const response = await route.fetch();
    const bytes = Number(response.headers()["content-length"]);
    expect(bytes).toBeGreaterThan(0);
    waiting.push({ bytes, deliver: () => route.continue() });
    allow(meter.allowance);
  });
  return { meter, allow };
}

test("the lobby works on 150 kB, and the garden is drawn on 1 MB", async ({ annotate }) => {
  const { page } = await site.open({ viewport: SMALL });
  const { meter, allow } = await ration(page);
  allow(LOBBY_BYTES);
  await page.goto(site.link(), { waitUntil: "commit" });
  await page.locator("#name").fill("Ada");
  await annotate(`lobby: ${meter.spent} bytes`);
  await page
    .getByRole("button", { name: /^Start/ })
    .first()
    .click();
  await page.getByText("Loading the garden").waitFor();

  allow(GARDEN_BYTES);
  await page.locator("#task").waitFor();
  await page.evaluate(
    () => window.joinery && Object.assign(window.joinery.stage.element.object3D, { visible: true }) && undefined,
  );
  await page.waitForFunction(() => (window.joinery?.stage.element.renderer.info.render.triangles ?? 0) > 10_000);
  await annotate(`garden: ${meter.spent} bytes`);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
