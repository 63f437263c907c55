import type { WebXRManager } from "three";
import { type Body, HANDS, type Hand, type Peer } from "../../../peer/api.ts";
import { compose, type Pose, subtract, type Vec3 } from "../../../peer/pose.ts";
import type { Messages } from "../../guide/messages.ts";
import { heldBy, type Situation } from "../../guide/situation.ts";
import type { Cues, Device } from "../device.ts";
import { CARRY_SPEED, headingOf, LIFT_SPEED, type Stance, WALK_SPEED } from "../stance.ts";
import { type Button, type Controller, poseOf, readController } from "./controllers.ts";
import { WITH_CONTROLLERS } from "./controls.ts";
import { teleportArc } from "./teleport.ts";

const SNAP_TURN = Math.PI / 6;
const STICK_PUSHED = 0.7;
const STICK_CENTRED = 0.25;

type Controllers = Partial<Record<Hand, Controller>>;

/** A headset with two controllers. */
export class Headset implements Device {
  #before: Controllers = {};
  /** In the play area. A hand whose tracking is lost stays where it was last seen. */
  readonly #hands: Partial<Record<Hand, Pose>> = {};
  #rightStick: "centred" | "aiming" | "turned" = "centred";
  #arc: Vec3[] | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly stance: Stance,
    private readonly messages: Messages,
    private readonly xr: WebXRManager,
  ) {}

  update(situation: Situation, elapsedMs: number): Cues | undefined {
    const frame: XRFrame | null = this.xr.getFrame();
    const space = this.xr.getReferenceSpace();
    const viewer = space && frame?.getViewerPose(space);
    if (!frame || !space || !viewer) return undefined;
    const now: Controllers = {};
    for (const hand of HANDS) {
      now[hand] = readController(frame, space, hand);
      this.#hands[hand] = now[hand]?.pose ?? this.#hands[hand];
    }
    const head = poseOf(viewer.transform);
    const carrying = heldBy(situation).some(({ kind }) => kind.heavy);
    this.#move(now, compose(this.stance.pose, head), elapsedMs / 1000, carrying);

    const floor = this.stance.pose;
    const body: Body = { head: compose(floor, head) };
    for (const hand of HANDS) body[hand] = this.#hands[hand] && compose(floor, this.#hands[hand]);
    this.peer.track(body);
    const chosen = HANDS.flatMap((hand) => this.#aboutToTake(situation, hand));
    const held = heldBy(situation);
    const toolHand = held.find(({ kind }) => kind.tool)?.hand;
    for (const hand of HANDS)
      this.#press(
        hand,
        now[hand],
        held.some((holding) => holding.hand === hand),
        toolHand,
      );
    this.#before = now;
    return { eyes: body.head, howTo: WITH_CONTROLLERS, chosen, arc: this.#arc };
  }

  #aboutToTake({ view }: Situation, hand: Hand): Vec3[] {
    const near = this.#before[hand]?.down.has("grip") ? undefined : this.peer.withinReach(hand);
    const grip = near && view.entities.find(({ id }) => id === near.entity)?.grips[near.grip];
    return grip ? [grip] : [];
  }

  #press(hand: Hand, now: Controller | undefined, holding: boolean, toolHand: Hand | undefined): void {
    const { peer, messages } = this;
    const was = (button: Button): boolean => this.#before[hand]?.down.has(button) ?? false;
    const is = (button: Button): boolean => now?.down.has(button) ?? false;
    if (is("grip") && !was("grip") && !holding) messages.report(peer.grab(hand));
    if (!is("grip") && was("grip") && holding) messages.report(peer.release(hand));
    if (is("trigger") && !was("trigger")) messages.report(peer.use(hand));
    if (is("lower") && !was("lower")) messages.report(peer.changeAttachment(toolHand ?? hand));
  }

  #move({ left, right }: Controllers, head: Pose, seconds: number, carrying: boolean): void {
    const { stance } = this;
    if (right) this.#turnOrTeleport(right.stick, head.position);
    else this.#arc = undefined;
    if (left && Math.hypot(left.stick.x, left.stick.y) > STICK_CENTRED) {
      const metres = (carrying ? CARRY_SPEED : WALK_SPEED) * seconds;
      stance.walk([left.stick.x, 0, left.stick.y], headingOf(head.orientation), metres);
    }
    if (right?.down.has("upper")) stance.raise(LIFT_SPEED * seconds);
    if (left?.down.has("upper")) stance.raise(-LIFT_SPEED * seconds);
  }

  #turnOrTeleport({ x, y }: Controller["stick"], head: Vec3): void {
    if (Math.hypot(x, y) < STICK_CENTRED) {
      const landing = this.#arc?.at(-1);
      if (landing) this.stance.shift(subtract(landing, head));
      this.#rightStick = "centred";
    } else if (this.#rightStick === "centred" && y < -STICK_PUSHED) {
      this.#rightStick = "aiming";
    } else if (this.#rightStick === "centred" && Math.abs(x) > STICK_PUSHED) {
      this.stance.turnAbout(head, -Math.sign(x) * SNAP_TURN);
      this.#rightStick = "turned";
    }
    const pointer = this.#rightStick === "aiming" ? this.#hands.right : undefined;
    this.#arc = pointer && teleportArc(compose(this.stance.pose, pointer));
  }
}
