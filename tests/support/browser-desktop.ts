import type { PointView } from "../../assembly/api.ts";
import { clamp, toLocal, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import { type Driver, inHand } from "./browser-driver.ts";
import { stickFor } from "./browser-headset.ts";
import type { Sight, WatchedPage } from "./browser-page.ts";
import { type Attempt, insist, insistOnTaking, takeAStep } from "./browser-retry.ts";

/** A guess at how far a drag turns the view. The driver looks again after each. */
const PIXELS_PER_RADIAN = 240;

/** How far the view must turn to face a spot, in radians, and the pixel that shows it if it is in front. */
export async function bearingOf({ page }: WatchedPage, spot: Vec3) {
  const { eyes, fov, width, height } = await page.evaluate(() => {
    const camera = window.joinery?.stage.camera;
    if (!camera) throw new Error("the page is not in a room");
    const position = camera.getWorldPosition(camera.position.clone()).toArray();
    const orientation = camera.getWorldQuaternion(camera.quaternion.clone()).toArray();
    return { eyes: { position, orientation }, fov: camera.fov, width: innerWidth, height: innerHeight };
  });
  const [x, y, z] = toLocal(eyes, spot);
  const focalLength = height / 2 / Math.tan((fov * Math.PI) / 360);
  const pixel = { x: width / 2 + (x / -z) * focalLength, y: height / 2 - (y / -z) * focalLength };
  return { right: Math.atan2(x, -z), up: Math.atan2(y, Math.hypot(x, z)), pixel };
}

/** Drives a page with mouse and keyboard events alone. */
export class DesktopDriver<Tab extends WatchedPage = WatchedPage> implements Driver {
  readonly #keysDown = new Set<string>();

  constructor(readonly tab: Tab) {}

  /** Leaves held the keys that go this way in the garden. */
  async walk(way: Vec3, { body }: Sight): Promise<void> {
    const [x, z] = stickFor(way, body.head);
    for (const [key, amount] of Object.entries({ d: x, a: -x, s: z, w: -z })) {
      const isWanted = amount > 0.4;
      if (isWanted === this.#keysDown.has(key)) continue;
      this.#keysDown[isWanted ? "add" : "delete"](key);
      await this.tab.page.keyboard[isWanted ? "down" : "up"](key);
    }
  }

  take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    return insistOnTaking(this, hand, grip, (kind) =>
      // A kind's label may say more than its name.
      this.#clicking(grip, new RegExp(`^Take (this end of )?the (.+ )?${kind}( .+)?$`)),
    );
  }

  async letGo(hand: Hand): Promise<void> {
    await this.tab.page.keyboard.press(hand === "left" ? "q" : "e");
    await this.tab.until(`the ${hand} hand is empty`, (sight) => !inHand(sight, hand));
  }

  bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void> {
    return insist(
      this.tab,
      "what the left hand holds has arrived",
      done,
      this.#clicking(() => spot, /^(Put|Bring)/),
    );
  }

  changeAttachment(): Promise<void> {
    return this.tab.page.keyboard.press("t");
  }

  work(point: Pick<PointView, "pose">, done: (sight: Sight) => boolean): Promise<void> {
    return insist(
      this.tab,
      "the tool has worked",
      done,
      this.#clicking(() => point.pose.position, /^(Use|Drill)| out$/),
    );
  }

  async click(spot: (sight: Sight) => Vec3): Promise<void> {
    // What a bot holds may have moved on while the view was turning.
    await this.tab.until("the page offers something to click", async () => {
      await this.pointAt(spot);
      await this.tab.look();
      return (await this.tab.shown("#aim")).length > 0;
    });
    await this.#press();
  }

  /** Drags the view round until the spot is near its middle, clear of the panels, and puts the cursor on it. */
  async pointAt(spot: (sight: Sight) => Vec3, withinRadians = 0.15): Promise<void> {
    const { page } = this.tab;
    const { width, height } = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
    await this.tab.until("the cursor is on the spot", async (sight) => {
      const { right, up, pixel } = await bearingOf(this.tab, spot(sight));
      const isClear = () => page.evaluate(({ x, y }) => document.elementFromPoint(x, y)?.tagName === "CANVAS", pixel);
      if (Math.hypot(right, up) < withinRadians && (await isClear())) {
        await page.mouse.move(pixel.x, pixel.y);
        return true;
      }
      const drag = (radians: number, room: number): number => clamp(radians * PIXELS_PER_RADIAN, -room, room);
      await page.mouse.move(width / 2, height / 2);
      await page.mouse.down();
      await page.mouse.move(width / 2 + drag(right, width / 2 - 1), height / 2 - drag(up, height / 2 - 1));
      await page.mouse.up();
      return false;
    });
  }

  /** Points at the spot, and clicks if the page makes this offer. */
  #clicking(spot: (sight: Sight) => Vec3, offer: RegExp): Attempt {
    const { page } = this.tab;
    return {
      act: async () => {
        await this.pointAt(spot);
        await this.tab.look();
        const offered = await this.tab.shown("#aim");
        return offered.some((text) => offer.test(text)) && this.#press();
      },
      stepAside: async () => {
        for (const key of "wd") await page.keyboard.down(key);
        await takeAStep(this.tab);
        for (const key of "wd") await page.keyboard.up(key);
      },
    };
  }

  async #press(): Promise<void> {
    await this.tab.page.mouse.down();
    await this.tab.page.mouse.up();
  }
}
