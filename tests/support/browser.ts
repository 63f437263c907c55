import { setTimeout as delay } from "node:timers/promises";
import { type Browser, type BrowserContext, chromium, type Page } from "playwright-core";
import type {} from "../../app/room/handle.ts";
import type { Body, View } from "../../peer/api.ts";
import type { Pose } from "../../peer/pose.ts";
import { findChromium } from "../../scripts/chromium.js";
import { CHROMIUM_FLAGS } from "./chromium-flags.js";
import { hideGardenOnArrival } from "./undrawn-garden.ts";

export { CHROMIUM_FLAGS, hideGardenOnArrival };

const PATIENCE_MS = 60_000;
/** A look costs both processes a whole view, so a long wait looks less often than every frame. */
const LONGEST_REST_MS = 100;
/** A `found` that is quicker than this has only watched. One that acts is never slowed. */
const WATCHING_MS = 2;

/** A page lives for seconds, too few to repay the last tier of compiling, or a software graphics card's compositor. */
const LIGHT_FLAGS = [...CHROMIUM_FLAGS, "--js-flags=--max-opt=2 --liftoff-only", "--disable-gpu-compositing"];

const VIEWPORT = { width: 480, height: 360 };
// With no default route, Chromium offers WebRTC its addresses only once it may use the microphone.
const PERMISSIONS = ["microphone", "clipboard-read", "clipboard-write"];

export function launchBrowser(moreFlags: string[] = []): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: [...LIGHT_FLAGS, ...moreFlags] });
}

/** A browser whose storage is on disk in `folder`, and so outlasts it. */
export function launchProfile(folder: string): Promise<BrowserContext> {
  const settings = { executablePath: findChromium(), args: LIGHT_FLAGS };
  return chromium.launchPersistentContext(folder, { ...settings, viewport: VIEWPORT, permissions: PERMISSIONS });
}

/** What a page's peer sees, and where its person stands. */
export interface Sight {
  me: string;
  view: View;
  body: Body;
  floor: Pose;
  digest: string;
}

export interface TabOptions {
  /** Without it the garden is not drawn, which leaves the processor to everything else. */
  drawing?: boolean;
  viewport?: { width: number; height: number };
}

/** One person's browser, in a context of its own. */
export class Tab {
  /** Errors logged or thrown, and requests to any host but the page's own. */
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {}

  static async open(browser: Browser, server: string, options: TabOptions = {}): Promise<Tab> {
    const { drawing, viewport = VIEWPORT } = options;
    return Tab.openIn(await browser.newContext({ viewport, permissions: PERMISSIONS }), server, drawing);
  }

  /** One more tab of a browser, sharing its storage. */
  static async openIn(context: BrowserContext, server: string, drawing = false): Promise<Tab> {
    context.setDefaultTimeout(PATIENCE_MS);
    const tab = new Tab(await context.newPage());
    const { page, faults } = tab;
    const checkHost = (url: string): void => {
      if (/^(http|ws)/.test(url) && new URL(url).host !== new URL(server).host) faults.push(`request to ${url}`);
    };
    context.on("request", (request) => checkHost(request.url()));
    page.on("websocket", (socket) => checkHost(socket.url()));
    page.on("pageerror", (error) => faults.push(`thrown: ${error.stack}`));
    page.on("console", (message) => message.type() === "error" && faults.push(`logged: ${message.text()}`));
    if (!drawing) await page.addInitScript(hideGardenOnArrival);
    return tab;
  }

  /** Resolves once the page has the room's scene and is showing its first step. */
  async inRoom(): Promise<void> {
    await this.page.locator("#task").waitFor();
  }

  /** Reads the page after its next frame. */
  look(): Promise<Sight> {
    return this.page
      .evaluate(async () => {
        await new Promise(requestAnimationFrame);
        if (!window.joinery) throw new Error("the page is not in a room");
        const { peer, stance } = window.joinery;
        const sight = { me: peer.id, view: peer.view(), body: peer.body, floor: stance.pose, digest: peer.digest() };
        return JSON.stringify(sight);
      })
      .then(JSON.parse);
  }

  /** Looks until `found` gives something. `found` may act between looks. */
  async until<Found>(
    what: string,
    found: (sight: Sight) => Found | Promise<Found>,
    patienceMs = PATIENCE_MS,
  ): Promise<NonNullable<Exclude<Found, false>>> {
    const deadline = performance.now() + patienceMs;
    let actedAt = performance.now();
    while (performance.now() < deadline) {
      const sight = await this.look();
      const lookedAt = performance.now();
      const result = await found(sight);
      if (result) return result as NonNullable<Exclude<Found, false>>;
      if (performance.now() - lookedAt > WATCHING_MS) actedAt = performance.now();
      else await delay(Math.min((lookedAt - actedAt) / 10, LONGEST_REST_MS));
    }
    const said = await this.page.locator("#step, #message, #aim:visible").allTextContents();
    const { floor, view } = await this.look();
    const held = view.entities
      .filter(({ holders }) => holders.length > 0)
      .map(({ kind, grips, holders }) => ({ kind, grips, holders }));
    const state = JSON.stringify({ floor, held }, (_key, value) =>
      typeof value === "number" ? +value.toFixed(2) : value,
    );
    throw new Error(`gave up waiting until ${what}. The page says: ${[...said, ...this.faults].join(" / ")} ${state}`);
  }

  /** The rows of the list of who is here. */
  people(): Promise<string[]> {
    return this.page.getByRole("list", { name: "Who is here" }).getByRole("listitem").allTextContents();
  }

  close(): Promise<void> {
    return this.page.context().close();
  }
}
