/** @module-tag long */
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { PAGE_TITLES } from "../../app/menu/menu.ts";
import { violationsIn } from "../support/axe.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand } from "../support/browser-driver.ts";
import { TouchDriver, UPRIGHT_PHONE } from "../support/browser-touch.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite(["--use-fake-device-for-media-stream"]);

test.for([
  { device: "a desktop", viewport: { width: 1280, height: 720 } },
  { device: "a phone", viewport: UPRIGHT_PHONE },
])("axe finds nothing in the lobby, the room or the menu on $device", async ({ viewport }) => {
  const tab = await site.open({ viewport });
  const { page } = tab;
  if (viewport === UPRIGHT_PHONE) await TouchDriver.visit(tab, site.link());
  else await page.goto(site.link());
  await page.getByLabel("Your name").fill("Ada");
  const found: Record<string, string[]> = { lobby: await violationsIn(page) };

  await page.getByLabel("Archway").check();
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await tab.inRoom();
  await page.getByRole("button", { name: "Add a helper" }).click();
  await expect.poll(() => tab.people()).toEqual(["Ada (you, host)", "Helper direct"]);
  await page.getByRole("button", { name: "Chat" }).click();
  await page.keyboard.type("Hello\n");
  await page.getByRole("button", { name: "Chat" }).click();
  await page.getByRole("log").getByText("Hello").waitFor();
  found.room = await violationsIn(page);

  await page.getByRole("button", { name: "Menu" }).click();
  for (const name of PAGE_TITLES) {
    await page.getByRole("tab", { name }).click();
    await page.getByRole("tabpanel", { name }).locator(".row").first().waitFor();
    found[name] = await violationsIn(page);
  }
  await page.getByRole("tab", { name: "Room" }).click();
  await page.getByRole("link", { name: "Leave" }).click();
  await page.getByRole("button", { name: "Remove" }).waitFor();
  found["lobby with a room"] = await violationsIn(page);
  expect(Object.entries(found).filter(([, violations]) => violations.length > 0)).toEqual([]);
});

async function tabTo(page: Page, id: string): Promise<void> {
  const pressTab = async () => {
    await page.keyboard.press("Tab");
    return page.evaluate(() => document.activeElement?.id);
  };
  await expect.poll(pressTab, { interval: 1 }).toBe(id);
}

test("the keyboard alone chats and works the menu, and a setting survives a reload", async () => {
  const tab = await site.enter("?scene=archway&name=Ada");
  const { page } = tab;
  const { keyboard } = page;
  const { floor } = await tab.lookOnceStill();
  await keyboard.press("Enter");
  await keyboard.type("<b>was</b> x\n");
  await page.getByRole("log").getByText("Ada: <b>was</b> x").waitFor();
  expect(await tab.look(), "typing is not playing").toMatchObject({ floor, view: { marks: [] } });

  await tabTo(page, "open-menu");
  await keyboard.press("Enter");
  for (const _ of PAGE_TITLES.slice(0, PAGE_TITLES.indexOf("Chat"))) await keyboard.press("ArrowRight");
  const message = page.getByRole("dialog", { name: "Menu" }).getByLabel("Message");
  await tabTo(page, (await message.getAttribute("id")) ?? "");
  await keyboard.type("half a thou");
  await page.evaluate(() => window.joinery?.chat.send("an interruption"));
  await page.getByRole("dialog").getByText("an interruption").waitFor();
  await keyboard.type("ght");
  expect(await message.inputValue()).toBe("half a thought");

  await tabTo(page, "tab-Chat");
  await keyboard.press("ArrowRight");
  await tabTo(page, (await page.getByLabel("Main hand").getAttribute("id")) ?? "");
  await keyboard.type("L");
  await keyboard.press("Escape");
  expect(await page.getByRole("dialog").count()).toBe(0);
  expect(await page.evaluate(() => document.activeElement?.id)).toBe("open-menu");
  expect((await tab.look()).floor, "the menu's arrows do not turn the view").toEqual(floor);

  await page.reload();
  await tab.inRoom();
  await new DesktopDriver(tab).take("left", gripOf("tool"));
  expect(inHand(await tab.look(), "left")?.kind).toBe("tool");
});

test("the microphone's button says its state, and with push to talk V shows you speaking", async () => {
  const { page } = await site.enter("?scene=archway&name=Ada");
  await page.context().grantPermissions(["microphone"]);
  const speaking = page.getByRole("list", { name: "Who is here" }).getByRole("img", { name: "speaking" });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await button("Menu").click();
  await page.getByRole("tab", { name: "People" }).click();
  await page.getByLabel("Push to talk").check();
  await button("Close").click();
  await button("Microphone off").click();
  await button("Hold V to talk").waitFor();
  expect(await speaking.count()).toBe(0);
  await page.keyboard.down("v");
  await speaking.waitFor();
  await page.keyboard.up("v");
  expect(await page.evaluate(() => window.joinery?.voices.isPushing)).toBe(false);
  await button("Microphone on").click();
  await button("Microphone muted").waitFor();
});
