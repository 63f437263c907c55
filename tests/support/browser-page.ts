import { setTimeout as delay } from "node:timers/promises";
import type {} from "../../app/handle.ts";
import type { View } from "../../assembly/api.ts";
import type { Pose } from "../../peer/math.ts";
import type { Body } from "../../peer/types.ts";

export const PATIENCE_MS = 60_000;
/** A look costs both processes a whole view, so a long wait looks less often than every frame. */
const LONGEST_REST_MS = 100;
/** A `found` that is quicker than this has only watched. One that acts is never slowed. */
const WATCHING_MS = 2;

/** What a page's peer sees, and where its person stands. */
export interface Sight {
  me: string;
  view: View;
  body: Body;
  floor: Pose;
  digest: string;
}

/** What Playwright's page and Puppeteer's have in common. */
export interface CommonPage {
  evaluate<Result, Argument>(code: (argument: Argument) => Result, argument?: Argument): Promise<Awaited<Result>>;
  keyboard: Record<"down" | "up" | "press", (key: string) => Promise<void>>;
  mouse: { move(x: number, y: number): Promise<void>; down(): Promise<void>; up(): Promise<void> };
}

/** Reads Joinery's page, in any browser. */
export class WatchedPage<Page extends CommonPage = CommonPage> {
  /** Errors logged or thrown, and requests to any host but the page's own. */
  readonly faults: string[] = [];

  constructor(readonly page: Page) {}

  /** Reads the page after its next frame. */
  look(): Promise<Sight> {
    return this.page
      .evaluate(async () => {
        await new Promise(requestAnimationFrame);
        if (!window.joinery) throw new Error("the page is not in a room");
        const { peer, stance } = window.joinery;
        const sight = { me: peer.id, view: peer.view(), body: peer.body, floor: stance.pose, digest: peer.digest() };
        return JSON.stringify(sight);
      })
      .then(JSON.parse);
  }

  /** Looks until `found` gives something. `found` may act between looks. */
  async until<Found>(
    what: string,
    found: (sight: Sight) => Found | Promise<Found>,
    patienceMs = PATIENCE_MS,
  ): Promise<NonNullable<Exclude<Found, false>>> {
    const deadline = performance.now() + patienceMs;
    let actedAt = performance.now();
    while (performance.now() < deadline) {
      const sight = await this.look();
      const lookedAt = performance.now();
      const result = await found(sight);
      if (result) return result as NonNullable<Exclude<Found, false>>;
      if (performance.now() - lookedAt > WATCHING_MS) actedAt = performance.now();
      else await delay(Math.min((lookedAt - actedAt) / 10, LONGEST_REST_MS));
    }
    const said = await this.shown("#step, #message, #aim");
    const { floor, view } = await this.look();
    const held = view.entities
      .filter(({ holders }) => holders.length > 0)
      .map(({ kind, grips, holders }) => ({ kind, grips, holders }));
    const state = JSON.stringify({ floor, held }, (_key, value) =>
      typeof value === "number" ? +value.toFixed(2) : value,
    );
    throw new Error(`gave up waiting until ${what}. The page says: ${[...said, ...this.faults].join(" / ")} ${state}`);
  }

  /** The text of each element that matches and is not hidden. */
  shown(selector: string): Promise<string[]> {
    return this.page.evaluate(
      (query) =>
        [...document.querySelectorAll(query)]
          .filter((each) => each.checkVisibility())
          .map((each) => each.textContent ?? ""),
      selector,
    );
  }
}
