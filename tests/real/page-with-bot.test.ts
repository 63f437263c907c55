/** @module-tag long */
import { expect, onTestFinished, test } from "vitest";
import type { EntityView } from "../../assembly/api.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { connect } from "../../lab/connect.ts";
import { distance, toWorld, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import type { Sight } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { advancePoint, inHand, must } from "../support/browser-driver.ts";
import { sharedSite } from "../support/site.ts";

const archway = readScene(builtInScenes.get("archway"));
const LONGEST_MS = 420_000;
const site = sharedSite();

/** Of the ends of the open places for a carried part, the nearest to the end that the page holds. */
function nearestSeat({ me, view }: Sight, part: EntityView): Vec3 {
  const mine = must(
    part.grips[
      must(
        part.holders.find(({ peer }) => peer === me),
        "hold",
      ).grip
    ],
    "grip",
  );
  const seats = view.places
    .filter(({ kind, state }) => kind === part.kind && state === "open")
    .flatMap(({ pose }) => archway.kinds.get(part.kind)?.grips.map((grip) => toWorld(pose, grip)) ?? []);
  return must(seats.toSorted((a, b) => distance(a, mine) - distance(b, mine))[0], "open place");
}

/** One move of someone who lets the bot choose the work: they take the other end, then hold or fasten. */
async function assist(person: DesktopDriver, sight: Sight): Promise<"carried" | "fastened" | undefined> {
  const held = inHand(sight, "left");
  if (held && !held.place && held.holders.length === 2) {
    await person.bring(nearestSeat(sight, held), (later) => Boolean(inHand(later, "left")?.place));
    return "carried";
  }
  if (held) {
    // The bot lets go of a seated part by itself unless the page has the tool. If both let go, it would fall.
    if (!held.place || inHand(sight, "right")) await person.letGo("left");
    return undefined;
  }
  const place = sight.view.places.find(({ state }) => state === "seated" || state === "fixed");
  if (place) {
    await advancePoint(
      person,
      place.id,
      place.points.findIndex(({ next }) => next !== "done"),
    );
    return "fastened";
  }
  const dragged = sight.view.entities.find(
    ({ kind, holders }) => archway.kinds.get(kind)?.heavy && holders.length === 1,
  );
  const freeEnd = dragged?.holders[0]?.grip === 0 ? 1 : 0;
  if (dragged)
    await person.take("left", ({ view }) =>
      must(view.entities.find(({ id }) => id === dragged.id)?.grips[freeEnd], "free end"),
    );
  return undefined;
}

test("a Node bot and a browser carry and fasten parts of the archway together", {
  timeout: LONGEST_MS + 60_000,
}, async () => {
  const code = newRoomCode();
  const tab = await site.enter(`?scene=archway&name=Ada#${code}`);
  const peer = await connect(site.link(`#${code}`), { name: "Bot" });
  const bot = startBot(peer);
  onTestFinished(() => {
    bot.stop();
    peer.leave();
  });

  const person = new DesktopDriver(tab);
  const moves = new Set<string | undefined>();
  const isFastened = async (sight: Sight): Promise<boolean> => {
    const isPostDone = sight.view.places.some(({ kind, state }) => kind === "post" && state === "done");
    if ((isPostDone && moves.has("fastened")) || sight.view.progress.done === archway.places.size) return true;
    moves.add(await assist(person, sight));
    return false;
  };
  await tab.until("a post is fastened", isFastened, LONGEST_MS);
  bot.stop();
  await tab.until("both agree", ({ digest }) => digest === peer.digest());

  expect([...moves]).toEqual(expect.arrayContaining(["carried", "fastened"]));
});
