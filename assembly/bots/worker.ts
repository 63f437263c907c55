import { seededRandom } from "../../modules/emulation/random.ts";
import { distance, flat, length, subtract, type Vec3 } from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import type { EntityView, Peer } from "../api.ts";
import type { Scene } from "../scene/scene.ts";
import { Figure } from "./figure.ts";
import { Sight } from "./sight.ts";

const AT_GRIP = 0.05;
/** A grip in someone's hand does not keep still. */
const AT_HELD_GRIP = 0.1;
/** A part that lies further than this from its stack is not worth the walk. */
const STRAY_RANGE = 15;

/** The small moves that a bot's jobs are made of, all through the calls that a person's input makes. */
export class Worker {
  readonly sight: Sight;
  readonly figure: Figure;
  readonly random: () => number;

  constructor(
    readonly peer: Peer,
    scene: Scene,
  ) {
    this.sight = new Sight(peer.id, scene);
    this.figure = new Figure(peer);
    this.random = seededRandom(peer.id);
  }

  /** With `standsClear`, it keeps out of the others' faces until it next looks. */
  look(elapsedMs: number, standsClear: boolean): void {
    const view = this.peer.view();
    this.sight.look(view, elapsedMs);
    this.figure.contacts = view.contacts;
    this.figure.faces = standsClear ? view.avatars.map(({ head }) => head.position) : [];
    this.figure.goal = undefined;
  }

  groundDistanceTo(target: Vec3): number {
    return length(flat(subtract(target, this.peer.body.head.position)));
  }

  /** Returns how far the hand still has to go. */
  moveHand(hand: Hand, position: Vec3): number {
    this.figure.goal = { hand, position };
    return distance(this.figure.handAt(hand), position);
  }

  /** Where to get a part of this kind: one lying about, or else its stack. */
  sourceOf(kind: string): EntityView | undefined {
    const { entities } = this.sight;
    const stack = entities.find((entity) => entity.makes === kind && entity.left !== 0);
    const isStray = ({ kind: its, holders, fixed, stuckIn, whole, pose }: EntityView): boolean =>
      its === kind &&
      holders.length === 0 &&
      !fixed &&
      !stuckIn &&
      !whole &&
      (!stack || distance(pose.position, stack.pose.position) < STRAY_RANGE);
    return entities.find(isStray) ?? stack;
  }

  /** Goes for a grip, unless `wanted` others who are nearer are on their way. Returns whether it is going. */
  fetch(entity: EntityView, grip: number, wanted = 1): boolean {
    const position = entity.grips[grip];
    if (!position || this.sight.goingTo(position, this.groundDistanceTo(position)) >= wanted) return false;
    const { mine } = this.sight;
    const full = [mine.tool?.hand, mine.fastener?.hand];
    const hand = HANDS.findLast((each) => !full.includes(each)) ?? mine.fastener?.hand ?? "left";
    if (full.includes(hand)) this.peer.release(hand);
    const hasArrived = this.moveHand(hand, position) < (entity.holders.length > 0 ? AT_HELD_GRIP : AT_GRIP);
    if (hasArrived && this.wouldDo(this.peer.withinReach(hand)?.entity, entity)) this.peer.grab(hand);
    return true;
  }

  /** Parts dropped on their stack share a spot with it and each other, and any of them is as good. */
  private wouldDo(id: string | undefined, wanted: EntityView): boolean {
    const found = this.sight.entities.find((entity) => entity.id === id);
    if (!found || id === wanted.id) return found !== undefined;
    const isSameKind = (found.makes ?? found.kind) === (wanted.makes ?? wanted.kind);
    return isSameKind && !found.whole && found.holders.length === 0 && wanted.holders.length === 0;
  }
}
