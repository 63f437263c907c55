import { add, compose, flat, invert, ORIGIN, relativeTo, rotate, toLocal } from "../../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../../peer/types.ts";
import type { Step } from "../../guide/next-step.ts";
import { heldBy, type Situation } from "../../guide/situation.ts";
import type { Cues, FrameTime } from "../../input/device.ts";
import { isAnchored } from "../../input/screen/arm.ts";
import { headingOf, paceWith } from "../../input/stance.ts";
import type { Boards } from "../boards.ts";
import { AutoReach } from "./auto-reach.ts";
import { BareHand } from "./bare-hand.ts";
import { Coach } from "./coach.ts";
import { Controller } from "./controller.ts";
import type { InputKind } from "./controls.ts";
import { dockOf } from "./dock.ts";
import { FarReach } from "./far-reach.ts";
import type { Asked, HeadsetInputContext, InputFrame } from "./frame.ts";
import { Gaze } from "./gaze.ts";
import { Grip } from "./grip.ts";
import { Legs, outruns, standStill } from "./legs.ts";
import type { Sensed, Senses } from "./senses.ts";
import { SteadyHand } from "./steady-hand.ts";

interface Side {
  steady: SteadyHand;
  grip: Grip;
  input?: Controller | BareHand;
  lastKind?: Sensed["kind"];
}

function sideFor(hand: Hand): Side {
  const steady = new SteadyHand(hand);
  return { steady, grip: new Grip(hand, steady, new FarReach(hand)) };
}

const askNothing = (): Asked => ({ ...standStill(), rays: [], chosen: [], used: [] });

/** What the eyes take in without a turn of the head, in any headset. */
const FIELD = { across: 0.62, up: 0.55 };
/** From the eyes' height to a hand that is stretched up, or down. */
const STRETCHED = { up: 0.1, down: -0.65 };

/** One session in a headset, with controllers, tracked hands, or gaze and pinch, in any mixture. */
export class Headset {
  /** Until something is tracked, the eyes may be all that there is. */
  kind: InputKind = "gaze";
  /** In the last frame. */
  asked = askNothing();
  readonly legs: Legs;
  readonly #sides = { left: sideFor("left"), right: sideFor("right") };
  readonly #autoReach: AutoReach;
  readonly #gaze: Gaze;
  readonly #coach = new Coach();
  #aimsByGaze = false;
  #isAligned = false;
  #frame: InputFrame | undefined;

  constructor(
    private readonly means: HeadsetInputContext,
    private readonly boards: Boards,
  ) {
    this.legs = new Legs(means.stance, means.settings, means.peer.obstacles);
    this.#autoReach = new AutoReach(means.peer.obstacles);
    this.#gaze = new Gaze(this.#autoReach);
  }

  /** The play area's origin has moved. The person stays where they are in the garden. */
  recentre(): void {
    this.#isAligned = false;
  }

  update(senses: Senses, situation: Situation, time: FrameTime, step?: Step): Cues {
    const { peer, stance, settings, voices } = this.means;
    const seconds = time.elapsedMs / 1000;
    const held = heldBy(situation);
    const isLaden = held.some((holding) => holding.isHeavy || isAnchored(holding));
    this.#recognise(senses);
    if (!this.#isAligned) this.#align(senses);
    const { boost } = stance;
    const hasOwnHands = this.kind !== "gaze";
    const isHeldBack = hasOwnHands && HANDS.some((hand) => outruns(this.#sides[hand].steady.lead, this.asked.push));
    this.legs.go(
      isHeldBack ? { ...this.asked, push: ORIGIN } : this.asked,
      senses.head,
      isLaden,
      paceWith(held, isLaden),
      seconds,
    );
    const floor = stance.pose;
    const eyes = compose(floor, senses.head);

    const body: Body = { head: eyes };
    for (const hand of HANDS) {
      const { steady, grip } = this.#sides[hand];
      const holding = held.find((each) => each.hand === hand);
      const staysBehind = holding && (holding.isHeavy || isAnchored(holding) || stance.boost !== boost);
      // Arms that are not the person's own cushion a stretcher by themselves.
      const { hasJumped, hasSlid } = this.legs;
      if (holding?.isBorne ? hasOwnHands && (hasJumped || hasSlid) : hasJumped && staysBehind) steady.interrupt();
      const arm = this.kind === "gaze" ? this.#autoReach.palmOf(hand) : undefined;
      const seen = senses[hand] ?? (arm && { kind: "arm", palm: relativeTo(floor, arm) });
      const outward = rotate(grip.far.offset, invert(floor.orientation));
      steady.follow(
        seen && { ...seen, palm: { ...seen.palm, position: add(seen.palm.position, outward) } },
        floor,
        holding,
        seconds,
      );
      body[hand] = steady.pose;
      if (steady.joints) body.fingers = { ...body.fingers, [hand]: steady.joints };
    }
    peer.track(body, time.ageMs());

    const wasTalking = this.asked.isTalking;
    const asked = askNothing();
    const frame = { ...this.means, boards: this.boards, situation, held, isLaden, floor, eyes, seconds, asked };
    [this.asked, this.#frame] = [asked, frame];
    this.#act(frame, senses, step);
    peer.point(asked.pointing);
    if (voices && asked.isTalking !== wasTalking) voices.isPushing = asked.isTalking ?? false;
    const { kind } = this;
    const isLatched = (hand: Hand): boolean => this.#sides[hand].grip.isLatched;
    const wearer = { ...settings.values, kind, eyes, lift: stance.lift, isLaden, isLatched };
    const hintFor: Cues["hintFor"] = (next, now) =>
      this.boards.menu ? undefined : this.#coach.hintFor(next, now, wearer);
    const { chosen, arc } = asked;
    return { eyes, field: FIELD, hintFor, chosen, arc, areHandsTracked: kind !== "gaze", isUnseen: senses.isUnseen };
  }

  /** Leaves the stance and the hands as someone at a desk expects to find them. */
  leave(): void {
    const { peer, stance, voices } = this.means;
    const frame = this.#frame;
    if (!frame) return;
    Object.assign(stance, { spot: flat(frame.eyes.position), heading: headingOf(frame.eyes.orientation), boost: 0 });
    peer.point(undefined);
    if (voices) voices.isPushing = false;
    const { fingers, ...body } = peer.body;
    // A hand without fingers holds the tool at its own pose, and not in a palm ahead of it.
    const hand = frame.held.find((holding) => holding.kind.tool && fingers?.[holding.hand])?.hand;
    if (!hand || !peer.release(hand).ok) return;
    peer.track({ ...body, [hand]: this.#sides[hand].steady.palm });
    peer.recallTool(hand);
  }

  #recognise({ left, right, gaze }: Senses): void {
    const kinds = [left?.kind, right?.kind];
    this.#aimsByGaze ||= gaze !== undefined;
    if (kinds.includes("controller")) [this.kind, this.#aimsByGaze] = ["controllers", false];
    else if (kinds.includes("hand")) this.kind = this.#aimsByGaze ? "gaze and hands" : "hands";
    else if (gaze) this.kind = "gaze";
  }

  #align({ head }: Senses): void {
    const { peer, stance } = this.means;
    this.legs.align(head, peer.body.head);
    for (const hand of HANDS) this.#sides[hand].steady.resume(peer.body, stance.pose);
    this.boards.bringRound();
    this.#isAligned = true;
  }

  #act(frame: InputFrame, senses: Senses, step: Step | undefined): void {
    const dock = dockOf(frame, () => this.#frame ?? frame, this.kind, this.#gaze, this.#autoReach);
    const tracked = this.kind === "gaze" ? undefined : { left: senses.left?.palm, right: senses.right?.palm };
    const target = step?.target && toLocal(frame.floor, step.target);
    this.boards.update({ head: senses.head, palms: tracked, target }, dock, frame.seconds);
    for (const hand of HANDS) {
      const { grip, steady } = this.#sides[hand];
      this.#actWith(frame, hand, senses[hand]);
      // A hand that has just taken or let go is dealt with in the next frame, which knows of that.
      if (senses[hand] && !frame.asked.hasActed) grip.far.update(frame, steady.palm);
    }
    for (const [hand, control] of frame.asked.used) this.#coach.noteUse(hand, control);
    this.#rideByStretching(frame, senses);
    this.#gaze.act(frame, senses);
    const { left, right } = this.#sides;
    const palms = this.kind === "gaze" ? { left: left.steady.palm, right: right.steady.palm } : undefined;
    this.#autoReach.run(frame, palms, left.steady.isSettled && right.steady.isSettled);
  }

  /** Hands that are full cannot press a button, so they call the lift by stretching toward the work. */
  #rideByStretching({ asked }: InputFrame, senses: Senses): void {
    for (const hand of HANDS) {
      const sensed = senses[hand];
      const height = sensed?.kind === "hand" ? sensed.palm.position[1] - senses.head.position[1] : 0;
      if (this.#coach.move === "rise" && height > STRETCHED.up) asked.rise = 1;
      if (this.#coach.move === "sink" && height < STRETCHED.down) asked.rise = -1;
    }
  }

  #actWith(frame: InputFrame, hand: Hand, sensed: Sensed | undefined): void {
    const side = this.#sides[hand];
    if (!sensed) {
      side.input = undefined;
      return;
    }
    if (sensed.kind !== side.lastKind) side.grip.latch();
    side.lastKind = sensed.kind;
    if (sensed.kind === "controller") {
      if (!(side.input instanceof Controller)) side.input = new Controller(hand, side.grip, sensed);
      side.input.act(frame, sensed);
    } else {
      if (!(side.input instanceof BareHand)) side.input = new BareHand(hand, side.grip, sensed);
      side.input.act(frame, sensed, this.#aimsByGaze);
    }
  }
}
