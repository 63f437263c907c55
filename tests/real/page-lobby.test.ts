import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { newRoomCode } from "../../peer/transport/link.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

test("one person starts a room, a second types its code, and each sees the other come and go", async () => {
  const host = await site.visit();
  await host.page.getByLabel("Your name").fill("Ada");
  await host.page.getByLabel("Archway").check();
  await host.page.getByRole("button", { name: "Start" }).click();
  await host.inRoom();
  const code = await host.page.locator("#room-code").innerText();
  await host.page.getByRole("button", { name: "Copy invitation" }).click();
  await host.page.getByText("Copied, but it works on this machine alone").waitFor();
  const invitation = site.link(`#${code}&host=${await host.page.evaluate(() => window.joinery.peer.access.hostKey)}`);
  expect(await host.page.evaluate(() => navigator.clipboard.readText())).toBe(invitation);
  expect(host.page.url()).toBe(invitation);

  const guest = await site.visit();
  await guest.page.getByLabel("Your name").fill("<b>Bo</b>");
  await guest.page.getByLabel("Code or link").fill(code.toUpperCase().replaceAll("-", " "));
  await guest.page.keyboard.press("Enter");
  await guest.inRoom();
  expect(await guest.page.locator("#title").textContent()).toBe("Archway");
  await expect.poll(() => host.people()).toEqual(["Ada (you, host)", "<b>Bo</b> direct"]);

  await guest.page.reload();
  await guest.inRoom();
  const { me } = await guest.look();
  await host.until("only the reloaded guest is here", ({ view }) => view.avatars.map(({ id }) => id).join() === me);

  await guest.page.getByRole("link", { name: "Leave" }).click();
  await guest.page.getByLabel("Your name").waitFor();
  await expect.poll(() => host.people()).toEqual(["Ada (you, host)"]);
});

test("W4: an invitation asks only for a name, and waits for the room instead of starting it", {
  tags: ["long"],
}, async () => {
  const code = newRoomCode();
  const guest = await site.visit(`#${code}.`);
  await guest.page.getByRole("heading", { name: "You are invited" }).waitFor();
  await guest.page.getByLabel("Your name").fill("Bo");
  expect(await guest.page.getByRole("button", { name: "Start" }).count()).toBe(0);
  await guest.page.keyboard.press("Enter");
  await guest.page.getByText("Waiting for someone").waitFor();
  await guest.page.getByText("Nobody is here. Check the code").waitFor();
  expect(await guest.page.evaluate(() => window.joinery?.peer.scene)).toBeUndefined();

  await site.visit(`?scene=gazebo&name=Ada#${code}`);
  await guest.inRoom();
  expect(await guest.page.locator("#title").textContent()).toBe("Gazebo");
  expect(await guest.page.locator("#waiting").isVisible()).toBe(false);
});

test("the lobby says what is missing or wrong", async () => {
  const { page } = await site.visit("?scene=pagoda");
  const problem = () => page.getByRole("alert").textContent();
  await expect.poll(problem).toContain('no scene called "pagoda"');
  await page.getByLabel("Your name").fill("Ada");
  await page.getByLabel("Code or link").fill(site.link());
  await page.getByRole("button", { name: "Join" }).click();
  await expect.poll(problem).toContain("room's code");
  const isBeside = (id) =>
    page.evaluate(
      (id) => document.querySelector("[role=alert]").previousElementSibling.matches(`${id}, :has(${id})`),
      id,
    );
  expect(await isBeside("#code")).toBe(true);
  await page.getByLabel("Code or link").fill("abcd-efgh-jkmn-prs");
  await page.getByRole("button", { name: "Join" }).click();
  await expect.poll(problem).toContain("has 15 letters, and should have 16");

  await page.getByLabel("Your name").fill("A".repeat(41));
  await page.getByRole("button", { name: "Start" }).click();
  await expect.poll(problem).toContain("it has 41 characters, and the limit is 40");
  expect(await isBeside("#name")).toBe(true);
  await page.goto(site.link(`?scene=archway&name=${"B".repeat(50)}`));
  await expect.poll(problem).toContain("it has 50 characters");
});

test("the lobby is usable before A-Frame and the peer are fetched", async () => {
  const tab = await site.open();
  const bodies: Promise<Buffer>[] = [];
  tab.page.on("response", (response) => bodies.push(response.body()));
  await tab.page.goto(site.link());
  await tab.page.getByLabel("Your name").fill("Ada");
  expect(gzipSync(Buffer.concat(await Promise.all(bodies))).length).toBeLessThan(150_000);
  expect(await tab.page.evaluate(() => "AFRAME" in window)).toBe(false);
});
