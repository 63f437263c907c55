import { compose, flat, ORIGIN, relativeTo } from "../../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../../peer/types.ts";
import { heldBy, type Situation } from "../../guide/situation.ts";
import type { Cues } from "../../input/device.ts";
import { isAnchored } from "../../input/screen/arm.ts";
import { headingOf, paceWith } from "../../input/stance.ts";
import type { Boards } from "../boards.ts";
import { AutoReach } from "./auto-reach.ts";
import { BareHand } from "./bare-hand.ts";
import { Controller } from "./controller.ts";
import { howToWith, type InputKind } from "./controls.ts";
import { dockOf } from "./dock.ts";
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
  return { steady, grip: new Grip(hand, steady) };
}

const askNothing = (): Asked => ({ ...standStill(), rays: [], chosen: [] });

/** One session in a headset, with controllers, tracked hands, or gaze and pinch, in any mixture. */
export class Headset {
  /** Until something is tracked, the eyes may be all that there is. */
  kind: InputKind = "gaze";
  /** In the last frame. */
  asked = askNothing();
  readonly legs: Legs;
  readonly #sides = { left: sideFor("left"), right: sideFor("right") };
  readonly #autoReach = new AutoReach();
  readonly #gaze = new Gaze(this.#autoReach);
  #aimsByGaze = false;
  #isAligned = false;
  #frame: InputFrame | undefined;

  constructor(
    private readonly means: HeadsetInputContext,
    private readonly boards: Boards,
  ) {
    this.legs = new Legs(means.stance, means.settings);
  }

  /** The play area's origin has moved. The person stays where they are in the garden. */
  recentre(): void {
    this.#isAligned = false;
  }

  update(senses: Senses, situation: Situation, elapsedMs: number): Cues {
    const { peer, stance, settings, voices } = this.means;
    const seconds = elapsedMs / 1000;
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
      const { steady } = this.#sides[hand];
      const holding = held.find((each) => each.hand === hand);
      const staysBehind = holding && (holding.isHeavy || isAnchored(holding) || stance.boost !== boost);
      // Arms that are not the person's own cushion a stretcher by themselves.
      const { hasJumped, hasSlid } = this.legs;
      if (holding?.isBorne ? hasOwnHands && (hasJumped || hasSlid) : hasJumped && staysBehind) steady.interrupt();
      const arm = this.kind === "gaze" ? this.#autoReach.palmOf(hand) : undefined;
      const seen = senses[hand] ?? (arm && { kind: "arm", palm: relativeTo(floor, arm) });
      steady.follow(seen, floor, holding, seconds);
      body[hand] = steady.pose;
      if (steady.joints) body.fingers = { ...body.fingers, [hand]: steady.joints };
    }
    peer.track(body);

    const wasTalking = this.asked.isTalking;
    const asked = askNothing();
    const frame = { ...this.means, boards: this.boards, situation, held, isLaden, floor, eyes, seconds, asked };
    [this.asked, this.#frame] = [asked, frame];
    this.#act(frame, senses);
    peer.point(asked.pointing);
    if (voices && asked.isTalking !== wasTalking) voices.isPushing = asked.isTalking ?? false;
    const howTo = howToWith(this.kind, settings.values);
    return { eyes, howTo, chosen: asked.chosen, arc: asked.arc, showArms: this.kind === "gaze" };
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
    this.boards.bringRound(head);
    this.#isAligned = true;
  }

  #act(frame: InputFrame, senses: Senses): void {
    const dock = dockOf(frame, () => this.#frame ?? frame, this.kind, this.#gaze, this.#autoReach);
    this.boards.update(senses.head, dock, frame.seconds);
    for (const hand of HANDS) this.#actWith(frame, hand, senses[hand]);
    this.#gaze.act(frame, senses.gaze);
    const { left, right } = this.#sides;
    const palms = this.kind === "gaze" ? { left: left.steady.palm, right: right.steady.palm } : undefined;
    this.#autoReach.run(frame, palms, left.steady.isSettled && right.steady.isSettled);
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
