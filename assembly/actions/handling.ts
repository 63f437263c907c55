import { epochAfter } from "../../peer/log/epoch.ts";
import { distance, ORIGIN, toWorld } from "../../peer/math.ts";
import { poseInHand } from "../../peer/ownership/held-pose.ts";
import type { PeerTable } from "../../peer/session/peer-table.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import type { Place } from "../scene/places.ts";
import { isWrongWayRound, seatedPose } from "../world/assembly.ts";
import { bearers, gripOf } from "../world/carry.ts";
import type { WorldEntity } from "../world/entity.ts";
import { unmetNeed } from "../world/plan.ts";
import { reach, snapFor } from "../world/reach.ts";
import { claimedSeat, loadOf } from "../world/world.ts";
import type { ActionContext } from "./context.ts";
import { insertIfNear } from "./fastening.ts";
import { dropIntoHole } from "./free-building.ts";
import type { Hands, Held } from "./hands.ts";

/** Longer than a slow link's delay, so that two carriers who move at once do not seem to pull apart. */
const STRAIN_MS = 400;

interface Fit {
  place: Place;
  flipped: boolean;
  isOpen: boolean;
  isAskew: boolean;
}

/** S3: the decisions that only a holder makes, each frame: seating a part, pulling it out, and slipping. */
export class Handling {
  private readonly strainedMs = new Map<Hand, number>();
  private readonly lastRefusal = new Map<Hand, string | undefined>();

  constructor(
    private readonly context: Pick<ActionContext, "room" | "animator" | "motion" | "notify">,
    private readonly hands: Hands,
    private readonly peers: Pick<PeerTable, "silenceOf">,
  ) {}

  frame(elapsedMs: number): void {
    for (const hand of HANDS) {
      const held = this.hands.held(hand);
      const strainedMs = held && this.isStrained(held) ? (this.strainedMs.get(hand) ?? 0) + elapsedMs : 0;
      this.strainedMs.set(hand, strainedMs > STRAIN_MS ? 0 : strainedMs);
      if (held && strainedMs > STRAIN_MS) this.giveWay(held);
      else this.tell(hand, held && this.offerUp(held));
    }
    this.hands.reconcile();
  }

  /** A refusal is said once as the hand comes to it, not on every frame. */
  private tell(hand: Hand, refusal: string | undefined): void {
    if (refusal && refusal !== this.lastRefusal.get(hand))
      this.context.notify({ hand, type: "refused", text: refusal });
    this.lastRefusal.set(hand, refusal);
  }

  private isStrained({ take, entity }: Held): boolean {
    const { kind, holds } = loadOf(entity);
    if (entity.status.type === "held" && !kind.heavy && holds.length === 1) return false;
    // A partner whose datagrams have stopped only seems to stand still, and may be back by another route in a moment.
    if (entity.status.type === "held" && holds.some(({ author }) => this.peers.silenceOf(author) > STRAIN_MS))
      return false;
    const grip = gripOf(entity.kind, take.grip);
    const wanted = toWorld(poseInHand(take, this.context.motion.body[take.hand]), grip);
    return distance(wanted, toWorld(this.context.animator.solve(entity), grip)) > reach.slip;
  }

  private giveWay({ take, entity }: Held): void {
    if (entity.status.type === "seated" && entity.holds.every((other) => other.author === take.author)) {
      this.writeSeat(entity, undefined, false);
      return;
    }
    this.hands.release(take.hand, ORIGIN);
    this.context.notify({ hand: take.hand, type: "slipped", text: `the ${entity.kind.label} slipped from your hand` });
  }

  /** Seats or inserts what is near its place. Returns why it could not, if it was near enough to matter. */
  private offerUp(held: Held): string | undefined {
    const { take, entity } = held;
    if (entity.status.type !== "held" || entity.kind.tool) return undefined;
    if (entity.kind.fastener) {
      const outcome = insertIfNear(this.context, held) ?? dropIntoHole(this.context, entity);
      return outcome?.ok === false ? outcome.reason : undefined;
    }
    if (claimedSeat(entity)) {
      // Its seating lost the place, and must not spring back when the winner leaves.
      this.writeSeat(entity, undefined, false);
      return "another part got there first";
    }
    const fit = this.nearestFit(entity);
    if (!fit) return undefined;
    const { place, flipped, isOpen, isAskew } = fit;
    const { places, world } = this.context.room;
    const missing = isOpen ? undefined : unmetNeed(place, (need) => places.find(({ id }) => id === need));
    if (entity.joint) return `take the ${entity.kind.label} off what it is fastened to first`;
    if (missing) return `fix the ${world?.scene.places.get(missing)?.kind.label} first`;
    if (isAskew) return `the ${entity.kind.label} is the wrong way round`;
    if (entity.kind.heavy && bearers(entity).length < 2) return "needs a second person";
    if (place.rests) {
      this.context.room.write({ type: "fasten", part: entity.id, place: place.id, flipped, by: null });
    } else {
      this.writeSeat(entity, place, flipped);
      this.context.notify({
        hand: take.hand,
        type: "seated",
        text: `the ${entity.kind.label} is in place`,
      });
    }
    return undefined;
  }

  /** The empty place that the held grips are closest to, an open one before any that waits for another. */
  private nearestFit(entity: WorldEntity): Fit | undefined {
    const { room, animator } = this.context;
    const pose = animator.solve(entity);
    const snap = snapFor(entity.kind, reach.seat);
    let best: (Fit & { score: number }) | undefined;
    for (const { id, kind, state, pose: there } of room.places) {
      if (kind !== entity.kind.name || (state !== "open" && state !== "waiting")) continue;
      const place = distance(there.position, pose.position) < 2 * snap && room.world?.scene.places.get(id);
      if (!place) continue;
      for (const flipped of entity.kind.reversible ? [false, true] : [false]) {
        const seated = seatedPose(place, flipped);
        const grips = entity.holds.map((take) => gripOf(entity.kind, take.grip));
        const gap = Math.max(...grips.map((grip) => distance(toWorld(pose, grip), toWorld(seated, grip))));
        const isAskew = isWrongWayRound(entity.kind, pose, seated);
        const score = gap + (state === "open" ? 0 : 2 * snap) + (isAskew ? snap : 0);
        if (gap <= snap && (!best || score < best.score))
          best = { place, flipped, isOpen: state === "open", isAskew, score };
      }
    }
    return best;
  }

  private writeSeat({ id, records }: WorldEntity, place: Place | undefined, flipped: boolean): void {
    this.context.room.write({
      type: "seat",
      entity: id,
      turn: epochAfter(records.seat?.turn, ...records.takes.map((take) => take?.endsSeating)),
      place: place?.id ?? null,
      flipped,
    });
  }
}
