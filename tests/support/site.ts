import type { Browser, BrowserContext } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { launchBrowser, Tab, type TabOptions } from "./browser.ts";

interface SiteOptions extends TabOptions {
  /** Opens the tab in this one, and so with its storage, in place of a new one. */
  context?: BrowserContext;
}

/** One server and one browser for all the tests of a file. Call it at the top of the file. */
export function sharedSite(chromiumFlags: string[] = []) {
  let browser: Browser;
  let server: RunningServer;
  beforeAll(async () => {
    [browser, server] = await Promise.all([launchBrowser(chromiumFlags), startServer()]);
  });
  afterAll(async () => {
    await browser.close();
    await server.close();
  });

  /** The tab is closed when the test ends, and any fault of its page then fails the test. */
  async function open(options?: SiteOptions): Promise<Tab> {
    const tab = await (options?.context
      ? Tab.openIn(options.context, server.url)
      : Tab.open(browser, server.url, options));
    onTestFinished(async () => {
      await tab.close();
      expect(tab.faults).toEqual([]);
    });
    return tab;
  }

  /** `path` is what follows the site's address, such as `?scene=archway&name=Ada`. */
  const link = (path = ""): string => server.url + path;

  async function visit(path = "", options?: SiteOptions): Promise<Tab> {
    const tab = await open(options);
    await tab.page.goto(link(path));
    return tab;
  }

  /** Visits a link that skips the lobby, and waits until the page is in the room. */
  async function enter(path: string, options?: SiteOptions): Promise<Tab> {
    const tab = await visit(path, options);
    await tab.inRoom();
    return tab;
  }

  return { link, open, visit, enter };
}
