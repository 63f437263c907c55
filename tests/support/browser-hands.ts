import { TELEPORT_RANGE, teleportArc } from "../../app/headset/input/teleport.ts";
import { OPEN_GROUND } from "../../app/input/stance.ts";
import { PALM } from "../../assembly/actions/palm.ts";
import type { PointView } from "../../assembly/api.ts";
import {
  aboutAxis,
  add,
  addScaled,
  compose,
  distance,
  FORWARD,
  flat,
  headingAlong,
  IDENTITY,
  multiply,
  normalise,
  type Pose,
  relativeTo,
  rotate,
  stepToward,
  subtract,
  toLocal,
  toWorld,
  turnBetween,
  UNTURNED,
  unit,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Sight, Tab } from "./browser.ts";
import { type Driver, inHand, must } from "./browser-driver.ts";
import { emulateHeadset, enterVr } from "./browser-headset.ts";
import { insist, insistOnTaking } from "./browser-retry.ts";
import { palmUp, rayFrom, spotOn } from "./headset-panel.ts";

/** How far from the body, along the ground, the driver lets a hand go, and how high. */
const ARM = 0.8;
const HIGHEST_HAND = 2.25;
/** A hand leads what it carries with someone by no more than this. */
const LEAD = 0.2;
/** Clear of anything that a pinch would take or work. */
const CLEAR = 0.75;
const EYES: Vec3 = [0, 1.6, 0];
/** The emulator places a hand by its ray. This is its wrist from there, while it pinches. */
const WRISTS: Record<Hand, Pose> = {
  left: { position: [-0.069, -0.009, 0.106], orientation: unit([0.308, -0.215, -0.028, 0.926]) },
  right: { position: [0.069, -0.009, 0.106], orientation: unit([0.308, 0.215, 0.028, 0.926]) },
};
const restOf = (hand: Hand): Pose => ({
  position: [hand === "left" ? -0.25 : 0.25, 1.2, -0.35],
  orientation: UNTURNED,
});

function heldGrip(sight: Sight): Vec3 | undefined {
  const held = inHand(sight, "left");
  return held?.grips[held.holders.find(({ peer }) => peer === sight.me)?.grip ?? 0];
}

/** Drives a page through an emulated headset's tracked hands alone. The right hand does the moving about. */
export class HandsDriver implements Driver {
  private constructor(readonly tab: Tab) {}

  static async enter(tab: Tab, link: string): Promise<HandsDriver> {
    await emulateHeadset(tab, link, "hand");
    await enterVr(tab);
    const driver = new HandsDriver(tab);
    for (const hand of ["left", "right"] as const) await driver.set(hand, restOf(hand), 0);
    return driver;
  }

  async take(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    await insistOnTaking(this, hand, grip, () => ({ act: () => this.#closeOn(hand, grip) }));
    if (inHand(await this.tab.look(), hand)?.grips.length === 1)
      await this.set(hand, restOf(hand), hand === "left" ? 1 : 0);
  }

  async #closeOn(hand: Hand, grip: (sight: Sight) => Vec3): Promise<void> {
    await this.set(hand, restOf(hand), 0);
    await this.#goTo(grip(await this.tab.look()));
    const sight = await this.tab.look();
    const ray = this.#rayFor(hand, { position: grip(sight), orientation: sight.floor.orientation }, sight);
    await this.set(hand, ray, 0);
    await this.set(hand, ray, 1);
  }

  async letGo(hand: Hand): Promise<void> {
    if (inHand(await this.tab.look(), hand)?.attachment) await this.press("Let go: tool");
    else await this.set(hand, undefined, 0);
    await this.tab.until(`the ${hand} hand is empty`, (sight) => !inHand(sight, hand));
    await this.set(hand, restOf(hand), 0);
  }

  async bring(spot: Vec3, done: (sight: Sight) => boolean): Promise<void> {
    const isHeavy = inHand(await this.tab.look(), "left")?.grips.length !== 1;
    await (isHeavy ? this.#walkTo(spot, done) : this.#goTo(spot));
    await this.tab.until("what the left hand holds has arrived", async (sight) => {
      const [grip, wrist] = [heldGrip(sight), must(sight.body.left, "left hand")];
      if (done(sight) || !grip) return done(sight);
      const position = isHeavy ? stepToward(grip, spot, LEAD) : add(wrist.position, subtract(spot, grip));
      await this.set("left", this.#rayFor("left", { ...wrist, position }, sight), 1);
      return false;
    });
  }

  /** Pinches the tool with the other hand, or uses the button if that hand is full. */
  async changeAttachment(): Promise<void> {
    const sight = await this.tab.look();
    if (inHand(sight, "left")) return this.press("Attachment");
    const position = inHand(sight, "right")?.grips[0];
    if (!position) return;
    const ray = this.#rayFor("left", { position, orientation: sight.floor.orientation }, sight);
    for (const pinch of [0, 1, 0]) await this.set("left", ray, pinch);
    await this.set("left", restOf("left"), 0);
  }

  work(point: Pick<PointView, "pose">, done: (sight: Sight) => boolean): Promise<void> {
    return insist(this.tab, "the tool has worked", done, { act: () => this.#fireAt(point) });
  }

  async #fireAt(point: Pick<PointView, "pose">): Promise<void> {
    await this.#goTo(point.pose.position);
    const tip = await this.tab.page.evaluate(() => window.joinery?.peer.scene?.kinds.get("tool")?.tool?.tip);
    const orientation = turnBetween(FORWARD, rotate(FORWARD, point.pose.orientation));
    const position = subtract(point.pose.position, rotate(must(tip, "tool"), orientation));
    const wrist = compose({ position, orientation }, relativeTo(PALM.right, IDENTITY));
    const ray = this.#rayFor("right", wrist, await this.tab.look());
    for (const pinch of [0, 1]) await this.set("right", ray, pinch);
    await this.set("right", restOf("right"), 0);
  }

  /** Aims the right hand at a button of the menu, or else of the left wrist, and pinches until `done`. */
  async press(
    text: string,
    { beside, done }: { beside?: string; done?: (sight: Sight) => boolean } = {},
  ): Promise<void> {
    const find = async () =>
      spotOn(
        JSON.parse(await this.tab.page.evaluate(() => JSON.stringify(window.joinery?.display.panel ?? null))) ??
          undefined,
        text,
        beside,
      );
    const isOnWrist = !(await this.tab.page.evaluate(() => window.joinery?.menu.page));
    const leftPinch = inHand(await this.tab.look(), "left") ? 1 : 0;
    const wrist = compose(palmUp("left", { ...IDENTITY, position: EYES }), relativeTo(PALM.left, IDENTITY));
    if (isOnWrist) await this.set("left", compose(wrist, relativeTo(WRISTS.left, IDENTITY)), leftPinch);
    let spot: Vec3 | undefined;
    await this.tab.until(`"${text}" is showing, and still`, async () => {
      const before = spot;
      spot = await find();
      return spot && before && distance(spot, before) < 0.001;
    });
    const ray = rayFrom([0.25, 1.45, -0.05], must(spot, text));
    for (const pinch of [0, 1]) await this.set("right", ray, pinch);
    if (done) await this.tab.until(`"${text}" has done its work`, done);
    await this.set("right", ray, 0);
    if (isOnWrist) await this.set("left", restOf("left"), leftPinch);
  }

  /** Counted in the session's own frames, so that a busy machine loses no pinch. */
  set(hand: Hand, ray: Pose | undefined, pinch: number): Promise<void> {
    return this.tab.page.evaluate(
      async ([name, pose, value]) => {
        const emulated = window.emulated.hands[name];
        if (pose) emulated?.position.set(...pose.position);
        if (pose) emulated?.quaternion.set(...pose.orientation);
        emulated?.updatePinchValue(value);
        // The emulator's, since between two rooms the page has no handle to it.
        const session = window.emulated.activeSession;
        const ended = new Promise((end) =>
          session ? session.addEventListener("end", end, { once: true }) : end(undefined),
        );
        for (let frame = 0; frame < 2; frame++)
          await Promise.race([ended, new Promise((next) => session?.requestAnimationFrame(next))]);
      },
      [hand, ray, pinch] as const,
    );
  }

  async #goTo(spot: Vec3): Promise<void> {
    await this.tab.until("the spot is within reach", async ({ body, floor }) => {
      const feet = flat(body.head.position);
      if (distance(flat(spot), feet) > ARM) await this.#teleport(stepToward(flat(spot), feet, ARM * 0.75));
      else if (spot[1] - floor.position[1] > HIGHEST_HAND)
        await this.press("Lift up", { done: (later) => spot[1] - later.floor.position[1] < HIGHEST_HAND });
      else if (spot[1] < floor.position[1] + 0.1)
        await this.press("Lift down", { done: (later) => later.floor.position[1] === 0 });
      else return true;
      return false;
    });
  }

  async #teleport(to: Vec3): Promise<void> {
    const sight = await this.tab.look();
    const position = this.#clearSpot(sight);
    const heading = yaw(headingAlong(subtract(toLocal(sight.floor, to), position)));
    const miss = (ray: Pose): number =>
      distance(
        teleportArc(compose(sight.floor, ray), sight.body.head.position, TELEPORT_RANGE, OPEN_GROUND).landing ?? to,
        to,
      );
    const [ray] = Array.from({ length: 90 }, (_, step) => aboutAxis([1, 0, 0], 0.3 - step / 50))
      .map((pitch) => ({ position, orientation: multiply(heading, pitch) }))
      .sort((a, b) => miss(a) - miss(b));
    for (const pinch of [0, 1]) await this.set("right", ray, pinch);
    await this.tab.page.evaluate(
      () =>
        new Promise<void>((shown) => {
          const stop = window.joinery?.events.on("frame", ({ cues }) => cues.arc && shown(stop?.()));
        }),
    );
    await this.set("right", ray, 0);
    await this.set("right", restOf("right"), 0);
  }

  /** Pinches the air, and draws the pinch toward the spot. */
  async #walkTo(spot: Vec3, done: (sight: Sight) => boolean): Promise<void> {
    const from = { ...IDENTITY, position: this.#clearSpot(await this.tab.look()) };
    for (const pinch of [0, 1]) await this.set("right", from, pinch);
    await this.tab.until("the carry has come near", async (sight) => {
      const way = flat(subtract(toLocal(sight.floor, spot), EYES));
      if (done(sight) || distance(way, [0, 0, 0]) < ARM) return true;
      await this.set("right", { ...from, position: addScaled(from.position, normalise(way), 0.12) }, 1);
      return false;
    });
    await this.set("right", restOf("right"), 0);
  }

  /** Somewhere for the right hand, in the play area. */
  #clearSpot({ view, floor, me }: Sight): Vec3 {
    const isMyTool = (holder: { peer: string; hand: Hand }): boolean => holder.peer === me && holder.hand === "right";
    const busy = [
      ...view.entities.filter(({ holders }) => !holders.some(isMyTool)).flatMap(({ grips }) => grips),
      ...view.places.flatMap(({ points }) => points.map(({ pose }) => pose.position)),
    ];
    const room = (spot: Vec3): number => Math.min(CLEAR, ...busy.map((each) => distance(each, toWorld(floor, spot))));
    const spots = [1.3, 1.6].flatMap((y) => [0.4, -0.4].flatMap((x) => [-0.3, 0.3].map((z): Vec3 => [x, y, z])));
    return must(spots.sort((a, b) => room(b) - room(a))[0], "spot");
  }

  #rayFor(hand: Hand, wrist: Pose, { floor }: Sight): Pose {
    return compose(relativeTo(floor, wrist), relativeTo(WRISTS[hand], IDENTITY));
  }
}
