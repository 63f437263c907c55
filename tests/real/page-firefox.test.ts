// Firefox and Chromium on hosts of their own, on one ordinary network. This runs what `npm run build` made.
/** @module-tag long */
import { expect, test } from "vitest";
import { distance, ORIGIN, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand, must } from "../support/browser-driver.ts";
import { addressesOffered, chromiumOn, firefoxOn } from "../support/browser-on-host.ts";
import type { CommonPage, Sight, WatchedPage } from "../support/browser-page.ts";
import { serveOn } from "../support/hosted-rooms.ts";
import { dropAt, testNetwork } from "../support/namespaces.ts";

type Tab = WatchedPage<CommonPage & { goto(url: string): Promise<unknown> }>;

const WALK_METRES = 1.5;
const AWAY_FROM_THE_STACK: Vec3 = [0, 0, 1];

/** The peer with the lower id offers, and ids are drawn at random, so they enter new rooms until that is `offerer`. */
async function enterSoThatOffers(offerer: Tab, answerer: Tab, url: string): Promise<void> {
  for (let visit = 1; ; visit++) {
    const code = newRoomCode();
    const enter = async (tab: Tab, name: string): Promise<string> => {
      await tab.page.goto(`${url}?scene=archway&name=${name}&visit=${visit}#${code}`);
      await expect.poll(() => tab.shown("#task")).toHaveLength(1);
      return (await tab.look()).me;
    };
    const [offering, answering] = await Promise.all([enter(offerer, "Ada"), enter(answerer, "Bo")]);
    if (offering < answering) return;
  }
}

test.for(["offers", "answers"])(
  "Firefox %s, links directly with Chromium, and they carry a beam together",
  { timeout: 420_000 },
  async (role, scope) => {
    const { addHost } = await testNetwork(scope);
    const { url } = await serveOn(scope, await addHost());
    const firefox = await firefoxOn(scope, await addHost());
    const chromium = await chromiumOn(scope, await addHost(), url);
    const tabs = role === "offers" ? [firefox, chromium] : [chromium, firefox];
    const [offerer, answerer] = tabs;
    await enterSoThatOffers(offerer, answerer, url);
    await expect.poll(() => offerer.shown("#people li")).toEqual(["Ada (you)", "Bo direct"]);
    await expect.poll(() => answerer.shown("#people li")).toEqual(["Bo (you)", "Ada direct"]);
    for (const tab of tabs) expect((await addressesOffered(tab)).join(" ")).toMatch(/^(\S+\.local ?)+$/);

    const [ada, bo] = tabs.map((tab) => new DesktopDriver(tab));
    await ada.take("left", gripOf("beam-stack", 0));
    const { id } = must(inHand(await offerer.look(), "left"), "beam");
    const beamIn = ({ view }: Sight) => view.entities.find((entity) => entity.id === id);
    async function walkWithBeam(...people: DesktopDriver[]): Promise<void> {
      const from = must(beamIn(await offerer.look()), "beam").pose.position;
      const walk = async (person: DesktopDriver, sight: Sight): Promise<boolean> => {
        const hasArrived = distance(must(beamIn(sight), "beam").pose.position, from) > WALK_METRES;
        await person.walk(hasArrived ? ORIGIN : AWAY_FROM_THE_STACK, sight);
        return hasArrived;
      };
      await Promise.all(people.map((person) => person.tab.until("the beam has moved", (sight) => walk(person, sight))));
    }
    // Over the stack, a click on its far end could take a second beam.
    await walkWithBeam(ada);
    await answerer.until("the beam shows", beamIn);
    await bo.take("left", (sight) => must(beamIn(sight)?.grips[1], "far end"));
    const hasBoth = (sight: Sight) => beamIn(sight)?.holders.length === 2;
    for (const tab of tabs) await tab.until("both hold the beam", hasBoth);

    await walkWithBeam(ada, bo);
    await offerer.until("both see the beam in one place, in both their hands", async (sight) => {
      const other = await answerer.look();
      const [here, there] = [sight, other].map((each) => must(beamIn(each), "beam").pose.position);
      return hasBoth(sight) && hasBoth(other) && sight.digest === other.digest && distance(here, there) < 0.02;
    });
  },
);

// Firefox often fails to resolve Chromium's name for the second of a link's two connections. Here it always does.
test("with no STUN, Firefox offers and links directly by its own mDNS name", { timeout: 420_000 }, async (scope) => {
  const { addHost } = await testNetwork(scope);
  const { url } = await serveOn(scope, await addHost());
  const [firefoxHost, chromiumHost] = [await addHost(), await addHost()];
  for (const host of [firefoxHost, chromiumHost]) await dropAt(host, "the server's STUN");
  await dropAt(firefoxHost, "mDNS answers");
  const firefox = await firefoxOn(scope, firefoxHost);

  await enterSoThatOffers(firefox, await chromiumOn(scope, chromiumHost, url), url);
  await expect.poll(() => firefox.shown("#people li")).toEqual(["Ada (you)", "Bo direct"]);
});
