/** @module-tag long */
import { expect, onTestFinished, test } from "vitest";
import type { Peer } from "../../assembly/api.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { connect } from "../../lab/connect.ts";
import { addScaled, distance, normalise, stepToward, subtract, toWorld, UNTURNED, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { violationsIn } from "../support/axe.ts";
import type { Sight } from "../support/browser.ts";
import { fasten, gripOf, inHand, must, placeIn } from "../support/browser-driver.ts";
import { SIDEWAYS_PHONE, TouchDriver, UPRIGHT_PHONE } from "../support/browser-touch.ts";
import { sharedSite } from "../support/site.ts";

const PARTNER_METRES_PER_MS = 0.002;
const archway = readScene(builtInScenes.get("archway"));
const site = sharedSite();

async function onAPhone(viewport: typeof UPRIGHT_PHONE, code = newRoomCode()): Promise<TouchDriver> {
  const phone = await TouchDriver.visit(await site.open({ viewport }), site.link(`?scene=archway&name=Ada#${code}`));
  await phone.tab.inRoom();
  return phone;
}

function seatOf(id: string, grip = 0): Vec3 {
  const { kind, pose } = must(archway.places.get(id), id);
  return toWorld(pose, must(kind.grips[grip], "grip"));
}

const hasPart = (id: string) => (sight: Sight) => placeIn(sight, id).part !== undefined;
const reach = (peer: Peer, position: Vec3): void =>
  peer.track({ ...peer.body, left: { position, orientation: UNTURNED } });

async function grab(peer: Peer, grip: () => Vec3 | undefined): Promise<void> {
  const tryToGrab = () => {
    const position = grip();
    if (position) reach(peer, position);
    return position && peer.grab("left");
  };
  await expect.poll(tryToGrab).toMatchObject({ ok: true });
}

/** The partner takes the far end and keeps it toward its seat, and is left holding the part in place. */
async function carry(phone: TouchDriver, partner: Peer, id: string): Promise<void> {
  await phone.take("left", gripOf(`${must(archway.places.get(id), id).kind.name}-stack`));
  const part = must(inHand(await phone.tab.look(), "left"), "part").id;
  const grips = () => partner.view().entities.find((entity) => entity.id === part)?.grips ?? [];
  await grab(partner, () => grips()[1]);
  const stopCarrying = partner.on("frame", (elapsedMs) => {
    const [theirs, mine] = [must(grips()[0], "near end"), must(partner.body.left, "hand").position];
    const goal = addScaled(theirs, normalise(subtract(seatOf(id, 1), theirs)), distance(seatOf(id), seatOf(id, 1)));
    reach(partner, stepToward(mine, goal, PARTNER_METRES_PER_MS * Math.min(elapsedMs, 50)));
  });
  await phone.tab.until("both have hold", (sight) => inHand(sight, "left")?.holders.length === 2);
  await phone.bring(seatOf(id), hasPart(id));
  await expect.poll(() => partner.view().places.find((place) => place.id === id)?.part).toBe(part);
  stopCarrying();
  await phone.letGo("left");
}

async function holdInPlace(partner: Peer, id: string): Promise<void> {
  const place = () => partner.view().places.find((candidate) => candidate.id === id);
  await expect.poll(() => place()?.state).toBe("open");
  await grab(partner, () => partner.view().entities.find(({ makes }) => makes === place()?.kind)?.grips[0]);
  reach(partner, seatOf(id));
}

test("the archway is finished by touch alone, with a partner who only holds", {
  timeout: 420_000,
}, async () => {
  const code = newRoomCode();
  const phone = await onAPhone(UPRIGHT_PHONE, code);
  const { tab } = phone;
  const partner = await connect(site.link(`#${code}`), { name: "Bo" });
  onTestFinished(() => partner.leave());
  expect(await tab.page.locator("#hint").textContent()).toMatch(/^Tap it/);

  for (const { id, kind, points } of archway.places.values()) {
    if (kind.heavy) await carry(phone, partner, id);
    else if (points.length > 0) await holdInPlace(partner, id);
    else {
      await phone.take("left", gripOf(`${kind.name}-stack`));
      await phone.bring(seatOf(id), hasPart(id));
    }
    for (const index of points.keys()) await fasten(phone, id, index);
  }
  await tab.until("both agree", ({ digest }) => digest === partner.digest());
  expect(partner.view().progress).toEqual({ done: 8, total: 8 });

  const finish = tab.page.getByRole("region", { name: "Archway finished!" });
  expect(await finish.innerText()).toMatch(/Team time \d+:\d\d\s+Built by Ada and Bo\./);
  await finish.evaluate((banner) => Promise.all(banner.getAnimations().map(({ finished }) => finished)));
  expect(await violationsIn(tab.page)).toEqual([]);
  await phone.tap(phone.button("Build it again"));
  await tab.page.locator("#count").getByText("0 of 8").waitFor();
  expect(tab.page.url()).not.toContain(code);
  expect(await finish.count()).toBe(0);
});

test("on a phone held sideways, two thumbs walk and ride the lift at once, and buttons point and mark", async () => {
  const phone = await onAPhone(SIDEWAYS_PHONE);
  const { tab } = phone;
  const [, , startZ] = (await tab.look()).floor.position;
  const thumbs = [await phone.hold(tab.page.locator("#stick"), -0.3), await phone.hold(phone.button("Up"))];
  await tab.until("both have moved", ({ floor: { position } }) => position[2] > startZ + 0.3 && position[1] > 0.2);
  for (const lift of thumbs) await lift();
  const stopSinking = await phone.hold(phone.button("Down"));
  const { floor } = await tab.until("the lift is down", (sight) => sight.floor.position[1] === 0 && sight);
  await stopSinking();

  const pointing = () => tab.page.evaluate(() => window.joinery?.peer.pointing);
  const stopPointing = await phone.hold(phone.button("Point"));
  await expect.poll(pointing).toBe("right");
  await stopPointing();
  await expect.poll(pointing).toBeUndefined();

  const spot: Vec3 = [floor.position[0], 0, floor.position[2] + 3];
  await phone.tap(phone.button("Mark"));
  await phone.tapSpot(() => spot);
  const mark = await tab.until("the spot is marked", ({ view }) => view.marks[0]);
  expect(distance(mark.position, spot)).toBeLessThan(0.1);
  expect((await tab.look()).floor.position, "with the stick let go").toEqual(floor.position);

  await tab.page
    .getByRole("status")
    .getByText(/^Look (left|right)$/)
    .waitFor();
  await phone.tap(phone.button("Menu"));
  await phone.tap(tab.page.getByRole("link", { name: "Leave" }));
  await tab.page.getByLabel("Your name").waitFor();
});
