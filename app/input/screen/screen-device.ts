import type { Peer } from "../../../assembly/api.ts";
import {
  add,
  capLength,
  FORWARD,
  ORIGIN,
  type Pose,
  scale,
  stepToward,
  subtract,
  toWorld,
  type Vec3,
} from "../../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../../peer/types.ts";
import type { Messages } from "../../guide/messages.ts";
import type { Step } from "../../guide/next-step.ts";
import { type Holding, heldBy, type Situation } from "../../guide/situation.ts";
import type { Settings } from "../../menu/settings.ts";
import type { Cues, Device, FrameTime } from "../device.ts";
import { handsFrom, paceWith, type Stance } from "../stance.ts";
import { Arm, isAnchored } from "./arm.ts";
import { BareWood } from "./bare-wood.ts";
import { leadOf, MOST_LEAD } from "./bearing.ts";
import { AT_A_DESK, BY_TOUCH, hintIn, type Wording } from "./controls.ts";
import { Framing } from "./framing.ts";
import { Pressing } from "./pressing.ts";
import type { Command, Intent, Pointer, ScreenInput } from "./screen-input.ts";
import { aimThrough, FURTHEST_SPOT, fieldOf, type Lens, spotUnder } from "./sight-line.ts";
import { aimedAt, type Target, targetsIn } from "./targets.ts";
import { Walker } from "./walker.ts";

const LEAN_SPEED = 3;
/** Half the width of a fingertip on a phone, in radians. */
const FINGER_BLUR = 0.07;

/** As `across` in a field of view. */
const WIDE_VIEW = 0.95;

const takesTheView = ({ axes, look }: Intent): boolean => [...Object.values(axes), look.left, look.up].some(Boolean);

/** What a click set going: walk there if need be, then reach out and act. */
interface Errand {
  key: string;
  action: Target["action"];
  walking: boolean;
}

export interface Aim {
  pointer: Pointer;
  atCentre: boolean;
  /** What a click would do. */
  label: string | undefined;
}

/** Keyboard, mouse or touch screen: you point at things, and the hands see to the millimetres. */
export class ScreenDevice implements Device {
  aim: Aim | undefined;
  readonly #walker: Walker;
  readonly #framing: Framing;
  readonly #arms: Record<Hand, Arm>;
  readonly #bareWood = new BareWood();
  #lean: Vec3 = ORIGIN;
  #errand: Errand | undefined;
  #tracked: Body | undefined;
  /** The seat that a heavy part's end waits at, so that you can look round for your partner. */
  #offeredSeat: string | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly stance: Stance,
    private readonly messages: Messages,
    private readonly settings: Settings,
    private readonly input: ScreenInput,
    private readonly lens: Lens,
  ) {
    this.#walker = new Walker(stance, peer.obstacles);
    this.#framing = new Framing(this.#walker);
    this.#arms = { left: new Arm("left", stance), right: new Arm("right", stance) };
  }

  get wording(): Wording {
    return this.input.byTouch ? BY_TOUCH : AT_A_DESK;
  }

  set reducesMotion(reduces: boolean) {
    this.#walker.facesErrands = !reduces;
  }

  update(situation: Situation, time: FrameTime, step?: Step): Cues {
    const seconds = time.elapsedMs / 1000;
    const field = fieldOf(this.lens);
    if (this.peer.body !== this.#tracked) this.#takeOver();
    const intent = this.input.read();
    const held = heldBy(situation);
    const targets = targetsIn(situation, held, this.settings.values.mainHand);
    // A click is about the picture that was on screen, so it is read before the view moves.
    for (const { command, pointer } of intent.commands) {
      if (command === "mark") this.#mark(situation, pointer);
      else this.#obey(command, this.#aimedAt(situation, held, targets, pointer), held);
    }
    const goals = this.#errand ? [...targets, ...this.#bareWood.targets(situation, held)] : targets;
    const errand = this.#walk(this.#press(intent), goals, held, seconds);
    if (takesTheView(intent)) this.#framing.stop();
    // Someone who marks a spot wants to go on looking at it.
    else if (intent.commands.some(({ command }) => command !== "mark")) this.#framing.resume();
    if (!errand) this.#framing.update(situation, this.settings.values.hints ? step : undefined, field, seconds);
    const { pointer, isPointing } = intent;
    const aimed = pointer && !isPointing ? this.#aimedAt(situation, held, targets, pointer) : undefined;
    const focus = this.#errand ? errand : this.#hovered(aimed, targets, held);
    const reaching = focus && this.#walker.canReach(focus.position) ? focus : undefined;

    this.#point(situation, isPointing ? pointer : undefined, [
      ...held.map(({ hand }) => hand),
      errand?.hand,
      this.#pressingHand,
    ]);
    for (const hand of HANDS) {
      const holding = held.find((candidate) => candidate.hand === hand);
      this.#arms[hand].pitch = this.#walker.pitch;
      this.#arms[hand].spread = Math.min(1, field.across / WIDE_VIEW);
      this.#arms[hand].move(situation, holding, reaching?.hand === hand ? reaching : undefined, this.#lean, seconds);
    }
    this.#track(seconds, time);
    if (errand?.hand && this.#arms[errand.hand].arrived) this.#finish(errand, errand.hand);

    this.aim = pointer && {
      pointer,
      atCentre: !this.input.cursor,
      label: errand && errand.action !== "hold" ? undefined : aimed?.label,
    };
    const chosen = errand ?? aimed;
    return {
      eyes: this.#walker.eyes,
      field,
      hintFor: (next, now) => hintIn(this.wording, next, now),
      chosen: chosen ? [chosen.position] : [],
      idleHands: HANDS.filter((hand) => this.#arms[hand].idle && !this.#arms[hand].pointsAt),
    };
  }

  get #pressingHand(): Hand | undefined {
    return HANDS.find((hand) => this.#arms[hand].pressing);
  }

  /** A pressing hand goes up and down in place of the lift, and lets go when its person walks off. */
  #press(intent: Intent): Intent {
    const arm = this.#pressingHand && this.#arms[this.#pressingHand];
    if (!arm?.pressing) return intent;
    const { axes } = intent;
    arm.pressing.rise = axes.rise;
    if (this.#errand || axes.right !== 0 || axes.back !== 0) arm.pressing = undefined;
    return { ...intent, axes: { ...axes, rise: 0 } };
  }

  #track(seconds: number, time: FrameTime): void {
    const { left, right } = this.#arms;
    const busy = [left, right].filter((arm) => !arm.idle).map((arm) => arm.pose.position);
    this.#lean = stepToward(this.#lean, this.#walker.leanToward(busy), LEAN_SPEED * seconds);
    const { position, orientation } = this.#walker.eyes;
    this.peer.track(
      { head: { position: add(position, this.#lean), orientation }, left: left.pose, right: right.pose },
      time.ageMs(),
    );
    this.#tracked = this.peer.body;
  }

  /** The hands go on from wherever a headset left them, so that nothing they hold is jerked. */
  #takeOver(): void {
    for (const hand of HANDS) {
      const arm = new Arm(hand, this.stance);
      arm.pose = this.peer.body[hand] ?? arm.pose;
      this.#arms[hand] = arm;
    }
    this.#errand = undefined;
    this.#lean = ORIGIN;
  }

  #aimThrough(pointer: Pointer): Pose {
    return aimThrough(this.#walker.eyes, this.lens, pointer);
  }

  #aimedAt(situation: Situation, held: Holding[], targets: Target[], pointer: Pointer): Target | undefined {
    const blur = this.input.byTouch ? FINGER_BLUR : 0;
    const aim = this.#aimThrough(pointer);
    const target = aimedAt(targets, aim, (point) => this.#walker.canReach(point), blur);
    return this.#bareWood.aimedAt(situation, held, aim, target);
  }

  #mark(situation: Situation, pointer: Pointer): void {
    const spot = spotUnder(situation, this.#aimThrough(pointer));
    if (spot) this.messages.report(this.peer.mark(spot));
    else this.messages.say("a mark goes on a part, or on the ground nearby");
  }

  /** Stretches a hand that is not `busy` toward what is under the pointer. */
  #point(situation: Situation, pointer: Pointer | undefined, busy: (Hand | undefined)[]): void {
    const aim = pointer && this.#aimThrough(pointer);
    const spot = aim && (spotUnder(situation, aim) ?? toWorld(aim, scale(FORWARD, FURTHEST_SPOT)));
    const hand = spot && handsFrom(this.settings.values.mainHand).find((candidate) => !busy.includes(candidate));
    if (spot && !hand) this.messages.say("pointing needs a free hand, but you can mark the spot");
    for (const side of HANDS) this.#arms[side].pointsAt = side === hand ? spot : undefined;
    if (hand !== situation.pointing) this.peer.point(hand);
  }

  #obey(command: Exclude<Command, "mark">, aimed: Target | undefined, held: Holding[]): void {
    const { peer, messages } = this;
    const pressingHand = this.#pressingHand;
    const toolHand = held.find(({ kind }) => kind.tool)?.hand;
    if (command === "act") this.#bareWood.choose(aimed);
    if (command === "turn-part") this.#turnPart();
    else if (command === "change-attachment")
      messages.report(peer.changeAttachment(toolHand ?? this.settings.values.mainHand));
    else if (command !== "act" && pressingHand) this.#arms[pressingHand].pressing = undefined;
    else if (command !== "act") messages.report(peer.release(command === "release-left" ? "left" : "right"));
    else if (aimed?.hand)
      this.#errand = {
        key: aimed.key,
        action: aimed.action,
        walking: aimed.stand !== undefined || !this.#walker.canReach(aimed.position),
      };
    else if (aimed) messages.refuse(`both hands are full: ${this.wording.letGo()}`);
    else if (toolHand) messages.report(peer.use(toolHand));
    else this.#errand = undefined;
  }

  #turnPart(): void {
    if (this.#errand?.action === "hold") this.#bareWood.turn();
    else if (!HANDS.some((hand) => this.#arms[hand].turnRound()))
      this.messages.say("to turn a part, first hold it against other wood, or bring it to its place");
  }

  /** Moves the body, by the keys or on an errand. Returns the errand's target while there is one. */
  #walk(intent: Intent, targets: Target[], held: Holding[], seconds: number): Target | undefined {
    const walker = this.#walker;
    const speed = paceWith(
      held,
      held.some(({ isHeavy }) => isHeavy),
    );
    const { right, back, rise } = intent.axes;
    const steering = right !== 0 || back !== 0 || rise !== 0;
    const target = steering ? undefined : targets.find(({ key }) => key === this.#errand?.key);
    if (!target) this.#errand = undefined;
    walker.steer(intent, speed, seconds);
    if (target?.stand && this.#errand) this.#errand.walking = walker.circle(target.stand, speed, seconds);
    else if (target && this.#errand && (this.#errand.walking || !walker.canReach(target.position))) {
      this.#errand.walking = walker.approach(target.position, speed, seconds);
    }
    for (const holding of held.filter(({ isBorne }) => isBorne)) {
      const lead = leadOf(holding, this.stance.spot);
      this.stance.shift(subtract(capLength(lead, MOST_LEAD), lead));
    }
    for (const holding of held.filter(isAnchored)) {
      if (!walker.stayBy(holding.grip) || !holding.entity.place) continue;
      this.messages.refuse(`you cannot walk off while you hold the ${holding.kind.label} in place`);
      this.#errand = undefined;
    }
    return this.#errand && target;
  }

  /** Without a click, a full hand goes to whatever suits it under the pointer. */
  #hovered(aimed: Target | undefined, targets: Target[], held: Holding[]): Target | undefined {
    const near = (target: Target | undefined) =>
      target && this.#walker.canReach(target.position) ? target : undefined;
    // While the view turns by itself, the pointer passes over things that nobody meant.
    const suited =
      this.#framing.isTurning || aimed?.action === "take" || aimed?.action === "press" || aimed?.woodSpot
        ? undefined
        : near(aimed);
    const target = suited ?? near(targets.find(({ key }) => key === this.#offeredSeat));
    const isHeavy = held.some(({ hand, kind }) => hand === target?.hand && kind.heavy);
    this.#offeredSeat = isHeavy ? target?.key : undefined;
    return target;
  }

  #finish({ action, face }: Target, hand: Hand): void {
    // Parts and fasteners go in by themselves, which ends the errand. A heavy part may have to wait for its other end.
    if (action === "seat" || action === "hold" || action === "insert" || this.#errand?.walking) return;
    this.#errand = undefined;
    if (face) this.#arms[hand].pressing = new Pressing(face);
    else this.messages.report(action === "take" ? this.peer.grab(hand) : this.peer.use(hand));
  }
}
