/** @module-tag long */
import { expect, test } from "vitest";
import { readScene } from "../../assembly/scene/scene.ts";
import { toWorld } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import type { Sight } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { type Driver, fasten, gripOf, inHand, must, placeIn } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { sharedSite } from "../support/site.ts";

const archway = readScene(builtInScenes.get("archway"));
const site = sharedSite();

const hasPart = (id: string) => (sight: Sight) => placeIn(sight, id).part !== undefined;

async function seatAlone(driver: Driver, id: string): Promise<void> {
  const place = must(archway.places.get(id), id);
  await driver.tab.until(`${id} is open`, (sight) => placeIn(sight, id).state === "open");
  await driver.take("left", gripOf(`${place.kind.name}-stack`));
  await driver.bring(place.pose.position, hasPart(id));
}

/** `keeper` is left holding the part in its place. */
async function seatTogether(keeper: Driver, helper: Driver, id: string): Promise<void> {
  const { kind, pose } = must(archway.places.get(id), id);
  await keeper.take("left", gripOf(`${kind.name}-stack`, 0));
  const part = must(inHand(await keeper.tab.look(), "left"), "part").id;
  const farEnd = ({ view }: Sight) => view.entities.find((entity) => entity.id === part)?.grips[1];
  await helper.tab.until("the new part shows", farEnd);
  await helper.take("left", (sight) => must(farEnd(sight), "far end"));
  await Promise.all(
    [keeper, helper].map((driver, end) => driver.bring(toWorld(pose, must(kind.grips[end], "grip")), hasPart(id))),
  );
  await helper.letGo("left");
}

test("a desktop and a headset each hold a post for the other to fasten, and someone who joins then sees the same", async () => {
  const code = newRoomCode();
  const desktop = new DesktopDriver(await site.enter(`?scene=archway&name=Desk#${code}`));
  const headset = await HeadsetDriver.enter(await site.open(), site.link(`?name=Headset#${code}`));

  await seatAlone(desktop, "foot-1");
  await seatAlone(headset, "foot-2");
  await seatTogether(desktop, headset, "post-1");
  await fasten(headset, "post-1");
  await seatTogether(headset, desktop, "post-2");
  await fasten(desktop, "post-2");

  const latecomer = await site.enter(`?name=Late#${code}`);
  const tabs = [desktop.tab, headset.tab, latecomer];
  const agreeOn = (done: number) =>
    latecomer.until(`all agree, with ${done} places done`, async () => {
      const sights = await Promise.all(tabs.map((tab) => tab.look()));
      return sights.every(
        ({ digest, view }) => digest === sights[0]?.digest && view.progress.done === done && view.avatars.length === 2,
      );
    });
  await agreeOn(4);
  expect(await headset.isPresenting()).toBe(true);
}, 480_000);
