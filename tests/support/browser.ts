import { type Browser, chromium, type Page } from "playwright-core";
import type {} from "../../app/room/handle.ts";
import type { Body, View } from "../../peer/api.ts";
import type { Pose } from "../../peer/pose.ts";
import { findChromium } from "../../scripts/chromium.js";

const PATIENCE_MS = 60_000;

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-features=WebRtcHideLocalIpsWithMdns",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
    ],
  });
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
    const { drawing = false, viewport = { width: 480, height: 360 } } = options;
    // With no default route, Chromium offers WebRTC its addresses only once it may use the microphone.
    const context = await browser.newContext({
      viewport,
      permissions: ["microphone", "clipboard-read", "clipboard-write"],
    });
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
    while (performance.now() < deadline) {
      const result = await found(await this.look());
      if (result) return result as NonNullable<Exclude<Found, false>>;
    }
    const said = await this.page.locator("#step, #message").allTextContents();
    throw new Error(`gave up waiting until ${what}. The page says: ${[...said, ...this.faults].join(" / ")}`);
  }

  close(): Promise<void> {
    return this.page.context().close();
  }
}

function hideGardenOnArrival(): void {
  Object.defineProperty(window, "joinery", {
    configurable: true,
    set(handle: NonNullable<Window["joinery"]>) {
      handle.stage.element.object3D.visible = false;
      Object.defineProperty(window, "joinery", { value: handle });
    },
  });
}
