import type { EntityView, Hand, PlaceView, PointView } from "../../peer/api.ts";
import type { Vec3 } from "../../peer/pose.ts";
import type { Sight, Tab } from "./browser.ts";

/**
 * A person at one device. A driver may read the page, but acts only through that device.
 * The tool goes in the right hand and everything else in the left.
 */
export interface Driver {
  readonly tab: Tab;
  /** Goes to a grip and takes it. */
  take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void>;
  letGo(hand: Hand): Promise<void>;
  /** Brings what the left hand holds to `spot`, until `done`. */
  bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void>;
  changeAttachment(): Promise<void>;
  /** Works the tool once on a point. */
  work(point: Pick<PointView, "pose">): Promise<void>;
}

export function must<Thing>(thing: Thing | undefined, what: string): Thing {
  if (thing === undefined) throw new Error(`there is no ${what}`);
  return thing;
}

export const inHand = ({ me, view }: Sight, hand: Hand): EntityView | undefined =>
  view.entities.find(({ holders }) => holders.some((holder) => holder.peer === me && holder.hand === hand));

export const placeIn = ({ view }: Sight, id: string): PlaceView =>
  must(
    view.places.find((place) => place.id === id),
    id,
  );

export const gripOf =
  (kind: string, index = 0) =>
  ({ view }: Sight): Vec3 =>
    must(view.entities.find((entity) => entity.kind === kind)?.grips[index], `grip on a ${kind}`);

/** Fetches the tool if need be, and changes its attachment until it is the one wanted. */
export async function fit(driver: Driver, wanted: string): Promise<void> {
  const { tab } = driver;
  if (!inHand(await tab.look(), "right")) await driver.take("right", gripOf("tool"));
  await tab.until(`the ${wanted} is fitted`, async (now) => {
    const fitted = inHand(now, "right")?.attachment;
    if (fitted === wanted) return true;
    await driver.changeAttachment();
    await tab.until("the attachment changes", (later) => inHand(later, "right")?.attachment !== fitted);
    return false;
  });
}

/** Does whatever one point wants next: drilling it, putting in its fastener, or driving that. */
export async function advancePoint(driver: Driver, place: string, index: number): Promise<void> {
  const { tab } = driver;
  const pointIn = (sight: Sight): PointView => must(placeIn(sight, place).points[index], "such point");
  const sight = await tab.look();
  const point = pointIn(sight);
  const advanced = (later: Sight): boolean => pointIn(later).next !== point.next;
  if (point.next === "done") return;
  if (point.next === "insert") {
    if (!inHand(sight, "left")) await driver.take("left", gripOf(`${point.fastener}-stack`));
    await driver.bring(point.pose.position, advanced);
    return;
  }

  const wanted = point.next === "drill" ? "drill" : point.fastener === "nail" ? "hammer" : "screwdriver";
  await fit(driver, wanted);
  await driver.work(point);
  await tab.until(`${place} is past "${point.next}"`, advanced);
}

export async function fasten(driver: Driver, place: string, index = 0): Promise<void> {
  await driver.tab.until(`${place} has its part`, (sight) => placeIn(sight, place).part);
  while (placeIn(await driver.tab.look(), place).points[index]?.next !== "done")
    await advancePoint(driver, place, index);
}
