import type * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../../peer/limits.ts";
import { distance, toWorld } from "../../peer/math.ts";
import type { ModuleContext } from "../../peer/module.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import { insist, readInteger, readList, readText, writeList } from "../../peer/wire/fields.ts";
import { StateChannel } from "../../peer/wire/state-channel.ts";
import type { ReachView } from "../api.ts";
import { gripOf } from "../world/carry.ts";
import { reach } from "../world/reach.ts";
import { loadOf } from "../world/world.ts";
import type { ActionContext } from "./context.ts";
import type { Hands } from "./hands.ts";
import { entityOf, isMovable, nearestGrip } from "./nearest-grip.ts";

const LOOK_MS = 60;
/** In metres a millisecond. A hand that nears a grip more slowly than this is only drifting. */
const CLOSING_SPEED = 0.00015;
/** A hand that has stopped beside a grip is still going for it, for this long. */
const LINGER_MS = 1_500;

/** A grip that an empty hand is closing in on. */
type GrabIntent = Omit<ReachView, "peer">;

function writeIntent(out: encoding.Encoder, { hand, entity, grip }: GrabIntent): void {
  encoding.writeUint8(out, 2 * grip + HANDS.indexOf(hand));
  encoding.writeVarString(out, entity);
}

function readIntent(input: decoding.Decoder): GrabIntent {
  const both = readInteger(input, 2 * limits.grips - 1);
  return { hand: insist(HANDS[both % 2]), grip: both >> 1, entity: readText(input, 2 * limits.idLength) };
}

interface Approach extends GrabIntent {
  away: number;
  closedAtMs: number;
}

/**
 * Predicted ownership: tells the others which grip an empty hand is closing in on, so that they can avoid the race.
 * It decides nothing. It also tells the sender who shares an object with this participant, or is about to.
 */
export class GrabIntents {
  private readonly approaches = new Map<Hand, Approach | undefined>();
  private readonly channel = new StateChannel<GrabIntent[]>({
    initial: [],
    intervalMs: 40,
    isLocal: true,
    write: (out, intents) => writeList(out, intents, writeIntent),
    read: (input) => readList(input, HANDS.length, readIntent),
  });
  private readonly peers: ModuleContext["session"]["peers"];
  private partners = new Set<string>();
  private lookedMs = 0;

  constructor(
    private readonly context: Pick<ActionContext, "room" | "animator" | "motion" | "localNow">,
    private readonly hands: Hands,
    { session, addChannel }: Pick<ModuleContext, "session" | "addChannel">,
  ) {
    this.peers = session.peers;
    addChannel("grab intents", this.channel);
    session.sender.addPartnerCheck((peer) => this.partners.has(peer));
  }

  frame(): void {
    const nowMs = this.context.localNow();
    const elapsedMs = nowMs - this.lookedMs;
    if (elapsedMs < LOOK_MS) return;
    this.lookedMs = nowMs;
    const mine = HANDS.flatMap((hand) => this.reachOf(hand, nowMs, elapsedMs) ?? []);
    if (JSON.stringify(mine) !== JSON.stringify(this.channel.own)) this.channel.set(mine);
    this.partners = this.findPartners();
  }

  /** The others' reaches, less any that has already become a hold. */
  view(): ReachView[] {
    const views: ReachView[] = [];
    for (const peer of this.peers.known.values()) {
      for (const each of this.channel.of(peer)) {
        const holds = this.context.room.world?.entities.get(each.entity)?.holds;
        const isTaken = holds?.some(({ author, hand }) => author === peer.id && hand === each.hand);
        if (!isTaken && this.peers.isPresent(peer)) views.push({ peer: peer.id, ...each });
      }
    }
    return views;
  }

  private reachOf(hand: Hand, nowMs: number, elapsedMs: number): GrabIntent | undefined {
    const position = this.context.motion.body[hand]?.position;
    const before = this.approaches.get(hand);
    this.approaches.delete(hand);
    const target = position && !this.hands.held(hand) && nearestGrip(this.context, position, reach.announce);
    if (!target || ("entity" in target && !isMovable(target.entity, this.context.room.world?.scene))) return undefined;
    const { grip } = target;
    const entity = entityOf(target);
    const away = distance(
      position,
      toWorld(target.pose, gripOf("entity" in target ? target.entity.kind : target.stack.makes, grip)),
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
    const held = HANDS.flatMap((hand) => this.hands.held(hand)?.entity.id ?? []);
    for (const id of [...held, ...this.channel.own.map((each) => each.entity)]) {
      const entity = this.context.room.world?.entities.get(id);
      for (const { author } of entity ? loadOf(entity).holds : []) partners.add(author);
      for (const peer of this.peers.known.values()) {
        if (this.channel.of(peer).some((each) => each.entity === id)) partners.add(peer.id);
      }
    }
    return partners;
  }
}
