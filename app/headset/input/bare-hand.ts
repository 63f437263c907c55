import { reach } from "../../../assembly/world/reach.ts";
import { compose, distance, flat, length, rotate, scale, subtract, toWorld, type Vec3 } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import type { Target } from "../../input/screen/targets.ts";
import { facingOf } from "../boards.ts";
import { Clicker } from "./clicker.ts";
import {
  aimOf,
  aimTeleport,
  changeAttachment,
  holdingOf,
  type InputFrame,
  mark,
  pointWith,
  toolOf,
  woodAt,
} from "./frame.ts";
import type { Grip } from "./grip.ts";
import { type HandShape, OPEN_HAND, shapeOf } from "./hand-shape.ts";
import type { SensedHand } from "./senses.ts";

/** Fingers are often misread for a frame or two, above all just before they are lost. */
const DOUBT_SECONDS = 0.1;
/** A pinch that is shorter, or that moves off meanwhile, is a grab that missed, and must not teleport. */
const AIMING_SECONDS = 0.45;
const STEADY_PINCH_METRES = 0.05;
/** The fingers that hold a nail cannot also pinch, so it goes in when it is kept against the wood. */
const PINNING_SECONDS = 0.6;
const MARKING_SECONDS = 1.5;
const STEADY_AIM_METRES = 0.4;
/** How far a pinch is drawn from where it began, to start walking and to walk at full speed. */
const TUG_METRES = { least: 0.03, most: 0.12 };
/** The cosine within which a palm faces the eyes. A pinch made so belongs to the headset's own menu. */
const FACING = 0.75;

const isClosed = ({ pinch, fist }: HandShape): boolean => pinch || fist;

/** One tracked hand, for as long as it is seen without a break. The shape that it has at the start does nothing. */
export class BareHand {
  readonly #clicker = new Clicker();
  #shape: HandShape;
  /** A pinch on nothing, which moves the body. `from` is in the play area. */
  #stroke: { from: Vec3; seconds: number; landing?: Vec3 } | undefined;
  #dwell: { spot: Vec3; seconds: number } | undefined;

  #pinningSeconds = 0;

  constructor(
    private readonly hand: Hand,
    private readonly grip: Grip,
    { joints }: SensedHand,
  ) {
    this.#shape = shapeOf(joints, { ...OPEN_HAND, pinch: true, fist: true, hook: true });
    if (!isClosed(this.#shape)) grip.latch();
  }

  /** With `aimsByGaze`, the eyes choose whatever is out of reach, and the hand has no ray. */
  act(frame: InputFrame, sensed: SensedHand, aimsByGaze: boolean): void {
    const { hand, grip } = this;
    const before = this.#shape;
    const shape = shapeOf(sensed.joints, before);
    this.#shape = shape;
    const holding = holdingOf(frame, hand);
    const hasTool = Boolean(holding?.kind.tool);
    const isFree = !this.#stroke && !aimsByGaze && !frame.boards.menu && !frame.boards.wrist;
    const pointedAt = isFree ? grip.far.pointedAt(frame, sensed.ray) : undefined;
    const aim = aimOf(frame, hand, pointedAt);
    const distant = aim ? undefined : pointedAt;
    const chosen = aim ?? distant?.position;
    if (chosen) frame.asked.chosen.push(chosen);
    // The fingers that would hold the tool are needed to work it.
    if (hasTool) grip.latch();
    grip.keep(frame, isClosed(shape), DOUBT_SECONDS);

    const isPointing = shape.point && !holding;
    const hasButtons = frame.boards.wrist === hand;
    const isBusy = this.#stroke || isPointing || hasButtons || (!frame.boards.menu && (aim || (holding && !hasTool)));
    this.#clicker.touch(frame, hasButtons ? undefined : sensed.fingertip);
    this.#clicker.aim(frame, aimsByGaze || isBusy ? undefined : sensed.ray, shape.pinch);
    const hasPinched =
      shape.pinch &&
      !isClosed(before) &&
      facingOf(hand, compose(frame.floor, sensed.palm), frame.eyes.position) < FACING;
    const hasClosed = hasPinched || (shape.fist && !isClosed(before));
    const hasFired = (shape.pinch || shape.hook) && !before.pinch && !before.hook;

    if (hasPinched && this.#clicker.isOnBoard) this.#clicker.press(frame);
    else if (hasTool && hasFired && distant) grip.far.send(distant, (later) => this.#work(later));
    else if (hasTool && hasFired && aimOf(frame, hand, pointedAt, 2 * reach.work)) this.#work(frame);
    else if (hasClosed && !hasTool && (holding || chosen)) this.#close(frame, distant);
    else if (hasPinched && !frame.boards.wrist) this.#stroke = { from: sensed.palm.position, seconds: 0 };
    if (aimsByGaze || shape.fist) this.#stroke = undefined;
    this.#pin(frame);
    this.#move(frame, sensed);
    this.#point(frame, isPointing && !frame.boards.wrist);
  }

  #work(frame: InputFrame): void {
    frame.messages.report(frame.peer.use(this.hand));
    frame.asked.hasActed = true;
  }

  #pin(frame: InputFrame): void {
    const holding = holdingOf(frame, this.hand);
    const spot = holding?.kind.fastener && woodAt(frame, holding, reach.hole);
    const before = this.#pinningSeconds;
    this.#pinningSeconds = spot ? before + frame.seconds : 0;
    if (spot) frame.asked.chosen.push(spot);
    if (before < PINNING_SECONDS && this.#pinningSeconds >= PINNING_SECONDS) this.#work(frame);
  }

  #close(frame: InputFrame, distant: Target | undefined): void {
    const tool = toolOf(frame);
    const isAtTool =
      tool && !holdingOf(frame, this.hand) && frame.peer.withinReach(this.hand)?.entity === tool.entity.id;
    if (isAtTool && !distant) changeAttachment(frame);
    else this.grip.squeeze(frame, distant);
    frame.asked.hasActed = true;
  }

  #move(frame: InputFrame, { palm, ray }: SensedHand): void {
    const { asked, floor, settings, isLaden, seconds } = frame;
    const stroke = this.#stroke;
    if (!stroke) return;
    stroke.seconds += seconds;
    if (!this.#shape.pinch) {
      asked.landing ??= stroke.landing;
      this.#stroke = undefined;
    } else if (isLaden || settings.values.movement === "smooth") {
      const tug = rotate(flat(subtract(palm.position, stroke.from)), floor.orientation);
      if (length(tug) > TUG_METRES.least) asked.push = scale(tug, 1 / TUG_METRES.most);
      asked.rays.push({ from: toWorld(floor, palm.position), to: toWorld(floor, stroke.from) });
      stroke.landing = undefined;
    } else if (stroke.seconds >= AIMING_SECONDS) stroke.landing = aimTeleport(frame, ray);
    else if (distance(palm.position, stroke.from) > STEADY_PINCH_METRES) this.#stroke = undefined;
  }

  #point(frame: InputFrame, isPointing: boolean): void {
    const spot = isPointing ? pointWith(frame, this.hand) : undefined;
    const dwell = this.#dwell;
    if (!spot || !dwell || distance(spot, dwell.spot) > STEADY_AIM_METRES) {
      this.#dwell = spot && { spot, seconds: 0 };
      return;
    }
    if (dwell.seconds < MARKING_SECONDS && dwell.seconds + frame.seconds >= MARKING_SECONDS) mark(frame, spot);
    dwell.seconds += frame.seconds;
  }
}
