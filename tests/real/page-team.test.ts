/** @module-tag long */
import { expect, test } from "vitest";
import { newRoomCode } from "../../peer/transport/link.ts";
import { build, roomOf } from "../support/moves.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();

function drop({ page }, bytes, name) {
  return page.evaluate(
    ([numbers, name]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(numbers)], name));
      document
        .querySelector("main:not([hidden])")
        .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [[...bytes], name],
  );
}

test("the finish credits who did the work, again takes everyone along, and the lobby then lists the room first", async () => {
  const { room } = await roomOf(0, { network: "lan" });
  const builders = ["Cy", "<i>Di</i>"].map((name) => room.join({ name }));
  room.advance(2_000);
  build(room, ...builders, [...room.scene.places.keys()]);

  const ada = await site.enter(`?scene=yard&name=Ada#${newRoomCode()}`);
  await drop(ada, builders[0].save(), "no ending");
  await ada.page.getByText("Built by <i>Di</i> and Cy.").waitFor();
  const bo = await site.enter(`?name=Bo${new URL(ada.page.url()).hash}`);
  await ada.page.evaluate(() => window.joinery.helpers.add());
  await expect.poll(async () => (await bo.people()).length).toBe(3);

  await ada.page.evaluate(() => window.joinery.chat.send("Once more?"));
  await bo.page.getByRole("button", { name: "Chat (1)" }).click();
  await bo.page.getByRole("button", { name: "Chat", exact: true }).waitFor();
  await bo.page.keyboard.press("Escape");

  const finished = ada.page.url();
  await bo.page.getByRole("button", { name: "Build it again" }).click();
  await ada.page.waitForURL((url) => url.href !== finished);
  await ada.inRoom();
  expect(ada.page.url()).toBe(bo.page.url());
  await bo.until(
    "Ada and her helper have come",
    ({ view }) =>
      view.avatars
        .map(({ name }) => name)
        .sort()
        .join() === "Ada,Helper",
  );

  await ada.page.getByRole("button", { name: "Fold away" }).click();
  expect(await ada.page.locator("#sharing").isVisible()).toBe(false);
  await ada.page.getByRole("button", { name: "Show the room's panel" }).click();
  await ada.page.locator("#leave").click();
  const stored = ada.page.getByRole("listitem").filter({ hasText: "finished" });
  await stored.getByText("<i>Di</i>, Cy").waitFor();
  expect(await stored.locator("img").getAttribute("src")).toMatch(/^data:image\/jpeg/);
  expect(await ada.page.locator("#stored + #ways-in").count()).toBe(1);
  await stored.getByRole("button", { name: "Rename" }).click();
  await ada.page.keyboard.type("Our first");
  await ada.page.keyboard.press("Enter");
  await stored.getByText("Our first").waitFor();

  // Coming back to it later must not send anyone on again.
  await stored.getByRole("button", { name: "Open" }).click();
  await ada.page.getByText("Built by").waitFor();
  expect(ada.page.url()).toBe(finished);
});
