import { HANDS, type Hand, type Peer } from "../../../peer/api.ts";
import {
  add,
  FORWARD,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  stepToward,
  turnBetween,
  type Vec3,
} from "../../../peer/pose.ts";
import type { Messages } from "../../guide/messages.ts";
import { type Holding, heldBy, type Situation } from "../../guide/situation.ts";
import type { Cues, Device } from "../device.ts";
import { CARRY_SPEED, type Stance, WALK_SPEED } from "../stance.ts";
import { Arm, isAnchored } from "./arm.ts";
import { WITH_A_MOUSE } from "./controls.ts";
import type { Command, Intent, KeyboardAndMouse, Pointer } from "./keyboard-and-mouse.ts";
import { aimedAt, type Target, targetsIn } from "./targets.ts";
import { Walker } from "./walker.ts";

const LEAN_SPEED = 3;

/** What a click set going: walk there if need be, then reach out and act. */
interface Errand {
  key: string;
  walking: boolean;
}

export interface Aim {
  pointer: Pointer;
  atCentre: boolean;
  /** What a click would do. */
  label: string | undefined;
}

/** Keyboard and mouse: you point at things, and the hands see to the millimetres. */
export class Desktop implements Device {
  aim: Aim | undefined;
  readonly #walker: Walker;
  readonly #arms: Record<Hand, Arm>;
  #lean: Vec3 = ORIGIN;
  #errand: Errand | undefined;
  /** The seat that a heavy part's end waits at, so that you can look round for your partner. */
  #offeredSeat: string | undefined;

  constructor(
    private readonly peer: Peer,
    stance: Stance,
    private readonly messages: Messages,
    private readonly input: KeyboardAndMouse,
    private readonly lens: { fov: number; aspect: number },
  ) {
    this.#walker = new Walker(stance);
    this.#arms = { left: new Arm("left", stance), right: new Arm("right", stance) };
  }

  update(situation: Situation, elapsedMs: number): Cues {
    const seconds = elapsedMs / 1000;
    const intent = this.input.read();
    const held = heldBy(situation);
    const targets = targetsIn(situation, held);
    // A click is about the picture that was on screen, so it is read before the view moves.
    for (const { command, pointer } of intent.commands) this.#obey(command, this.#aimedAt(targets, pointer), held);
    const errand = this.#walk(intent, targets, held, seconds);
    const aimed = this.#aimedAt(targets, intent.pointer);
    const focus = this.#errand ? errand : this.#hovered(aimed, targets, held);
    const reaching = focus && this.#walker.canReach(focus.position) ? focus : undefined;

    for (const hand of HANDS) {
      const holding = held.find((candidate) => candidate.hand === hand);
      this.#arms[hand].move(holding, reaching?.hand === hand ? reaching : undefined, this.#lean, seconds);
    }
    this.#track(seconds);
    if (errand?.hand && this.#arms[errand.hand].arrived) this.#finish(errand, errand.hand);

    this.aim = { pointer: intent.pointer, atCentre: this.input.aimsAtCentre, label: errand ? undefined : aimed?.label };
    const chosen = errand ?? aimed;
    return { eyes: this.#walker.eyes, howTo: WITH_A_MOUSE, chosen: chosen ? [chosen.position] : [], showArms: true };
  }

  #track(seconds: number): void {
    const { left, right } = this.#arms;
    const busy = [left, right].filter((arm) => !arm.idle).map((arm) => arm.pose.position);
    this.#lean = stepToward(this.#lean, this.#walker.leanToward(busy), LEAN_SPEED * seconds);
    const { position, orientation } = this.#walker.eyes;
    this.peer.track({ head: { position: add(position, this.#lean), orientation }, left: left.pose, right: right.pose });
  }

  #aimedAt(targets: Target[], { x, y }: Pointer): Target | undefined {
    const { position, orientation } = this.#walker.eyes;
    const spread = Math.tan((this.lens.fov * Math.PI) / 360);
    const offCentre = turnBetween(FORWARD, normalise([x * spread * this.lens.aspect, y * spread, -1]));
    const aim: Pose = { position, orientation: multiply(orientation, offCentre) };
    return aimedAt(targets, aim, (point) => this.#walker.canReach(point));
  }

  #obey(command: Command, aimed: Target | undefined, held: Holding[]): void {
    const { peer, messages } = this;
    const toolHand = held.find(({ kind }) => kind.tool)?.hand;
    if (command === "change-attachment") messages.report(peer.changeAttachment(toolHand ?? "right"));
    else if (command !== "act") messages.report(peer.release(command === "release-left" ? "left" : "right"));
    else if (aimed?.hand) this.#errand = { key: aimed.key, walking: !this.#walker.canReach(aimed.position) };
    else if (aimed) messages.say("both hands are full: let go with Q or E");
    else if (toolHand) messages.report(peer.use(toolHand));
    else this.#errand = undefined;
  }

  /** Moves the body, by the keys or on an errand. Returns the errand's target while there is one. */
  #walk(intent: Intent, targets: Target[], held: Holding[], seconds: number): Target | undefined {
    const walker = this.#walker;
    const speed = held.some(({ kind }) => kind.heavy) ? CARRY_SPEED : WALK_SPEED;
    const { right, back, rise } = intent.axes;
    const steering = right !== 0 || back !== 0 || rise !== 0;
    const target = steering ? undefined : targets.find(({ key }) => key === this.#errand?.key);
    if (!target) this.#errand = undefined;
    walker.steer(intent, speed, seconds);
    if (target && this.#errand && (this.#errand.walking || !walker.canReach(target.position))) {
      this.#errand.walking = walker.approach(target.position, speed, seconds);
    }
    for (const holding of held.filter(isAnchored)) {
      if (!walker.stayBy(holding.grip) || !holding.entity.place) continue;
      this.messages.say(
        `you are holding the ${holding.kind.name} in place: let go with ${holding.hand === "left" ? "Q" : "E"}`,
      );
      this.#errand = undefined;
    }
    return this.#errand && target;
  }

  /** Without a click, a full hand goes to whatever suits it under the pointer. */
  #hovered(aimed: Target | undefined, targets: Target[], held: Holding[]): Target | undefined {
    const near = (target: Target | undefined) =>
      target && this.#walker.canReach(target.position) ? target : undefined;
    const suited = aimed?.action === "take" ? undefined : near(aimed);
    const target = suited ?? near(targets.find(({ key }) => key === this.#offeredSeat));
    const isHeavy = held.some(({ hand, kind }) => hand === target?.hand && kind.heavy);
    this.#offeredSeat = isHeavy ? target?.key : undefined;
    return target;
  }

  #finish({ action }: Target, hand: Hand): void {
    // Parts and fasteners go in by themselves, which ends the errand. A heavy part may have to wait for its other end.
    if (action === "seat" || action === "insert" || this.#errand?.walking) return;
    this.#errand = undefined;
    this.messages.report(action === "take" ? this.peer.grab(hand) : this.peer.use(hand));
  }
}
