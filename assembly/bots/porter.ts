import { distance, ORIGIN } from "../../peer/math.ts";
import type { Peer } from "../api.ts";
import type { Scene } from "../scene/scene.ts";
import { carriersOf, needsTwo } from "../world/entity-views.ts";
import { Nailer } from "./nailer.ts";
import type { InHand } from "./sight.ts";
import { Worker } from "./worker.ts";

const THINK_MS = 40;
/** An end is kept no lower than this, or the two would never get it off the ground. */
const LOWEST_HOLD = 0.1;

/** Where people build freely, a bot cannot know what they mean to make. It helps to carry, and nails what they hold. */
export class Porter {
  private readonly worker: Worker;
  private readonly nailer: Nailer;
  private sinceThoughtMs = 0;

  constructor(
    private readonly peer: Peer,
    scene: Scene,
    private readonly standsClear: boolean,
  ) {
    this.worker = new Worker(peer, scene);
    this.nailer = new Nailer(this.worker);
  }

  step(elapsedMs: number): void {
    const { sight, figure } = this.worker;
    this.sinceThoughtMs += elapsedMs;
    if (this.sinceThoughtMs >= THINK_MS) {
      this.worker.look(this.sinceThoughtMs, this.standsClear);
      this.sinceThoughtMs = 0;
      if (sight.mine.part) this.follow(sight.mine.part);
      else if (!this.offerHelp()) this.nailer.act();
    }
    figure.step(elapsedMs);
  }

  private offerHelp(): boolean {
    const { sight } = this.worker;
    const part = sight.heldParts.find((each) => sight.lacksPartner(each));
    if (!part) return false;
    const theirs = part.grips[part.holders[0]?.grip ?? 0] ?? ORIGIN;
    const [furthest] = sight
      .compoundOf(part)
      .flatMap((entity) => entity.grips.map((at, grip) => ({ entity, grip, away: distance(at, theirs) })))
      .sort((a, b) => b.away - a.away);
    return furthest !== undefined && this.worker.fetch(furthest.entity, furthest.grip);
  }

  /** Goes where its end is pulled, level with the other's, and lets go when they do. */
  private follow({ entity, kind, hand, grip }: InHand): void {
    const { sight, figure } = this.worker;
    const [theirs] = sight
      .compoundOf(entity)
      .flatMap(({ holders, grips }) =>
        holders.filter(({ peer }) => peer !== sight.self).map((each) => grips[each.grip]),
      );
    if (!theirs || carriersOf(entity) !== 2 || !needsTwo(entity, kind)) {
      this.peer.release(hand);
      return;
    }
    const [x, , z] = entity.grips[grip] ?? entity.pose.position;
    figure.goal = { hand, position: [x, Math.max(LOWEST_HOLD, theirs[1]), z], isUrgent: true };
  }
}
