import { distance, toWorld } from "../../peer/math.ts";
import type { Attendance } from "../../peer/session/peer-table.ts";
import type { Sender } from "../../peer/session/sender.ts";
import type { Reaching } from "../../peer/wire/datagram.ts";
import { HANDS, type Hand, type ReachView } from "../api.ts";
import { gripOf } from "../world/carry.ts";
import { reach } from "../world/reach.ts";
import { loadOf } from "../world/world.ts";
import type { Hands } from "./hands.ts";
import { entityOf, isMovable, nearestGrip } from "./nearest-grip.ts";
import type { Site } from "./site.ts";

const LOOK_MS = 60;
/** In metres a millisecond. A hand that nears a grip more slowly than this is only drifting. */
const CLOSING_SPEED = 0.00015;
/** A hand that has stopped beside a grip is still going for it, for this long. */
const LINGER_MS = 1_500;

interface Approach extends Reaching {
  away: number;
  closedAtMs: number;
}

/**
 * Predicted ownership: tells the others which grip an empty hand is closing in on, so that they can avoid the race.
 * It decides nothing. It also tells the sender who shares an object with this participant, or is about to.
 */
export class Intentions {
  private readonly approaches = new Map<Hand, Approach | undefined>();
  private mine: Reaching[] = [];
  private lookedMs = 0;

  constructor(
    private readonly site: Site,
    private readonly hands: Hands,
    private readonly attendance: Attendance,
    private readonly sender: Sender,
  ) {}

  frame(): void {
    const nowMs = this.site.localNow();
    const elapsedMs = nowMs - this.lookedMs;
    if (elapsedMs < LOOK_MS) return;
    this.lookedMs = nowMs;
    const mine = HANDS.flatMap((hand) => this.reachOf(hand, nowMs, elapsedMs) ?? []);
    if (JSON.stringify(mine) !== JSON.stringify(this.mine)) this.sender.announce(mine);
    this.mine = mine;
    this.sender.partners = this.findPartners();
  }

  /** The others' reaches, less any that has already become a hold. */
  view(): ReachView[] {
    const views: ReachView[] = [];
    for (const contact of this.attendance.contacts.values()) {
      for (const each of contact.reaches) {
        const holds = this.site.room.world?.things.get(each.entity)?.holds;
        const isTaken = holds?.some(({ author, hand }) => author === contact.id && hand === each.hand);
        if (!isTaken && this.attendance.isPresent(contact)) views.push({ peer: contact.id, ...each });
      }
    }
    return views;
  }

  private reachOf(hand: Hand, nowMs: number, elapsedMs: number): Reaching | undefined {
    const position = this.site.motion.body[hand]?.position;
    const before = this.approaches.get(hand);
    this.approaches.delete(hand);
    const target = position && !this.hands.held(hand) && nearestGrip(this.site, position, reach.announce);
    if (!target || ("thing" in target && !isMovable(target.thing, this.site.room.world?.scene))) return undefined;
    const { grip } = target;
    const entity = entityOf(target);
    const away = distance(
      position,
      toWorld(target.pose, gripOf("thing" in target ? target.thing.kind : target.stack.makes, grip)),
    );
    const same = before?.entity === entity && before.grip === grip ? before : undefined;
    const speed = same ? (same.away - away) / elapsedMs : 0;
    const stillClosing = speed < -CLOSING_SPEED ? undefined : same?.closedAtMs;
    const closedAtMs = speed > CLOSING_SPEED ? nowMs : (stillClosing ?? Number.NEGATIVE_INFINITY);
    this.approaches.set(hand, { hand, entity, grip, away, closedAtMs });
    return nowMs - closedAtMs < LINGER_MS ? { hand, entity, grip } : undefined;
  }

  private findPartners(): Set<string> {
    const partners = new Set<string>();
    const held = HANDS.flatMap((hand) => this.hands.held(hand)?.thing.id ?? []);
    for (const entity of [...held, ...this.mine.map((each) => each.entity)]) {
      const thing = this.site.room.world?.things.get(entity);
      for (const { author } of thing ? loadOf(thing).holds : []) partners.add(author);
      for (const { id, reaches } of this.attendance.contacts.values()) {
        if (reaches.some((each) => each.entity === entity)) partners.add(id);
      }
    }
    return partners;
  }
}
