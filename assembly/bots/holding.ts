import { distance, type Vec3 } from "../../peer/math.ts";
import type { EntityView } from "../api.ts";
import { carriersOf } from "../world/entity-views.ts";
import { bringToPlace, carryTogether, placeFor, waitForPartner } from "./carrying.ts";
import type { InHand } from "./sight.ts";
import type { Worker } from "./worker.ts";

/** Of two who hold a seated part, the one whose turn it is lets go after the first; the other after the second. */
const TURN_TO_LET_GO_MS = 1_500;
const PARTNER_WILL_NOT_MS = 8_000;
/** With nobody free and moving for this long, two who each wait for help will not get it. */
const DEADLOCK_MS = 1_500;
const STANDOFF_MS = 10_000;
const STUCK_MS = 40_000;

/** What a bot does while it has a building part in its hand. */
export class Holding {
  /** Set when the bot takes a part to build with, and not to help someone else. */
  isOwnErrand = false;
  private moved: { position: Vec3; atMs: number } | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly follows: boolean,
  ) {}

  act(held: InHand): void {
    if (!this.keepsHold(held)) this.worker.peer.release(held.hand);
  }

  private keepsHold(held: InHand): boolean {
    const { worker } = this;
    const { entity, kind, hand, grip } = held;
    const at = entity.grips[grip] ?? entity.pose.position;
    if (entity.place) {
      worker.moveHand(hand, at);
      return carriersOf(entity) > 1 ? this.follows || !this.shouldLeaveToPartner(held) : !this.shouldGiveWay(entity);
    }
    const place = placeFor(worker, held);
    if (carriersOf(entity) > 1 && kind.heavy) {
      carryTogether(worker, held, place);
      return (place !== undefined || !this.isOwnErrand) && (this.follows || !this.isStuck(entity));
    }
    if (!place) return false;
    if (!kind.heavy) {
      bringToPlace(worker, held, place);
      return true;
    }
    waitForPartner(worker, held);
    return !this.shouldGiveWay(entity);
  }

  /** Whoever has the tool goes to fasten. Without it, whoever has the higher end, or else the later grip. */
  private shouldLeaveToPartner({ entity, grip }: InHand): boolean {
    const { sight } = this.worker;
    const partner = entity.holders.find((holder) => holder.peer !== sight.self);
    if (sight.entities.some((each) => each.attachment && each.holders[0]?.peer === partner?.peer)) return false;
    const above = (entity.grips[grip]?.[1] ?? 0) - (entity.grips[partner?.grip ?? grip]?.[1] ?? 0);
    const isMyTurn = sight.mine.tool || (Math.abs(above) > 0.3 ? above > 0 : grip > (partner?.grip ?? 0));
    return sight.stalledMs > (isMyTurn ? TURN_TO_LET_GO_MS : PARTNER_WILL_NOT_MS);
  }

  /** Two who each hold a part and wait for the other would wait for ever. */
  private shouldGiveWay(mine: EntityView): boolean {
    const { sight, random } = this.worker;
    const isHelpComing = sight.mates.some((mate) => !mate.holdsPart && mate.stillMs < DEADLOCK_MS);
    if (sight.stalledMs < (isHelpComing ? 2 * STANDOFF_MS : DEADLOCK_MS)) return false;
    const waiting = sight.heldParts.filter((part) => part !== mine && (part.place || sight.lacksPartner(part)));
    const outranksMine = (part: EntityView): boolean => {
      if (Boolean(part.place) !== Boolean(mine.place)) return Boolean(part.place);
      // Someone who saw this bot waiting and took another part meant it.
      const newerByMs = sight.heldForMs(mine) - sight.heldForMs(part);
      return Math.abs(newerByMs) > DEADLOCK_MS ? newerByMs > 0 : part.id < mine.id;
    };
    return waiting.some(outranksMine) || (waiting.length > 0 && sight.stalledMs > STANDOFF_MS && random() < 0.05);
  }

  private isStuck({ pose: { position } }: EntityView): boolean {
    const { nowMs, stalledMs } = this.worker.sight;
    if (!this.moved || distance(position, this.moved.position) > 0.3) this.moved = { position, atMs: nowMs };
    return Math.min(stalledMs, nowMs - this.moved.atMs) > STUCK_MS;
  }
}
