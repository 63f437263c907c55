/** @module-tag long */
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../lab/connect.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf } from "../support/browser-driver.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

test("the network page worsens a real link for both ends, and work and chat still cross it", async () => {
  const code = newRoomCode();
  const tab = await site.enter(`?scene=archway&name=Ada#${code}`);
  const bo = await connect(site.link(`#${code}`), { name: "Bo" });
  onTestFinished(() => bo.leave());
  const { page } = tab;
  const roundTripMs = () => bo.status().links[0]?.roundTripMs ?? Number.NaN;
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("tab", { name: "Network" }).click();
  const plots = page.getByRole("group", { name: "Bo" }).locator(".plot");
  await expect.poll(() => plots.count()).toBe(3);

  await page.getByLabel("Worsen my link").selectOption("poor");
  await page.getByText('You have worsened your link to "poor".').waitFor();
  await expect.poll(roundTripMs).toBeGreaterThan(160);
  await page.keyboard.press("Escape");
  await new DesktopDriver(tab).take("right", gripOf("tool"));
  await expect.poll(() => bo.status().links[0]?.loss).toBeGreaterThan(0.01);
  await tab.until("both agree", ({ digest }) => digest === bo.digest());
  bo.say("<b>ready</b>");
  await page.getByText("<b>ready</b>").first().waitFor();
});
