/** @module-tag long */
import { expect, test } from "vitest";
import { readScene } from "../../assembly/scene/scene.ts";
import { toWorld } from "../../peer/math.ts";
import { builtInScenes } from "../../scenes/index.ts";
import type { Sight } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { fasten, gripOf, inHand, must, placeIn } from "../support/browser-driver.ts";
import { sharedSite } from "../support/site.ts";

const archway = readScene(builtInScenes.get("archway"));
const site = sharedSite();

async function choose(person: DesktopDriver, page: string, button: string): Promise<void> {
  await person.tab.page.getByRole("button", { name: "Menu" }).click();
  await person.tab.page.getByRole("tab", { name: page }).click();
  await person.tab.page.getByRole("dialog").getByRole("button", { name: button, exact: true }).click();
}

/** Brings a part to the next open place of its kind, and returns the place that it went into. */
async function seat(person: DesktopDriver, kindName: string): Promise<string> {
  const kind = must(archway.kinds.get(kindName), kindName);
  const { pose } = await person.tab.until(`a place takes a ${kindName}`, ({ view }) =>
    view.places.find((place) => place.kind === kindName && place.state === "open"),
  );
  await person.take("left", gripOf(`${kindName}-stack`));
  const part = inHand(await person.tab.look(), "left")?.id;
  const placeOf = ({ view }: Sight) => part && view.places.find((place) => place.part === part)?.id;
  const isLost = (sight: Sight): boolean => !inHand(sight, "left");
  if (kind.heavy)
    await person.tab.until("the helper has the other end", (sight) => inHand(sight, "left")?.holders.length !== 1);
  await person.bring(toWorld(pose, must(kind.grips[0], "grip")), (sight) => Boolean(placeOf(sight)) || isLost(sight));
  // A grip can slip when the page stalls.
  return placeOf(await person.tab.look()) ?? seat(person, kindName);
}

test("one person at a desk finishes the guided archway with the helper, mends it, and starts again", async () => {
  const tab = await site.visit();
  const { page } = tab;
  const person = new DesktopDriver(tab);
  const step = () => page.locator("#step").textContent();
  await page.getByLabel("Your name").fill("Ada");
  await page.getByRole("button", { name: "Show me how" }).click();
  await tab.inRoom();
  await expect.poll(step).toContain("Welcome");
  await tab.until("the helper is here", ({ view }) => view.avatars[0]?.name === "Helper");

  for (const { kind, points } of archway.places.values()) {
    const place = await seat(person, kind.name);
    if (kind.heavy) {
      await expect.poll(step).toContain("the helper keeps hold");
      await person.letGo("left");
      await fasten(person, place);
      if (inHand(await tab.look(), "right")) await person.letGo("right");
    }
    await tab.until(`${place} has its ${points.length} fasteners`, (sight) => placeIn(sight, place).state === "done");
  }
  await expect.poll(step).toContain("That is all there is to it");

  await choose(person, "Room", "Send a helper away");
  await page.keyboard.press("Escape");
  await tab.until("the helper has gone", ({ view }) => view.avatars.length === 0);
  await choose(person, "Mend", "Bring me the tool");
  await tab.until("the tool is in hand", (sight) => inHand(sight, "right"));
  await choose(person, "Mend", "Take out a screw or nail");
  await person.work(
    must(placeIn(await tab.look(), "plank").points[0], "point"),
    (sight) => placeIn(sight, "plank").state === "fixed",
  );

  const oldLink = page.url();
  await choose(person, "Room", "Start again");
  await expect.poll(() => page.locator("#count").textContent()).toBe("0 of 8");
  expect(page.url()).not.toBe(oldLink);
  await choose(person, "Room", "Add a helper");
  await tab.until("the new helper has begun", ({ view }) => view.elapsedMs > 0);
  await page.locator("#leave").click();
  await page.getByText("7 of 8").waitFor();
}, 600_000);
