import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Browser, BrowserContext, Frame, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { CHECKOUT, drawOnlyWhenAsked, EXAMPLES, VENDORED, withScripts } from "../../bench/rival/examples.ts";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { launchBrowser } from "./browser.ts";

const SCRIPT = '<script src="/joinery-aframe.js"></script>';
const IWER_SCRIPT = join(dirname(createRequire(import.meta.url).resolve("iwer/package.json")), "build/iwer.min.js");

export interface Visitor {
  page: Page;
  /** All that the page has written to the console. */
  logs: string[];
  /** Requests to other hosts, none of which was sent. */
  blocked: string[];
}

interface VisitOptions {
  headset?: "controller" | "hand";
  microphone?: boolean;
  /** Visits again in this browser, and so with its storage. */
  context?: BrowserContext;
}

/**
 * Serves networked-aframe's examples and our sofa, with only their script tags changed, as `joinery serve --root` does.
 * `pages` adds more, each as what follows its script tags. Call it at the top of a file.
 */
export function aframeSite(pages: Record<string, string> = {}) {
  let browser: Browser;
  let server: RunningServer;
  let root: string;
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "joinery-"));
    cpSync(EXAMPLES, root, { recursive: true });
    cpSync(join(CHECKOUT, "examples/sofa/aframe.html"), join(root, "sofa.html"));
    for (const [name, path] of Object.entries(VENDORED)) cpSync(path, join(root, "vendor", name));
    for (const name of readdirSync(root, { recursive: true, encoding: "utf8" })) {
      const path = join(root, name);
      if (name.endsWith(".html")) writeFileSync(path, withScripts(readFileSync(path, "utf8"), SCRIPT));
    }
    for (const [name, html] of Object.entries(pages)) {
      writeFileSync(join(root, name), `<!doctype html><script src="/vendor/aframe.min.js"></script>${SCRIPT}${html}`);
    }
    [browser, server] = await Promise.all([
      launchBrowser(["--use-fake-device-for-media-stream"]),
      startServer({ root }),
    ]);
  });
  afterAll(async () => {
    await browser?.close();
    await server?.close();
    rmSync(root, { recursive: true, force: true });
  });

  /** Opens a page in a browser of its own. It closes when the test ends, and fails the test if it threw. */
  async function visit(path: string, options: VisitOptions = {}): Promise<Visitor> {
    const permissions = options.microphone ? ["microphone"] : [];
    const context =
      options.context ?? (await browser.newContext({ viewport: { width: 480, height: 360 }, permissions }));
    const page = await context.newPage();
    const visitor: Visitor = { page, logs: [], blocked: [] };
    const thrown: string[] = [];
    page.on("pageerror", (error) => thrown.push(`${error.stack}`));
    page.on("console", (message) => visitor.logs.push(message.text()));
    await page.route(
      (url) => !url.href.startsWith(server.url),
      (route) => {
        visitor.blocked.push(route.request().url());
        return route.abort();
      },
    );
    await page.addInitScript(drawOnlyWhenAsked);
    if (options.headset) {
      await page.addInitScript({ path: IWER_SCRIPT });
      await page.addInitScript((mode) => {
        window.emulated = new window.IWER.XRDevice(window.IWER.metaQuest3);
        window.emulated.primaryInputMode = mode;
        window.emulated.installRuntime({ forceInstall: true });
      }, options.headset);
    }
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.log(path, visitor.logs, thrown);
      await context.close();
      expect(thrown).toEqual([]);
    });
    await page.goto(server.url + path);
    return visitor;
  }

  /** Two browsers on one page, once each has the other as a client. */
  async function meet(path: string, first?: VisitOptions, second = first): Promise<[Visitor, Visitor]> {
    const both = await Promise.all([visit(path, first), visit(path, second)]);
    for (const { page } of both) await hasClients(page, 1);
    return both;
  }

  return { visit, meet };
}

export async function hasClients(page: Page | Frame, count: number): Promise<void> {
  await expect.poll(() => page.evaluate("Object.keys(NAF.connection.getConnectedClients()).length")).toBe(count);
}

/** A selector for the element that others make for this one. */
export async function copyOf(page: Page | Frame, selector: string): Promise<string> {
  return `#naf-${await page.$eval(selector, (el) => NAF.utils.getNetworkId(el))}`;
}

/** A component's data, or one property of it. Undefined until the element has loaded. */
export function attribute(page: Page | Frame, selector: string, component: string, property?: string) {
  return page.evaluate(
    ([selector, component, property]) => {
      const el = document.querySelector(selector);
      const data = el?.hasLoaded ? el.getAttribute(component) : undefined;
      return property ? data?.[property] : data;
    },
    [selector, component, property],
  );
}

/** Its position and orientation in the world, as seven numbers. */
export function worldPose(page: Page | Frame, selector: string): Promise<number[] | undefined> {
  return page.evaluate((selector) => {
    const object = document.querySelector(selector)?.object3D;
    if (!object) return undefined;
    const turn = object.getWorldQuaternion(new THREE.Quaternion()).toArray();
    return [...object.getWorldPosition(new THREE.Vector3()).toArray(), ...turn];
  }, selector);
}

/** Waits until two pages show an element within a centimetre and a degree or so. */
export async function expectSamePose(a: Page | Frame, inA: string, b: Page | Frame, inB = inA): Promise<void> {
  const gap = async () => {
    const [p, q] = await Promise.all([worldPose(a, inA), worldPose(b, inB)]);
    if (!p || !q) return Number.POSITIVE_INFINITY;
    const sign = Math.sign(p.slice(3).reduce((sum, value, index) => sum + value * q[index + 3], 0));
    return Math.max(...p.map((value, index) => Math.abs(value - q[index] * (index < 3 ? 1 : sign))));
  };
  await expect.poll(gap).toBeLessThan(0.01);
}

/** Where on the screen a point of the world is. */
export function onScreen(page: Page, point: number[]): Promise<[x: number, y: number]> {
  return page.evaluate((point) => {
    const { camera } = AFRAME.scenes[0];
    camera.updateWorldMatrix(true, false);
    const { x, y } = new THREE.Vector3(...point).project(camera);
    return [((x + 1) * innerWidth) / 2, ((1 - y) * innerHeight) / 2];
  }, point);
}

export async function enterVr(page: Page): Promise<void> {
  await page.locator(".a-enter-vr-button").click();
  await page.waitForFunction("AFRAME.scenes[0].renderer.xr.isPresenting && AFRAME.scenes[0].frame");
}

/** With `SCREENSHOTS` set to a folder, draws the page and saves it there. */
export async function screenshot(page: Page, name: string): Promise<void> {
  if (!process.env.SCREENSHOTS) return;
  await page.evaluate("isDrawing = true");
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  await page.evaluate("isDrawing = false");
}
