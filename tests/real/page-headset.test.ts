/** @module-tag long */
import { expect, onTestFinished, test } from "vitest";
import { headingOf } from "../../app/input/stance.ts";
import type { Peer } from "../../assembly/api.ts";
import { connect } from "../../lab/connect.ts";
import { addScaled, distance, flat, normalise, stepToward, subtract, toWorld, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { Sight, Tab } from "../support/browser.ts";
import { fasten, gripOf, inHand, must, placeIn } from "../support/browser-driver.ts";
import { HandsDriver } from "../support/browser-hands.ts";
import { enterVr, HeadsetDriver } from "../support/browser-headset.ts";
import { placeOf, put, take } from "../support/moves.ts";
import { sharedSite } from "../support/site.ts";

const site = sharedSite();
const link = (code = newRoomCode()) => site.link(`?scene=archway&name=Ada#${code}`);

test("controllers snap turn on the spot, teleport, and drop what they let go of", async () => {
  const tab = await site.open();
  const headset = await HeadsetDriver.enter(tab, link());
  const start = await tab.look();
  await headset.nudge({ hand: "right", stick: [1, 0] });
  const turned = await tab.look();
  const [from, to] = [start, turned].map(({ body }) => headingOf(body.head.orientation));
  expect(to - from).toBeCloseTo(-Math.PI / 6);
  expect(distance(turned.body.head.position, start.body.head.position)).toBeLessThan(0.01);

  await headset.teleportToward([0, 0, 2]);
  expect(distance(flat((await tab.look()).body.head.position), [0, 0, 2])).toBeLessThan(0.5);

  await headset.take("left", gripOf("joiner-stack"));
  await headset.letGo("left");
  expect((await tab.look()).view.entities.find(({ kind }) => kind === "joiner")?.holders).toEqual([]);
});

/** Returns a function that gives the tool's highest speed so far, over the page's own frames, less what turning explains. */
async function watchTool({ page }: Tab): Promise<() => Promise<number>> {
  const record = await page.evaluateHandle(() => {
    const seen = { fastest: 0, last: undefined as number[] | undefined, lastMs: 0, heading: 0 };
    window.joinery?.events.on("frame", ({ situation, elapsedMs }) => {
      const now = situation.view.entities.find(({ kind }) => kind === "tool")?.pose.position ?? [];
      // A desk's view turns to the next piece of work, and the hand goes round with it.
      const { position: head, orientation } = situation.body.head;
      const [x, y, z, w] = orientation;
      const heading = Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));
      const swing =
        Math.abs(2 * Math.sin((heading - seen.heading) / 2)) * Math.hypot(now[0] - head[0], now[2] - head[2]);
      const step = Math.hypot(...now.map((each, axis) => each - (seen.last?.[axis] ?? each))) - swing;
      seen.heading = heading;
      // A long frame's move may show only in the next.
      seen.fastest = Math.max(seen.fastest, (1000 * step) / Math.max(elapsedMs, seen.lastMs, 16));
      seen.last = [...now];
      seen.lastMs = elapsedMs;
    });
    return seen;
  });
  return () => record.evaluate(({ fastest }) => fastest);
}

test("the tool stays steady in the hand through a recentring and a spell out of VR", async () => {
  const tab = await site.open();
  const hands = await HandsDriver.enter(tab, link());
  await hands.take("right", gripOf("tool"));
  const start = await tab.look();
  const fastest = await watchTool(tab);
  const framesPass = async () => {
    for (let frame = 0; frame < 10; frame++) await tab.look();
  };

  await tab.page.evaluate(() => {
    for (const part of [window.emulated, ...Object.values(window.emulated.hands)]) part.position.x += 1;
    window.emulated.recenter();
  });
  await framesPass();
  await tab.page.evaluate(() => window.emulated.activeSession?.end());
  await tab.until("the desk has taken over", ({ body }) => !body.fingers);
  await framesPass();
  await enterVr(tab);
  await framesPass();

  const end = await tab.look();
  expect(inHand(end, "right")?.kind).toBe("tool");
  expect(distance(flat(end.body.head.position), flat(start.body.head.position))).toBeLessThan(0.3);
  // A hand at a desk travels at 3.5 m/s.
  expect(await fastest()).toBeLessThan(4);
});

test("hands work the menu, starting again asks first and keeps the headset on, and Leave VR leaves", async () => {
  const tab = await site.open();
  const hands = await HandsDriver.enter(tab, link());
  await hands.press("Menu");
  await hands.press("Comfort");
  await hands.press("Smooth", { beside: "Turning" });
  expect(await tab.page.evaluate(() => localStorage.getItem("joinery.settings"))).toContain('"turning":"smooth"');

  const before = tab.page.url();
  await hands.press("Room");
  await hands.press("More");
  await hands.press("Start again");
  await hands.press("Stay here");
  expect(tab.page.url()).toBe(before);
  await hands.press("Start again");
  await hands.press("Yes, leave it");
  await tab.page.waitForURL((url) => url.href !== before);
  await tab.page.waitForFunction(() => window.joinery?.stage.inHeadset);
  await hands.take("right", gripOf("tool"));
  await hands.press("Menu");
  await hands.press("Leave VR");
  await tab.page.waitForFunction(() => window.joinery?.stage.inHeadset === false);
});

/** Keeps the partner's end a part's length from the page's hand, swinging round to the way that the part will lie. */
function followCarry(partner: Peer, [mine, theirs]: [Vec3, Vec3]): () => void {
  let way: Vec3 | undefined;
  return partner.on("frame", (elapsedMs) => {
    const leader = must(partner.view().avatars[0]?.left, "leading hand").position;
    way ??= normalise(subtract(must(partner.body.left, "hand").position, leader));
    way = normalise(stepToward(way, normalise(subtract(theirs, mine)), elapsedMs / 1000));
    put(partner, "left", addScaled(leader, way, distance(mine, theirs)));
  });
}

test("tracked hands alone set up and fasten a post, with a partner to carry and hold", {
  timeout: 480_000,
}, async () => {
  const code = newRoomCode();
  const tab = await site.open();
  const hands = await HandsDriver.enter(tab, link(code));
  const partner = await connect(site.link(`#${code}`), { name: "Bo" });
  onTestFinished(() => partner.leave());
  const agree = () => tab.until("both agree", ({ digest }) => digest === partner.digest());

  for (const { id, kind, pose, points } of (await tab.look()).view.places.filter(({ id }) =>
    /^(foot|post)-1$/.test(id),
  )) {
    const { heavy, grips } = must(partner.scene?.kinds.get(kind), kind);
    const [near = pose.position, far = near] = grips.map((grip) => toWorld(pose, grip));
    const hasPart = (sight: Sight): boolean => placeIn(sight, id).part !== undefined;
    if (heavy) {
      await hands.take("left", gripOf(`${kind}-stack`));
      await agree();
      take(partner, "left", must(inHand(await tab.look(), "left"), kind).id, 1);
      await agree();
      const stopFollowing = followCarry(partner, [near, far]);
      await hands.bring(near, hasPart);
      stopFollowing();
      put(partner, "left", far);
      await hands.letGo("left");
    } else {
      await hands.take("left", gripOf(`${kind}-stack`));
      await hands.bring(near, hasPart);
    }
    for (const index of points.keys()) await fasten(hands, id, index);
    await expect.poll(() => placeOf(partner, id).state).toBe("done");
  }

  await agree();
  expect(partner.view().progress).toEqual({ done: 2, total: 8 });
  expect(partner.view().avatars[0]?.fingers?.right).toHaveLength(25);
});
