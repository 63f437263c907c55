/** @module-tag long */
import { expect, test } from "vitest";
import type { EntityView } from "../../assembly/api.ts";
import { add, distance, dot, relativeTo, rotate, toWorld, type Vec3 } from "../../peer/math.ts";
import type { Sight, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { type Driver, fit, gripOf, inHand, must } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { TouchDriver, UPRIGHT_PHONE } from "../support/browser-touch.ts";
import { sharedSite } from "../support/site.ts";
import { DOWN } from "../support/yard.ts";

const site = sharedSite();
const YARD = "?scene=yard&name=Ada";
const BATTEN_THICKNESS = 0.05;
const END: Vec3 = [0.5, 0, 0];
const STILL_LOOKS = 6;

const entityIn = ({ view }: Sight, id: string): EntityView =>
  must(
    view.entities.find((entity) => entity.id === id),
    id,
  );
const lengthwise = ({ pose }: EntityView): Vec3 => rotate([1, 0, 0], pose.orientation);
const topOf = ({ pose }: EntityView): Vec3 => add(pose.position, [0, BATTEN_THICKNESS / 2, 0]);
const spotOn = (part: EntityView) => ({ pose: { position: topOf(part), orientation: DOWN } });
const isDriven = ({ view }: Sight): boolean => view.fasteners.some(({ driven }) => driven);

async function takeBatten(driver: Driver): Promise<string> {
  await driver.take("left", gripOf("batten-stack"));
  return must(inHand(await driver.tab.look(), "left"), "batten").id;
}

/** Waits until a part is still, with its middle below `height`. */
function settled(tab: Tab, id: string, height = Number.POSITIVE_INFINITY): Promise<EntityView> {
  const ends: Vec3[] = [];
  return tab.until(`${id} is still`, (sight) => {
    const entity = entityIn(sight, id);
    const [end, earlier] = [toWorld(entity.pose, END), ends.at(-STILL_LOOKS)];
    ends.push(end);
    return entity.pose.position[1] < height && earlier && distance(end, earlier) < 0.001 && entity;
  });
}

/** What a screen has that a driver does not. */
interface Gestures {
  face(spot: Vec3): Promise<unknown>;
  choose(spot: Vec3): Promise<void>;
  turnPart(): Promise<void>;
}

/** Drops one batten on open grass, holds another across it, turns that by 45°, and lets go. */
async function crossBattens(driver: Driver, { face, choose, turnPart }: Gestures) {
  const { tab } = driver;
  const first = await takeBatten(driver);
  await face([2, 1, 4]);
  await settled(tab, first);
  await driver.letGo("left");
  await settled(tab, first, BATTEN_THICKNESS);

  const upper = await takeBatten(driver);
  const lower = await settled(tab, first);
  await choose(topOf(lower));
  const liesAt = (cosine: number) => (sight: Sight) => {
    const held = entityIn(sight, upper);
    const isAtAngle = Math.abs(Math.abs(dot(lengthwise(held), lengthwise(lower))) - cosine) < 0.01;
    return isAtAngle && held.pose.position[1] < 2 * BATTEN_THICKNESS;
  };
  await tab.until("it is held across the other", liesAt(0));
  await turnPart();
  await tab.until("it has turned", liesAt(Math.SQRT1_2));
  await settled(tab, upper);
  await driver.letGo("left");
  return { lower, upper: await settled(tab, upper, 2 * BATTEN_THICKNESS) };
}

async function screwDown(driver: Driver, part: EntityView): Promise<void> {
  await fit(driver, "drill");
  await driver.work(spotOn(part), ({ view }) => view.holes.length > 0);
  const hole = must((await driver.tab.look()).view.holes[0], "hole");
  await driver.take("left", gripOf("screw-stack"));
  await driver.bring(hole.pose.position, ({ view }) => view.fasteners.length > 0);
  await fit(driver, "screwdriver");
  await driver.work(hole, isDriven);
}

async function expectCarriedAsOne(driver: Driver, lower: EntityView, upper: EntityView, lift?: () => Promise<void>) {
  const { tab } = driver;
  expect((await tab.look()).view.fasteners).toMatchObject([{ driven: true, part: upper.id, onto: lower.id }]);

  const offsetIn = (sight: Sight) =>
    toWorld(relativeTo(entityIn(sight, upper.id).pose, entityIn(sight, lower.id).pose), END);
  const offset = offsetIn(await tab.look());
  await driver.take("left", (sight) => must(entityIn(sight, upper.id).grips[1], "end"));
  await lift?.();
  const sight = await tab.until(
    "both are off the ground",
    (now) => entityIn(now, lower.id).pose.position[1] > 0.5 && now,
  );
  expect(distance(offsetIn(sight), offset)).toBeLessThan(0.01);
}

test("at a desk, one batten is laid on another and nailed, and both are carried off", async () => {
  const desk = new DesktopDriver(await site.enter(YARD));
  const { tab } = desk;

  const { lower, upper } = await crossBattens(desk, {
    face: (spot) => desk.pointAt(() => spot),
    choose: (spot) => desk.click(() => spot),
    turnPart: () => tab.page.keyboard.press("z"),
  });

  await desk.take("left", gripOf("nail-stack"));
  await desk.bring(topOf(upper), ({ view }) => view.fasteners.length > 0);
  await fit(desk, "hammer");
  await desk.work(spotOn(upper), isDriven);
  await expectCarriedAsOne(desk, lower, upper);
});

test("by touch, one is turned on another, drilled and screwed", async () => {
  const phone = await TouchDriver.visit(await site.open({ viewport: UPRIGHT_PHONE }), site.link(YARD));
  await phone.tab.inRoom();

  const { lower, upper } = await crossBattens(phone, {
    face: (spot) => phone.face(() => spot),
    choose: (spot) => phone.tapSpot(() => spot),
    turnPart: () => phone.tap(phone.button("Turn it")),
  });
  await screwDown(phone, upper);
  await expectCarriedAsOne(phone, lower, upper);
  const box = await phone.button("Let go of screwdriver").boundingBox();
  expect(box && box.x + box.width, "the last of four buttons is on the screen").toBeLessThan(UPRIGHT_PHONE.width);
});

test("with controllers, one is laid on another, drilled and screwed", async () => {
  const headset = await HeadsetDriver.enter(await site.open(), site.link(YARD));
  const layAt = async (height: number): Promise<EntityView> => {
    const [id, spot] = [await takeBatten(headset), [0, height, 2] as Vec3];
    await headset.bring(spot, (sight) => distance(entityIn(sight, id).pose.position, spot) < 0.02);
    await settled(headset.tab, id);
    await headset.letGo("left");
    return settled(headset.tab, id, height - 0.02);
  };
  const [lower, upper] = [await layAt(0.07), await layAt(0.12)];
  await screwDown(headset, upper);
  await expectCarriedAsOne(headset, lower, upper, () => headset.glide("left", [0, 1, 2], 500));
});
