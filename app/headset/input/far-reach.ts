import { reach } from "../../../assembly/world/reach.ts";
import {
  add,
  addScaled,
  compose,
  distance,
  dot,
  FORWARD,
  flat,
  length,
  ORIGIN,
  type Pose,
  rotate,
  stepToward,
  subtract,
  toWorld,
  type Vec3,
} from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import type { Holding } from "../../guide/situation.ts";
import { isAnchored } from "../../input/screen/arm.ts";
import { type Target, targetsIn } from "../../input/screen/targets.ts";
import { holdingOf, type InputFrame } from "./frame.ts";

/** From the eyes, to what a hand can be sent to. */
export const FAR_RANGE = 2.3;
/** A place that is this far below the eyes draws down what is held within `OVER` of being above it. */
export const LOW_DOWN = 0.65;
const OVER = { start: 0.35, keep: 0.55 };
/** How far an aim may miss: in metres, and for each metre. */
const MISS = { least: 0.12, perMetre: 0.1 };
/** A grab that misses by less than this was meant. */
const NEAR_MISS = 0.45;
const SPEED = { empty: 7, full: 3.5, heavy: 1.05 };
const SETTLING_SECONDS = 0.15;

/**
 * Sends a tracked hand out to what it points at, and brings it back: to take, to work the tool, or to put something in
 * low down. So nobody has to crouch, and the peer still sees only a hand that goes where it acts.
 */
export class FarReach {
  /** From the real hand to the one that is shown, in the garden. */
  offset: Vec3 = ORIGIN;
  #errand: { key: string; act(frame: InputFrame): void } | undefined;
  #sinkingTo: string | undefined;
  #stillSeconds = SETTLING_SECONDS;

  constructor(private readonly hand: Hand) {}

  /** Whatever it lets go of now has only the speed that the person gave it. */
  get isSettled(): boolean {
    return this.#stillSeconds >= SETTLING_SECONDS;
  }

  /** The grip that an empty hand points at, or the ring that the tool does. `ray` is in the play area. */
  pointedAt(frame: InputFrame, ray: Pose): Target | undefined {
    const holding = holdingOf(frame, this.hand);
    // The free hand of someone who carries a part is for going places.
    if (holding ? !holding.kind.tool : frame.held.some(({ kind }) => !kind.tool && !kind.fastener)) return undefined;
    const { position: from, orientation } = compose(frame.floor, ray);
    const direction = rotate(FORWARD, orientation);
    const missOf = ({ position }: Target): number => {
      const along = Math.max(0, dot(subtract(position, from), direction));
      const aimed = distance(position, addScaled(from, direction, along)) / Math.max(MISS.least, MISS.perMetre * along);
      return Math.min(aimed, distance(position, from) / NEAR_MISS);
    };
    return this.#targets(frame, holding)
      .filter((target) => distance(target.position, frame.eyes.position) <= FAR_RANGE && missOf(target) <= 1)
      .sort((a, b) => missOf(a) - missOf(b))[0];
  }

  send({ key }: Target, act: (frame: InputFrame) => void): void {
    this.#errand = { key, act };
  }

  /** Called in each frame, once the peer has the hand at `palm`. */
  update(frame: InputFrame, palm: Pose | undefined): void {
    const holding = holdingOf(frame, this.hand);
    const before = this.offset;
    const { tool } = holding?.kind ?? {};
    const end = holding && tool ? toWorld(holding.entity.pose, tool.tip) : (holding?.grip ?? palm?.position);
    const errand = this.#errand;
    const target = errand
      ? this.#targets(frame, holding).find(({ key }) => key === errand.key)
      : this.#below(frame, holding, palm);
    if (!target || !end || distance(target.position, frame.eyes.position) > FAR_RANGE + NEAR_MISS)
      this.#errand = undefined;
    const speed = holding ? SPEED[holding.isHeavy ? "heavy" : "full"] : SPEED.empty;
    const from = errand ? end : palm?.position;
    const wanted = target && from ? add(before, subtract(target.position, from)) : ORIGIN;
    const next = holding?.entity.place ? before : stepToward(before, wanted, speed * frame.seconds);
    if (!holding || !palm || !outruns(holding, palm.position, subtract(next, before))) this.offset = next;
    this.#stillSeconds = distance(this.offset, before) > 0.1 * frame.seconds ? 0 : this.#stillSeconds + frame.seconds;
    if (!this.#errand || !target || !end || distance(target.position, end) > 0.03) return;
    this.#errand = undefined;
    errand?.act(frame);
  }

  #targets({ situation, held, settings }: InputFrame, holding: Holding | undefined): Target[] {
    const own = targetsIn(situation, holding ? [holding] : held, settings.values.mainHand);
    return own.filter(({ action, stand }) => (holding ? action !== "take" : action === "take") && !stand);
  }

  /** The low place that a part or a screw is being held over. */
  #below(frame: InputFrame, holding: Holding | undefined, palm: Pose | undefined): Target | undefined {
    const real = palm && subtract(palm.position, this.offset);
    const [, eyes] = frame.eyes.position;
    const isOver = ({ key, action, position }: Target): boolean =>
      (action === "seat" || action === "insert") &&
      real !== undefined &&
      real[1] < eyes - 0.15 &&
      position[1] < eyes - LOW_DOWN &&
      eyes - position[1] < FAR_RANGE &&
      length(flat(subtract(position, real))) < (key === this.#sinkingTo ? OVER.keep : OVER.start);
    const target = holding && !holding.kind.tool ? this.#targets(frame, holding).filter(isOver) : [];
    const chosen = target.find(({ key }) => key === this.#sinkingTo) ?? target[0];
    this.#sinkingTo = chosen?.key;
    return chosen;
  }
}

/** Whether the move would pull a hand out of a grip that a partner has the other end of. */
function outruns(holding: Holding, palm: Vec3, move: Vec3): boolean {
  const lead = subtract(palm, holding.grip);
  return isAnchored(holding) && length(lead) > reach.slip / 2 && dot(lead, move) > 0;
}
