import type { EntityView, PlaceView, PointView } from "../../assembly/api.ts";
import type { Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Sight, WatchedPage } from "./browser-page.ts";

/**
 * A person at one device. A driver may read the page, but acts only through that device.
 * The tool goes in the right hand and everything else in the left.
 */
export interface Driver {
  readonly tab: WatchedPage;
  /** Goes to a grip and takes it, until the hand holds that kind of thing. */
  take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void>;
  letGo(hand: Hand): Promise<void>;
  /** Brings what the left hand holds to `spot`, until `done`. */
  bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void>;
  changeAttachment(): Promise<void>;
  /** Works the tool on a point, until `done`. */
  work(point: Pick<PointView, "pose">, done: (sight: Sight) => boolean): Promise<void>;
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

/** For a job of several steps, each of which may take a driver's usual patience. */
const JOB_MS = 180_000;

/** Fetches the tool whenever it is not in hand, and changes its attachment until it is the one wanted. */
export async function fit(driver: Driver, wanted: string): Promise<void> {
  const { tab } = driver;
  const fittedIn = (sight: Sight) => inHand(sight, "right")?.attachment;
  const proceed = async (sight: Sight): Promise<boolean> => {
    const fitted = fittedIn(sight);
    if (fitted === wanted) return true;
    if (!fitted) await driver.take("right", gripOf("tool"));
    else {
      await driver.changeAttachment();
      // The change shows in the next frame, unless the press missed.
      await tab.look();
    }
    return false;
  };
  await tab.until(`the ${wanted} is fitted`, proceed, JOB_MS);
}

/**
 * Does whatever one point wants next: drilling it, putting in its fastener, or driving that. It decides afresh
 * whenever a hand loses what it needs, or comes to hold something else.
 */
export async function advancePoint(driver: Driver, place: string, index: number): Promise<void> {
  const { tab } = driver;
  const pointIn = (sight: Sight): PointView => must(placeIn(sight, place).points[index], "such point");
  const point = pointIn(await tab.look());
  const { next, fastener } = point;
  if (next === "done") return;

  const attachment = next === "drill" ? "drill" : fastener === "nail" ? "hammer" : "screwdriver";
  const hasAdvanced = (sight: Sight): boolean => pointIn(sight).next !== next;
  const holdsStray = (sight: Sight): boolean => (inHand(sight, "left")?.kind ?? fastener) !== fastener;
  const isEquipped = (sight: Sight): boolean =>
    next === "insert" ? inHand(sight, "left")?.kind === fastener : inHand(sight, "right")?.attachment === attachment;
  const hasChanged = (sight: Sight): boolean => hasAdvanced(sight) || holdsStray(sight) || !isEquipped(sight);

  const proceed = async (sight: Sight): Promise<boolean> => {
    if (hasAdvanced(sight)) return true;
    if (holdsStray(sight)) await driver.letGo("left");
    else if (!isEquipped(sight))
      await (next === "insert" ? driver.take("left", gripOf(`${fastener}-stack`)) : fit(driver, attachment));
    else await (next === "insert" ? driver.bring(point.pose.position, hasChanged) : driver.work(point, hasChanged));
    return false;
  };
  await tab.until(`${place} is past "${next}"`, proceed, JOB_MS);
}

export async function fasten(driver: Driver, place: string, index = 0): Promise<void> {
  await driver.tab.until(`${place} has its part`, (sight) => placeIn(sight, place).part);
  while (placeIn(await driver.tab.look(), place).points[index]?.next !== "done")
    await advancePoint(driver, place, index);
}
