import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Iwer from "iwer";
import type { PointView } from "../../assembly/api.ts";
import {
  aboutAxis,
  compose,
  distance,
  FORWARD,
  flat,
  length,
  multiply,
  normalise,
  type Pose,
  relativeTo,
  rotate,
  stepToward,
  subtract,
  toLocal,
  turnBetween,
  UNTURNED,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Sight, Tab } from "./browser.ts";
import { type Driver, inHand, must } from "./browser-driver.ts";
import { insist, insistOnTaking } from "./browser-retry.ts";

declare global {
  interface Window {
    IWER: typeof Iwer;
    emulated: Iwer.XRDevice;
  }
}

const IWER_SCRIPT = join(dirname(createRequire(import.meta.url).resolve("iwer/package.json")), "build/iwer.min.js");
const EYE_HEIGHT = 1.6;
/** How far from the body, along the ground, the driver lets a hand go. */
const ARM = 0.7;
const HIGHEST_HAND = 2.25;
/** A hand leads what it holds by no more than this. */
const LEAD = 0.15;
/** Far enough for a part to yield to it. */
const PULL = 0.5;

/** Held for a few frames, then centred or released. */
interface Nudge {
  hand: Hand;
  stick?: [x: number, y: number];
  button?: string;
}

/** How to push a stick, or which keys to hold, to go this way in the garden. */
export function stickFor(way: Vec3, head: Pose): [x: number, y: number] {
  const [aheadX, , aheadZ] = rotate(FORWARD, head.orientation);
  const [x, , z] = normalise(rotate(flat(way), yaw(-Math.atan2(-aheadX, -aheadZ))));
  return [x, z];
}

export async function emulateHeadset({ page }: Tab, link: string, input: "controller" | "hand"): Promise<void> {
  await page.addInitScript({ path: IWER_SCRIPT });
  await page.addInitScript((mode) => {
    window.emulated = new window.IWER.XRDevice(window.IWER.metaQuest3);
    window.emulated.primaryInputMode = mode;
    window.emulated.installRuntime({ forceInstall: true });
  }, input);
  await page.goto(link);
}

export async function enterVr({ page }: Tab): Promise<void> {
  await page.getByRole("button", { name: "Enter VR" }).click();
  await page.waitForFunction(() => window.joinery?.stage.element.object3D.getObjectByName("headset")?.visible);
}

/** Drives a page through an emulated headset and its controllers alone. */
export class HeadsetDriver implements Driver {
  private constructor(readonly tab: Tab) {}

  static async enter(tab: Tab, link: string): Promise<HeadsetDriver> {
    await emulateHeadset(tab, link, "controller");
    await enterVr(tab);
    const driver = new HeadsetDriver(tab);
    for (const hand of ["left", "right"] as const) await driver.#rest(hand);
    return driver;
  }

  isPresenting(): Promise<boolean> {
    return this.tab.page.evaluate(() => window.joinery?.stage.element.renderer.xr.isPresenting ?? false);
  }

  async take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    await insistOnTaking(this, hand, grip, () => ({ act: () => this.#closeOn(hand, grip) }));
    if (hand === "right") await this.#rest(hand);
  }

  async #closeOn(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    await this.#squeeze(hand, 0);
    await this.goTo(grip(await this.tab.look()));
    const sight = await this.tab.look();
    await this.#putHand(hand, { position: grip(sight), orientation: sight.floor.orientation }, sight);
    await this.#squeeze(hand, 1);
  }

  async letGo(hand: Hand): Promise<void> {
    // The tool stays until the end of the next squeeze.
    if (inHand(await this.tab.look(), hand)?.attachment) for (const amount of [0, 1]) await this.#squeeze(hand, amount);
    await this.#squeeze(hand, 0);
    await this.tab.until(`the ${hand} hand is empty`, (sight) => !inHand(sight, hand));
    await this.#rest(hand);
  }

  async bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void> {
    // What takes two has a grip at each end, and no more.
    if (inHand(await this.tab.look(), "left")?.grips.length !== 2) await this.goTo(spot);
    await this.tab.until("what the left hand holds has arrived", async (sight) => {
      if (done(sight)) return true;
      const held = inHand(sight, "left");
      const grip = held?.grips[held.holders.find(({ peer }) => peer === sight.me)?.grip ?? 0];
      if (!grip) return false;
      const isStuck = sight.view.contacts.some(({ isBlocked }) => isBlocked);
      const position = stepToward(grip, spot, isStuck ? PULL : LEAD);
      await this.#putHand("left", { ...must(sight.body.left, "left hand"), position }, sight);
      if (length(flat(subtract(position, sight.body.head.position))) > ARM) await this.#stepToward(position, sight);
      return false;
    });
  }

  changeAttachment(): Promise<void> {
    return this.nudge({ hand: "right", button: "a-button" });
  }

  work(point: Pick<PointView, "pose">, done: (sight: Sight) => boolean): Promise<void> {
    return insist(this.tab, "the tool has worked", done, { act: () => this.#fireAt(point) });
  }

  async #fireAt(point: Pick<PointView, "pose">): Promise<void> {
    await this.goTo(point.pose.position);
    const tip = await this.tab.page.evaluate(() => window.joinery?.peer.scene?.kinds.get("tool")?.tool?.tip);
    const orientation = turnBetween(FORWARD, rotate(FORWARD, point.pose.orientation));
    const position = subtract(point.pose.position, rotate(must(tip, "tool"), orientation));
    await this.#putHand("right", { position, orientation }, await this.tab.look());
    await this.nudge({ hand: "right", button: "trigger" });
    await this.#rest("right");
  }

  /** Moves a controller evenly, in the page's own frames, until its palm is at `spot`. */
  async glide(hand: Hand, spot: Vec3, ms: number): Promise<void> {
    const { body, floor } = await this.tab.look();
    const by = subtract(toLocal(floor, spot), toLocal(floor, must(body[hand], "hand").position));
    await this.tab.page.evaluate(
      async ([name, [x, y, z], totalMs]) => {
        const position = window.emulated.controllers[name]?.position;
        for (let done = 0, lastMs = performance.now(); position && done < 1; ) {
          await new Promise(requestAnimationFrame);
          // A stalled frame must not become a jerk.
          const share = Math.min(1 - done, Math.min(50, performance.now() - lastMs) / totalMs);
          position.set(position.x + x * share, position.y + y * share, position.z + z * share);
          [done, lastMs] = [done + share, performance.now()];
        }
      },
      [hand, by, ms] as const,
    );
  }

  /** Leaves the walking stick pushed this way in the garden. */
  walk(way: Vec3, { body }: Sight): Promise<void> {
    const stick = stickFor(way, body.head);
    return this.tab.page.evaluate(([x, y]) => window.emulated.controllers.left?.updateAxes("thumbstick", x, y), stick);
  }

  /** The strength of a controller's latest pulse. */
  vibration(hand: Hand): Promise<number> {
    return this.tab.page.evaluate((name) => {
      const { P_GAMEPAD } = window.IWER;
      const sources = [...(window.joinery?.stage.element.renderer.xr.getSession()?.inputSources ?? [])];
      const actuator = sources.find(({ handedness }) => handedness === name)?.gamepad?.hapticActuators[0];
      return (actuator && Reflect.get(actuator, P_GAMEPAD).lastPulse?.value) ?? 0;
    }, hand);
  }

  /** Aims the arc roughly at `spot`, and jumps. */
  async teleportToward(spot: Vec3): Promise<void> {
    const { floor } = await this.tab.look();
    const [x, , z] = toLocal(floor, spot);
    const pitch = Math.min(0.3, Math.atan2(Math.hypot(x, z) ** 2 / 10 - 1.2 - floor.position[1], Math.hypot(x, z)));
    const orientation = multiply(yaw(Math.atan2(-x, -z)), aboutAxis([1, 0, 0], pitch));
    await this.#setPose("right", { position: [0, 1.2, 0], orientation });
    await this.nudge({ hand: "right", stick: [0, -1] });
    await this.#rest("right");
  }

  async lookAt(spot: Vec3): Promise<void> {
    const [x, y, z] = subtract(toLocal((await this.tab.look()).floor, spot), [0, EYE_HEIGHT, 0]);
    const orientation = multiply(yaw(Math.atan2(-x, -z)), aboutAxis([1, 0, 0], Math.atan2(y, Math.hypot(x, z))));
    await this.#setPose("head", { position: [0, EYE_HEIGHT, 0], orientation });
  }

  /** Counted in the page's own frames, so that a busy machine neither loses a press nor prolongs it. */
  nudge(nudge: Nudge): Promise<void> {
    return this.tab.page.evaluate(async ({ hand, stick, button }) => {
      const controller = window.emulated.controllers[hand];
      for (const amount of [1, 0]) {
        if (stick) controller?.updateAxes("thumbstick", stick[0] * amount, stick[1] * amount);
        if (button) controller?.updateButtonValue(button, amount);
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      }
    }, nudge);
  }

  /** Teleports while the spot is far, walks the rest, and rides the lift to suit its height. */
  async goTo(spot: Vec3): Promise<void> {
    let before = Number.POSITIVE_INFINITY;
    await this.tab.until("the spot is within reach", async (sight) => {
      const away = distance(flat(spot), flat(sight.body.head.position));
      const height = spot[1] - sight.floor.position[1];
      const isBlocked = away > ARM && Math.abs(before - away) < 0.001;
      before = away;
      if (isBlocked) await this.#stepAside(spot, sight);
      else if (away > 2) await this.teleportToward(stepToward(spot, sight.body.head.position, ARM));
      else if (away > ARM) await this.#stepToward(spot, sight);
      else if (height > (spot[1] > HIGHEST_HAND ? EYE_HEIGHT : HIGHEST_HAND))
        await this.nudge({ hand: "right", button: "b-button" });
      else if (height < 0.4 && sight.floor.position[1] > 0) await this.nudge({ hand: "left", button: "y-button" });
      else return true;
      return false;
    });
  }

  #stepToward(spot: Vec3, { body }: Sight): Promise<void> {
    return this.nudge({ hand: "left", stick: stickFor(subtract(spot, body.head.position), body.head) });
  }

  async #stepAside(spot: Vec3, { body }: Sight): Promise<void> {
    const stick = stickFor(rotate(subtract(spot, body.head.position), yaw(Math.PI / 2)), body.head);
    for (let step = 0; step < 4; step++) await this.nudge({ hand: "left", stick });
  }

  #rest(hand: Hand): Promise<void> {
    return this.#setPose(hand, { position: [hand === "left" ? -0.25 : 0.25, 1.15, -0.35], orientation: UNTURNED });
  }

  /** The emulator places a controller by its pointing ray, and the palm is a little behind that. */
  #putHand(hand: Hand, palm: Pose, { floor }: Sight): Promise<void> {
    return this.#setPose(
      hand,
      compose(relativeTo(floor, palm), { position: [0, 0.016, -0.05], orientation: UNTURNED }),
    );
  }

  #setPose(part: Hand | "head", pose: Pose): Promise<void> {
    return this.tab.page.evaluate(
      async ([name, { position, orientation }]) => {
        const tracked = name === "head" ? window.emulated : window.emulated.controllers[name];
        tracked?.position.set(...position);
        tracked?.quaternion.set(...orientation);
        await new Promise(requestAnimationFrame);
      },
      [part, pose] as const,
    );
  }

  #squeeze(hand: Hand, amount: number): Promise<void> {
    return this.tab.page.evaluate(
      async ([name, value]) => {
        window.emulated.controllers[name]?.updateButtonValue("squeeze", value);
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      },
      [hand, amount] as const,
    );
  }
}
