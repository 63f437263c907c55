import { type Browser, type BrowserContext, chromium, type Page } from "playwright-core";
import { findChromium } from "../../scripts/chromium.js";
import { PATIENCE_MS, type Sight, WatchedPage } from "./browser-page.ts";
import { CHROMIUM_FLAGS } from "./chromium-flags.js";
import { hideGardenOnArrival } from "./undrawn-garden.ts";

export { CHROMIUM_FLAGS, hideGardenOnArrival, type Sight };

/** A page lives for seconds, too few to repay the last tier of compiling, or a software graphics card's compositor. */
const LIGHT_FLAGS = [...CHROMIUM_FLAGS, "--js-flags=--max-opt=2 --liftoff-only", "--disable-gpu-compositing"];

export const VIEWPORT = { width: 480, height: 360 };
// Not the microphone: a page that may use it is also given the machine's addresses, which most visitors' pages are not.
const PERMISSIONS = ["clipboard-read", "clipboard-write"];

export function launchBrowser(moreFlags: string[] = [], executablePath = findChromium()): Promise<Browser> {
  return chromium.launch({ executablePath, args: [...LIGHT_FLAGS, ...moreFlags] });
}

/** A browser whose storage is on disk in `folder`, and so outlasts it. */
export function launchProfile(folder: string): Promise<BrowserContext> {
  const settings = { executablePath: findChromium(), args: LIGHT_FLAGS };
  return chromium.launchPersistentContext(folder, { ...settings, viewport: VIEWPORT, permissions: PERMISSIONS });
}

export interface TabOptions {
  /** Without it the garden is not drawn, which leaves the processor to everything else. */
  drawing?: boolean;
  viewport?: { width: number; height: number };
  /** As a person does who goes past the warning about a self-signed one. */
  acceptsCertificate?: boolean;
}

/** One person's Chromium, in a context of its own. */
export class Tab extends WatchedPage<Page> {
  static async open(browser: Browser, server: string, options: TabOptions = {}): Promise<Tab> {
    const { drawing, viewport = VIEWPORT, acceptsCertificate: ignoreHTTPSErrors } = options;
    const context = await browser.newContext({ viewport, permissions: PERMISSIONS, ignoreHTTPSErrors });
    return Tab.openIn(context, server, drawing);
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

  /** A screen's view turns by itself to each next piece of work. */
  async lookOnceStill(): Promise<Sight> {
    let [before, stillFrames] = ["", 0];
    return this.until("the view has stopped turning", (sight) => {
      const floor = JSON.stringify(sight.floor);
      [before, stillFrames] = [floor, floor === before ? stillFrames + 1 : 0];
      return stillFrames >= 5 && sight;
    });
  }

  /** The rows of the list of who is here. */
  people(): Promise<string[]> {
    return this.page.getByRole("list", { name: "Who is here" }).getByRole("listitem").allTextContents();
  }

  close(): Promise<void> {
    return this.page.context().close();
  }
}
