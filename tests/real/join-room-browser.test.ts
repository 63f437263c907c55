/** @module-tag long */
// joinRoom in a browser. It imports what `npm run build` made.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type RunningServer, startServer } from "../../cli/server.ts";
import { launchBrowser } from "../support/browser.ts";
import { CHECKOUT } from "../support/programs.ts";

declare const core: typeof import("../../core.ts");

const outDir = mkdtempSync(join(tmpdir(), "joinery-"));
let browser: Browser;
let server: RunningServer;

beforeAll(async () => {
  const lib = {
    entry: join(CHECKOUT, "dist/browser/core.js"),
    formats: ["iife" as const],
    name: "core",
    fileName: "core",
  };
  await build({ configFile: false, publicDir: false, logLevel: "error", build: { outDir, lib } });
  writeFileSync(join(outDir, "index.html"), '<meta charset="utf-8"><script src="core.iife.js"></script>');
  [browser, server] = await Promise.all([launchBrowser(), startServer({ root: outDir })]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(outDir, { recursive: true });
});

async function open(): Promise<Page> {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(server.url);
  return page;
}

/** Visits the room alone, declares an entity, and gives the ids of all that were there. */
const visit = (page: Page, id: string, options: { storage?: boolean; saved?: number[] } = {}) =>
  page.evaluate(
    async ({ id, storage, saved }) => {
      const room = await core.joinRoom({ code: "kept", storage, saved: saved && Uint8Array.from(saved) });
      room.declare(id);
      const visited = { ids: Array.from(room.entities(), (each) => each.id).sort(), file: [...room.save()] };
      room.leave();
      return visited;
    },
    { id, ...options },
  );

test("a room is kept unless storage is off, and a file is merged with what was kept", async () => {
  const page = await open();
  const { file } = await visit(page, "unkept", { storage: false });
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
  expect((await visit(page, "first")).ids).toEqual(["first"]);
  expect((await visit(page, "second", { saved: file })).ids).toEqual(["first", "second", "unkept"]);
  await page.reload();
  expect((await visit(page, "first")).ids).toEqual(["first", "second", "unkept"]);
  expect((await visit(page, "apart", { storage: false })).ids).toEqual(["apart"]);
});

test("a damaged stored room is warned of, and the room is joined without it", async () => {
  const page = await open();
  await visit(page, "first");
  await page.reload();
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("joinery");
        opening.onsuccess = () => {
          const transaction = opening.result.transaction("updates", "readwrite");
          transaction.objectStore("updates").add({ code: "kept", update: Uint8Array.of(9, 9, 9) });
          transaction.oncomplete = resolve;
        };
      }),
  );
  const warning = page.waitForEvent("console", (message) => message.type() === "warning");
  expect((await visit(page, "second")).ids).toEqual(["second"]);
  expect((await warning).text()).toContain("the stored room is damaged");
});

test("a server that has stopped is named, and the attempt leaves nothing running", async () => {
  const [page, stopped] = [await open(), await startServer()];
  await stopped.close();
  await expect(page.evaluate((url) => core.joinRoom({ code: "a", server: url }), stopped.url)).rejects.toThrow(
    `Cannot reach a Joinery server at ${stopped.url}`,
  );
  await expect.poll(() => page.workers()).toEqual([]);
});
