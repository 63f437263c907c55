import type { CDPSession, Locator } from "playwright-core";
import type { PointView } from "../../assembly/api.ts";
import { clamp, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Sight, Tab } from "./browser.ts";
import { bearingOf } from "./browser-desktop.ts";
import { type Driver, inHand, must } from "./browser-driver.ts";
import { type Attempt, insist, insistOnTaking, takeAStep } from "./browser-retry.ts";

export const UPRIGHT_PHONE = { width: 390, height: 844 };
export const SIDEWAYS_PHONE = { width: 844, height: 390 };

/** A guess at how far a drag turns the view. The driver looks again after each. */
const PIXELS_PER_RADIAN = 195;
/** The middle of the view, which no panel or button covers. */
const CLEAR_RADIANS = 0.2;

type Pixel = { x: number; y: number };

/** Drives a page with touch events alone. */
export class TouchDriver implements Driver {
  /** By finger. */
  readonly #down = new Map<number, Pixel>();
  #fingersUsed = 0;

  private constructor(
    readonly tab: Tab,
    private readonly devTools: CDPSession,
  ) {}

  /** Gives a blank tab a touch screen, and opens `link` in it. */
  static async visit(tab: Tab, link: string): Promise<TouchDriver> {
    const devTools = await tab.page.context().newCDPSession(tab.page);
    await devTools.send("Emulation.setTouchEmulationEnabled", { enabled: true, maxTouchPoints: 5 });
    await tab.page.goto(link);
    return new TouchDriver(tab, devTools);
  }

  take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    return insistOnTaking(this, hand, grip, () => this.#tapping(grip));
  }

  async letGo(hand: Hand): Promise<void> {
    await this.tap(this.tab.page.locator(`#release-${hand}`));
    await this.tab.until(`the ${hand} hand is empty`, (sight) => !inHand(sight, hand));
  }

  bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void> {
    return insist(
      this.tab,
      "what the left hand holds has arrived",
      done,
      this.#tapping(() => spot),
    );
  }

  changeAttachment(): Promise<void> {
    return this.tap(this.button("Change attachment"));
  }

  work(point: Pick<PointView, "pose">, done: (sight: Sight) => boolean): Promise<void> {
    return insist(
      this.tab,
      "the tool has worked",
      done,
      this.#tapping(() => point.pose.position),
    );
  }

  button(name: string): Locator {
    return this.tab.page.getByRole("button", { name, exact: true });
  }

  async tap(control: Locator): Promise<void> {
    const lift = await this.hold(control);
    await lift();
  }

  /** Puts a finger on a control, off its middle by these shares of its size. Resolves to what lifts the finger. */
  async hold(control: Locator, above = 0, right = 0): Promise<() => Promise<void>> {
    await control.scrollIntoViewIfNeeded();
    const { x, y, width, height } = must((await control.boundingBox()) ?? undefined, "box");
    return this.#press({ x: x + width * (0.5 + right), y: y + height * (0.5 - above) });
  }

  async tapSpot(spot: (sight: Sight) => Vec3): Promise<void> {
    const lift = await this.#press(await this.face(spot));
    await lift();
  }

  /** Drags the view round until the spot is near its middle. Resolves to the pixel that shows it. */
  face(spot: (sight: Sight) => Vec3): Promise<Pixel> {
    const { width, height } = must(this.tab.page.viewportSize() ?? undefined, "viewport");
    return this.tab.until("the spot is in view", async (sight) => {
      const { right, up, pixel } = await bearingOf(this.tab, spot(sight));
      if (Math.hypot(right, up) < CLEAR_RADIANS) return pixel;
      const drag = (radians: number, room: number): number => clamp(radians * PIXELS_PER_RADIAN, -room, room);
      const middle = { x: width / 2, y: height / 2 };
      const to = { x: middle.x + drag(right, middle.x - 1), y: middle.y - drag(up, middle.y - 1) };
      const lift = await this.#press(middle, to);
      await lift();
      return false;
    });
  }

  #tapping(spot: (sight: Sight) => Vec3): Attempt {
    return {
      act: () => this.tapSpot(spot),
      stepAside: async () => {
        const lift = await this.hold(this.tab.page.locator("#stick"), 0.3, 0.3);
        await takeAStep(this.tab);
        await lift();
      },
    };
  }

  async #press(from: Pixel, to?: Pixel): Promise<() => Promise<void>> {
    const id = ++this.#fingersUsed;
    const touch = (type: "touchStart" | "touchMove", at: Pixel) => {
      this.#down.set(id, at);
      const touchPoints = [...this.#down].map(([finger, pixel]) => ({ id: finger, ...pixel }));
      return this.devTools.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await touch("touchStart", from);
    if (to) await touch("touchMove", to);
    return async () => {
      this.#down.delete(id);
      await this.devTools.send("Input.dispatchTouchEvent", {
        type: "touchEnd",
        touchPoints: [{ id, ...(to ?? from) }],
      });
    };
  }
}
