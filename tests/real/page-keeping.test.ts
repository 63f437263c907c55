/** @module-tag long */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { roomFileOf } from "../../peer/log/room-file.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import stored from "../fixtures/storage-format-1.json" with { type: "json" };
import { launchProfile, type Tab } from "../support/browser.ts";
import { gripOf } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { OLD_ROOMS, OLD_STORAGE } from "../support/old-rooms.ts";
import { temporaryFolder } from "../support/programs.ts";
import { sharedSite } from "../support/site.ts";

const FILE = readFileSync("tests/fixtures/room-format-1.joinery");
const site = sharedSite();

/** Takes screws from their stack and drops them. With `thenLeave`, the page is left in the very same task. */
function dropScrews({ page }: Tab, count: number, thenLeave = false): Promise<string[]> {
  return page.evaluate(
    ([times, leave]) => {
      const peer = window.joinery?.peer;
      const position = peer?.view().entities.find(({ kind }) => kind === "screw-stack")?.grips[0];
      if (!peer || !position) throw new Error("there is no stack of screws");
      const ids = Array.from({ length: times }, (_, index) => {
        peer.track({ ...peer.body, left: { position, orientation: [0, 0, 0, 1] } });
        const outcome = peer.grab("left");
        peer.track({ ...peer.body, left: { position: [index, 0.2, 9], orientation: [0, 0, 0, 1] } });
        peer.release("left");
        if (!outcome.ok) throw new Error(outcome.reason);
        return outcome.entity;
      });
      if (leave) location.href = "about:blank";
      return ids;
    },
    [count, thenLeave] as const,
  );
}

const screwsIn = async (tab: Tab): Promise<string[]> =>
  (await tab.look()).view.entities.flatMap(({ id, kind }) => (kind === "screw" ? [id] : [])).sort();

const storedUpdates = (page: Page): Promise<number> =>
  page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        const opening = indexedDB.open("joinery");
        opening.onsuccess = () => {
          const counting = opening.result.transaction("updates").objectStore("updates").count();
          counting.onsuccess = () => resolve(counting.result);
          opening.result.close();
        };
      }),
  );

/** Writes the database as another release would have, without the page's own code. */
async function openLobbyWith(page: Page, contents: typeof stored): Promise<void> {
  await page.route("**/blank", (route) =>
    route.fulfill({ contentType: "text/html", body: '<link rel="icon" href="icon.svg">' }),
  );
  await page.goto(site.link("blank"));
  await page.evaluate(({ version, rooms, updates }) => {
    const opening = indexedDB.open("joinery", version);
    opening.onupgradeneeded = () => {
      const roomStore = opening.result.createObjectStore("rooms", { keyPath: "code" });
      const updateStore = opening.result.createObjectStore("updates", { autoIncrement: true });
      updateStore.createIndex("code", "code");
      for (const room of rooms) roomStore.add(room);
      for (const { code, update } of updates) {
        updateStore.add({ code, update: Uint8Array.from(atob(update), (letter) => letter.charCodeAt(0)) });
      }
    };
    return new Promise((resolve) => opening.addEventListener("success", () => resolve(opening.result.close())));
  }, contents);
  await page.goto(site.link());
}

const storedRooms = (page: Page) => page.getByRole("list", { name: "Your rooms" }).getByRole("listitem");

test("every browser is closed, one just after an action, and one reopened has all the work", async () => {
  const [code, profile] = [newRoomCode(), temporaryFolder()];
  const ada = await site.enter(`?scene=archway&name=Ada#${code}`, { context: await launchProfile(profile) });
  const bo = await site.enter(`?name=Bo#${code}`);
  const work = await dropScrews(bo, 2);
  await expect.poll(() => screwsIn(ada)).toEqual(work.toSorted());
  await bo.close();
  work.push(...(await dropScrews(ada, 1)));
  await ada.page.close({ runBeforeUnload: true });
  await expect.poll(() => ada.page.isClosed()).toBe(true);
  await ada.close();

  const again = await site.enter(`?name=Ada#${code}`, { context: await launchProfile(profile) });
  expect(await screwsIn(again)).toEqual(work.toSorted());
});

test("two tabs that cannot hear each other lose none of each other's work, and the store stays small", async () => {
  const code = newRoomCode();
  const first = await site.open();
  const context = first.page.context();
  await context.routeWebSocket(/signalling/, () => {});
  await first.page.goto(site.link(`?scene=archway&name=Ada#${code}`));
  await first.inRoom();
  await expect.poll(() => storedUpdates(first.page)).toBeGreaterThan(0);
  const second = await site.enter(`?name=Ada#${code}`, { context });
  const work = [...(await dropScrews(second, 1)), ...(await dropScrews(first, 60))];
  await expect.poll(() => storedUpdates(first.page)).toBeLessThan(100);
  expect(await screwsIn(second)).toHaveLength(1);
  await first.page.close();

  // IndexedDB is kept busy until the page goes, so this last action can get there only by way of localStorage.
  await second.page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const opening = indexedDB.open("joinery");
        opening.onsuccess = () => {
          const updates = opening.result.transaction("updates", "readwrite").objectStore("updates");
          const occupy = (): void => updates.count().addEventListener("success", occupy);
          occupy();
          resolve();
        };
      }),
  );
  work.push(...(await dropScrews(second, 1, true)));
  await second.page.waitForURL("about:blank");
  await second.page.goto(site.link(`?name=Ada#${code}`));
  await second.inRoom();
  expect(await screwsIn(second)).toEqual(work.toSorted());
});

test("a room stored in format 1 is listed, opened, saved to a file, removed, and opened from that file", async () => {
  const tab = await site.open();
  const { page } = tab;
  await openLobbyWith(page, stored);
  expect(await storedRooms(page).textContent()).toMatch(/Archway.*6 of 8.*2026.*abcd-efgh-jkmn-prst/);
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await tab.inRoom();
  const { digest, view } = await tab.look();
  expect(view.progress).toEqual({ done: 6, total: 8 });
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save to file").click()]);
  expect(download.suggestedFilename()).toBe("archway.joinery");

  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Keep" }).click();
  expect(await storedUpdates(page)).toBeGreaterThan(0);
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Remove for good" }).click();
  await storedRooms(page).waitFor({ state: "detached" });

  async function choose(buffer: Buffer): Promise<void> {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByText("Open a file").click()]);
    await chooser.setFiles({ name: "room.joinery", mimeType: "application/octet-stream", buffer });
  }
  const refusals: [Buffer, RegExp][] = [
    [FILE.subarray(0, -1), /not opened: the room file is damaged/],
    [Buffer.concat([Buffer.from("JOINERY\x09"), FILE.subarray(8)]), /not opened: .*update to open it/],
    [Buffer.from(roomFileOf([])), /not opened: .*holds no scene/],
  ];
  for (const [file, reason] of refusals) {
    await choose(file);
    await page.getByRole("alert").getByText(reason).waitFor();
  }
  expect(await storedUpdates(page)).toBe(0);
  await choose(readFileSync(await download.path()));
  await tab.inRoom();
  expect((await tab.look()).digest).toBe(digest);
});

test("the rooms that Joinery 0.1 kept in a browser are listed, and each opens whole", async () => {
  const tab = await site.open();
  const { page } = tab;
  await openLobbyWith(page, OLD_STORAGE);
  await page.evaluate((left) => void Object.assign(localStorage, left), OLD_STORAGE.localStorage);
  await expect.poll(() => storedRooms(page).count()).toBe(OLD_ROOMS.length);
  for (const { expected } of OLD_ROOMS) {
    const { code, room } = expected;
    await storedRooms(page).filter({ hasText: code }).getByRole("button", { name: "Open", exact: true }).click();
    await tab.inRoom();
    const { view } = await tab.look();
    expect(view.progress).toEqual(room.progress);
    expect(view.entities.map(({ id }) => id).sort()).toEqual(room.entities.map((line) => line.split(", ")[0]).sort());
    expect([view.holes.length, view.fasteners.length]).toEqual([room.holes, room.fasteners.length]);
    const models = await page.evaluate(
      () => [...(window.joinery?.peer.scene?.models.values() ?? [])].filter(({ bytes }) => bytes).length,
    );
    expect(models).toBe(room.models.length);
    await page.getByRole("link", { name: "Leave" }).click();
  }
});

test("a damaged stored room and a newer database are reported, and left as they are", async () => {
  const { page } = await site.open();
  const updates = stored.updates.map(({ code, update }) => ({ code, update: update.slice(0, 400) }));
  await openLobbyWith(page, { ...stored, updates });
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByText("copy was not opened: the stored room is damaged").waitFor();
  expect(await storedUpdates(page)).toBe(1);

  const later = await site.open();
  await openLobbyWith(later.page, { ...stored, version: 2 });
  await later.page.getByText(/A newer Joinery .*update/).waitFor();
  expect(await storedUpdates(later.page)).toBe(1);
});

test("with storage forbidden, the page says so and carries on", async () => {
  const profile = temporaryFolder();
  const blockSiteData = { profile: { default_content_setting_values: { cookies: 2 } } };
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default", "Preferences"), JSON.stringify(blockSiteData));
  const tab = await site.open({ context: await launchProfile(profile) });
  const { page } = tab;
  await page.goto(site.link());
  await expect(page.evaluate(() => sessionStorage.length)).rejects.toThrow("denied");
  await page.getByText("This browser forbids storage, so rooms are not kept here").waitFor();
  await page.getByLabel("Your name").fill("Ada");
  await page.getByRole("button", { name: "Start" }).click();
  await tab.inRoom();
  await page.getByText("This browser forbids storage, so this room is not being kept").waitFor();
  expect(await dropScrews(tab, 1)).toEqual(await screwsIn(tab));
});

test("with storage full, the page says so, carries on, and stores everything once there is space", async () => {
  const tab = await site.open();
  const { page } = tab;
  const devTools = await page.context().newCDPSession(page);
  const { origin } = new URL(site.link());
  await page.goto(site.link());
  await page.getByText("Each room that you visit").waitFor();
  await devTools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await page.evaluate(() => {
    for (const storage of [localStorage, sessionStorage]) {
      for (let size = 2 ** 23; size >= 1; size /= 2) {
        try {
          storage.setItem(String(size), "x".repeat(size));
        } catch {}
      }
    }
  });
  await page.getByLabel("Your name").fill("Ada");
  await page.getByRole("button", { name: "Start" }).click();
  await tab.inRoom();
  await page.getByText("This browser's storage is full").waitFor();
  const work = await dropScrews(tab, 1);

  await devTools.send("Storage.overrideQuotaForOrigin", { origin });
  await page.getByText("This browser's storage is full").waitFor({ state: "detached" });
  expect(await page.locator("#warnings").textContent()).toMatch(/Local storage is full.*Session storage is full/);
  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await tab.inRoom();
  expect(await screwsIn(tab)).toEqual(work);
});

/** An init script. It stands in for the browser's answer, and counts the requests across reloads. */
function refusePersistence(): void {
  navigator.storage.persisted = async () => localStorage.isGranted === "yes";
  navigator.storage.persist = async () => {
    localStorage.requests = Number(localStorage.requests ?? 0) + 1;
    return false;
  };
}

const requestsIn = ({ page }: Tab): Promise<number> => page.evaluate(() => Number(localStorage.requests ?? 0));

test("the browser is asked once to keep its storage, after some work and outside a headset, and a refusal shows", async () => {
  const tab = await site.open();
  const { page } = tab;
  await page.addInitScript(refusePersistence);
  const person = await HeadsetDriver.enter(tab, site.link(`?scene=archway&name=Ada#${newRoomCode()}`));
  await person.take("right", gripOf("tool"));
  await page.evaluate(() => window.joinery?.peer.release("right"));
  await tab.look();
  await tab.look();
  expect(await requestsIn(tab)).toBe(0);
  await page.evaluate(() => window.joinery?.stage.element.exitVR());
  await expect.poll(() => requestsIn(tab)).toBe(1);

  await page.reload();
  await tab.inRoom();
  await page.getByRole("button", { name: "Menu", exact: true }).click();
  await page.getByRole("button", { name: "Record this room" }).click();
  await page.getByText("You are recording").waitFor();
  await tab.look();
  expect(await requestsIn(tab)).toBe(1);

  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByText("This browser may clear rooms and recordings by itself").waitFor();
  await page.evaluate(() => localStorage.setItem("isGranted", "yes"));
  await page.reload();
  await page.getByRole("button", { name: "Open", exact: true }).waitFor();
  expect(await page.locator("#stored-note").textContent()).toBe("");
});
