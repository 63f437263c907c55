import type { Obstacles } from "../../../assembly/api.ts";
import { Navigator } from "../../../assembly/navigator.ts";
import {
  add,
  capLength,
  clamp,
  distance,
  flat,
  length,
  ORIGIN,
  type Pose,
  scale,
  subtract,
  type Vec3,
} from "../../../peer/math.ts";
import { HANDS, type Hand } from "../../../peer/types.ts";
import type { Holding } from "../../guide/situation.ts";
import { Arm, isAnchored } from "../../input/screen/arm.ts";
import { BareWood } from "../../input/screen/bare-wood.ts";
import { leadOf } from "../../input/screen/bearing.ts";
import { Pressing } from "../../input/screen/pressing.ts";
import { spotUnder } from "../../input/screen/sight-line.ts";
import { aimedAt, type Target, targetsIn } from "../../input/screen/targets.ts";
import { Walker } from "../../input/screen/walker.ts";
import { headingOf, LIFT_SPEED, Stance } from "../../input/stance.ts";
import { holdingOf, type InputFrame } from "./frame.ts";
import { outruns, STEP } from "./legs.ts";

const ARRIVED_METRES = 0.03;
const LONG_ENOUGH_SECONDS = 60;

/** What a look and a pinch set going: go there, and if no hands are tracked, reach out and act as at a desk. */
export class AutoReach {
  /** Under the head, and facing as it does, which is how a screen's arms and legs know a person. */
  readonly #feet = new Stance();
  readonly #walker: Walker;
  readonly #navigator: Navigator;
  readonly #bareWood = new BareWood();
  #arms: Record<Hand, Arm> | undefined;
  #goal: { spot: Vec3; lift: number } | undefined;
  #key: string | undefined;

  constructor(obstacles: Obstacles) {
    this.#walker = new Walker(this.#feet, obstacles);
    this.#navigator = new Navigator(obstacles, ARRIVED_METRES);
  }

  /** Where a hand that is not the person's own has got to, in the garden. */
  palmOf(hand: Hand): Pose | undefined {
    return this.#arms?.[hand].pose;
  }

  get isPressing(): boolean {
    return HANDS.some((hand) => this.#arms?.[hand].pressing);
  }

  stopPressing(): void {
    for (const arm of Object.values(this.#arms ?? {})) arm.pressing = undefined;
  }

  turnPart(): void {
    if (!HANDS.some((hand) => this.#arms?.[hand].turnRound())) this.#bareWood.turn();
  }

  begin(frame: InputFrame, ray: Pose): void {
    this.#stand(frame);
    this.#bareWood.choose(undefined);
    const rival = aimedAt(this.#targets(frame), ray, (point) => this.#walker.canReach(point));
    const target = this.#bareWood.aimedAt(frame.situation, frame.held, ray, rival);
    this.#bareWood.choose(target);
    const spot = spotUnder(frame.situation, ray);
    // A pinch that misses its button must not drop the cube.
    if (this.isPressing && !target) return;
    this.stopPressing();
    this.#key = target?.key;
    const point = target?.position ?? spot;
    // The load hides the path from whoever is behind it.
    const isBearing = frame.held.some(({ isBorne }) => isBorne);
    const isGround = !target && spot !== undefined && (spot[1] < ARRIVED_METRES || isBearing);
    this.#goal =
      isGround && frame.peer.obstacles.canStand(spot)
        ? { spot: flat(spot), lift: 0 }
        : point && this.#placeBy(frame, point);
    if (target?.stand) this.#goal = { spot: target.stand.spot, lift: 0 };
    if (target && !target.hand && this.#arms) frame.messages.refuse("both hands are full: let go of something");
  }

  /** `palms` is given while no hands are tracked, and says where they were last shown. */
  run(frame: InputFrame, palms: Record<Hand, Pose | undefined> | undefined, isSettled: boolean): void {
    this.#stand(frame);
    for (const { pressing } of Object.values(this.#arms ?? {})) if (pressing) pressing.rise = frame.asked.rise;
    if (this.isPressing) frame.asked.rise = 0;
    this.#travel(frame);
    if (!palms) {
      this.#arms = this.#key = undefined;
      return;
    }
    const armAt = (hand: Hand): Arm => Object.assign(new Arm(hand, this.#feet), palms[hand] && { pose: palms[hand] });
    this.#arms ??= { left: armAt("left"), right: armAt("right") };
    const target = this.#key === undefined ? undefined : this.#targets(frame).find(({ key }) => key === this.#key);
    this.#key = target?.key;
    if (target) frame.asked.chosen.push(target.position);
    const reaching = target && this.#walker.canReach(target.position) ? target : undefined;
    // The peer is given an arm's pose in the frame after it moves, so only now is the hand really there.
    if (reaching?.hand && this.#arms[reaching.hand].arrived && isSettled && !(reaching.stand && this.#goal))
      this.#finish(frame, reaching, reaching.hand);
    for (const hand of HANDS)
      this.#arms[hand].move(
        frame.situation,
        holdingOf(frame, hand),
        reaching?.hand === hand ? reaching : undefined,
        ORIGIN,
        frame.seconds,
      );

    const wanted = frame.held.find(isAnchored)?.grip ?? target?.position;
    if (wanted && !this.#goal && !this.#walker.canReach(wanted)) this.#goal = this.#placeBy(frame, wanted);
  }

  #targets({ situation, held, settings }: InputFrame): Target[] {
    return [...targetsIn(situation, held, settings.values.mainHand), ...this.#bareWood.targets(situation, held)];
  }

  #stand({ eyes, stance }: InputFrame): void {
    Object.assign(this.#feet, { spot: flat(eyes.position), heading: headingOf(eyes.orientation), lift: stance.lift });
  }

  /** Where someone at a desk would end up, to work at `point`. Real arms are shorter, and need to be nearer. */
  #placeBy(frame: InputFrame, point: Vec3): { spot: Vec3; lift: number } {
    this.#walker.approach(point, Number.POSITIVE_INFINITY, LONG_ENOUGH_SECONDS);
    const { spot, lift } = this.#feet;
    this.#stand(frame);
    const nearer = this.#arms ? undefined : frame.peer.obstacles.route(spot, point, 2 * STEP)?.at(-1);
    return { spot: nearer ?? spot, lift };
  }

  #travel({ asked, held, stance, settings, isLaden, seconds }: InputFrame): void {
    if (asked.rise !== 0) this.#goal = undefined;
    if (!this.#goal) return;
    const [corner = this.#goal.spot] = this.#navigator.cornersTo(this.#feet.spot, this.#goal.spot, 0);
    const way = subtract(corner, this.#feet.spot);
    const toRise = this.#goal.lift - stance.lift;
    const isThere = length(way) < ARRIVED_METRES;
    if (isThere && Math.abs(toRise) < ARRIVED_METRES) {
      stance.raise(toRise);
      this.#goal = undefined;
      return;
    }
    asked.rise = clamp(toRise / (LIFT_SPEED * Math.max(seconds, 0.02)), -1, 1);
    const next = add(this.#feet.spot, capLength(way, STEP));
    const strays = ({ grip }: { grip: Vec3 }): boolean =>
      distance(next, flat(grip)) > Math.max(4 * STEP, distance(this.#feet.spot, flat(grip)));
    const isHeldBack = (holding: Holding): boolean =>
      holding.isBorne ? outruns(leadOf(holding, this.#feet.spot), way) : isAnchored(holding) && strays(holding);
    if (isThere || held.some(isHeldBack)) return;
    const slides = (isLaden || settings.values.movement === "smooth") && !this.#navigator.isForced;
    if (slides) asked.push = scale(way, 1 / STEP);
    else Object.assign(asked, { landing: this.#goal.spot, keepsLift: true });
  }

  #finish({ peer, messages }: InputFrame, { action, face }: Target, hand: Hand): void {
    // Parts and fasteners go in by themselves, which ends the errand.
    if (action === "seat" || action === "hold" || action === "insert") return;
    this.#key = undefined;
    if (face && this.#arms) this.#arms[hand].pressing = new Pressing(face);
    else messages.report(action === "take" ? peer.grab(hand) : peer.use(hand));
  }
}
