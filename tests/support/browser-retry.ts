// A click can miss, and a partner can move or take what was aimed at. So a driver looks at what happened, and tries again.

import { distance, ORIGIN, type Vec3 } from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import { type Driver, inHand, must } from "./browser-driver.ts";
import type { Sight, WatchedPage } from "./browser-page.ts";

/** After this many looks at rest, a try has failed. */
const STILL_LOOKS = 15;
const TRIES_FROM_ONE_SPOT = 3;
const STEP_ASIDE = { metres: 0.4, mostLooks: 30 };

const hasMoved = (before: Sight, now: Sight): boolean =>
  (["head", "left", "right"] as const).some(
    (part) => distance(before.body[part]?.position ?? ORIGIN, now.body[part]?.position ?? ORIGIN) > 0.002,
  );

export interface Attempt {
  /** Resolves to false if it did nothing, and so there is nothing to wait for. */
  act(sight: Sight): Promise<unknown>;
  /** On a screen, something else may lie on the line of sight. */
  stepAside?(): Promise<void>;
}

/** Acts at once, and again whenever the body comes to a stop short of `done`. */
export async function insist(
  tab: WatchedPage,
  what: string,
  done: (sight: Sight) => boolean,
  { act, stepAside }: Attempt,
): Promise<void> {
  let before: Sight | undefined;
  let stillLooks = STILL_LOOKS;
  let tries = 0;
  await tab.until(what, async (sight) => {
    if (done(sight)) return true;
    stillLooks = before && hasMoved(before, sight) ? 0 : stillLooks + 1;
    before = sight;
    if (stillLooks < STILL_LOOKS) return false;
    if (tries > 0 && tries % TRIES_FROM_ONE_SPOT === 0) await stepAside?.();
    tries++;
    before = undefined;
    if ((await act(sight)) !== false) stillLooks = 0;
    return false;
  });
}

/** For while a key or the stick is held. A hand that holds a part in place keeps the feet from going far. */
export async function takeAStep(tab: WatchedPage): Promise<void> {
  const { position } = (await tab.look()).floor;
  for (let looks = 0; looks < STEP_ASIDE.mostLooks; looks++)
    if (distance((await tab.look()).floor.position, position) > STEP_ASIDE.metres) return;
}

/** The kind of part or tool that a grip gives. */
function kindAt({ view }: Sight, grip: Vec3): string {
  const { makes, kind } = must(
    view.entities.find(({ grips }) => grips.some((each) => distance(each, grip) === 0)),
    "such grip",
  );
  return makes ?? kind;
}

/** Tries until `hand` holds the kind of thing that has this grip, and lets go of whatever is taken in its place. */
export async function insistOnTaking(
  driver: Driver,
  hand: Hand,
  grip: (sight: Sight) => Vec3,
  attemptFor: (kind: string) => Attempt,
): Promise<void> {
  const start = await driver.tab.look();
  const kind = kindAt(start, grip(start));
  const attempt = attemptFor(kind);
  await insist(driver.tab, `the ${hand} hand has the ${kind}`, (sight) => inHand(sight, hand)?.kind === kind, {
    ...attempt,
    async act(sight) {
      for (const side of HANDS) {
        const held = inHand(sight, side);
        if (held && (side === hand || held.id !== inHand(start, side)?.id)) await driver.letGo(side);
      }
      return attempt.act(sight);
    },
  });
}
