import { distance, dot, flat, length, normalise, ORIGIN, scale, subtract, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { EntityView, FastenerView, PlaceView, PointView, View } from "../api.ts";
import type { Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";
import { carriersOf, needsTwo } from "../world/entity-views.ts";

export interface Workmate {
  id: string;
  position: Vec3;
  velocity: Vec3;
  stillMs: number;
  holdsPart: boolean;
}

export interface InHand {
  entity: EntityView;
  kind: Kind;
  hand: Hand;
  grip: number;
}

/** What a bot makes of its own peer's view. It knows nothing else, not even who else is a bot. */
export class Sight {
  nowMs = 0;
  entities: EntityView[] = [];
  places: PlaceView[] = [];
  fasteners: FastenerView[] = [];
  mates: Workmate[] = [];
  /** Building parts in anyone's hands, this bot's included. */
  heldParts: EntityView[] = [];
  /** Points that want work now. */
  chores: PointView[] = [];
  mine: { part?: InHand; tool?: InHand; fastener?: InHand } = {};
  isFinished = false;
  /** Since anything was built, or a tool changed hands. */
  unworkedMs = 0;
  /** Since either of those, or a part changing hands. */
  stalledMs = 0;
  private work = "";
  private holding = "";
  private heldSinceMs = new Map<string, number>();
  private lastHands = new Map<string, Vec3[]>();

  constructor(
    readonly self: string,
    readonly scene: Scene,
  ) {}

  kindOf(entity: EntityView): Kind | undefined {
    return this.scene.kinds.get(entity.kind);
  }

  look(view: View, elapsedMs: number): void {
    this.nowMs += elapsedMs;
    this.entities = view.entities;
    this.places = view.places;
    this.fasteners = view.fasteners;
    this.isFinished = view.progress.done === view.progress.total;
    this.chores = view.places
      .filter(({ state }) => state === "seated" || state === "fixed")
      .flatMap(({ points }) => points.filter(({ next }) => next !== "done"));
    const tools = this.sortHeld(view.entities.filter((entity) => entity.holders.length > 0));
    this.watchMates(view, elapsedMs);

    const inHands = (held: EntityView[]): string =>
      held.map(({ id, holders }) => id + holders.map(({ peer }) => peer)).join();
    const work = [view.progress.done, ...this.chores.map(({ next }) => next), inHands(tools)].join();
    const holding = inHands(this.heldParts);
    this.unworkedMs = work === this.work ? this.unworkedMs + elapsedMs : 0;
    this.stalledMs = holding === this.holding ? Math.min(this.unworkedMs, this.stalledMs + elapsedMs) : 0;
    this.work = work;
    this.holding = holding;
  }

  heldForMs(part: EntityView): number {
    return this.nowMs - (this.heldSinceMs.get(part.id) ?? this.nowMs);
  }

  openPlaces(kind: string): PlaceView[] {
    return this.places.filter((place) => place.state === "open" && place.kind === kind);
  }

  rests(place: PlaceView | undefined): boolean {
    return this.scene.places.get(place?.id ?? "")?.rests ?? false;
  }

  lacksPartner(part: EntityView): boolean {
    return needsTwo(part, this.kindOf(part)) && !part.place && carriersOf(part) < 2;
  }

  /** The part, and all that moves with it. */
  compoundOf(part: EntityView): EntityView[] {
    return part.whole ? this.entities.filter(({ whole }) => whole?.id === part.whole?.id) : [part];
  }

  holderOf(entity: EntityView): Workmate | undefined {
    return this.mates.find((mate) => mate.id === entity.holders[0]?.peer);
  }

  /** How many, nearer to `target` than `within`, look to be going there. */
  goingTo(target: Vec3, within: number): number {
    return this.mates.filter(({ id, position, velocity, stillMs, holdsPart }) => {
      const way = flat(subtract(target, position));
      // A margin by id, so that of two who are equally near, just one gives way.
      if (holdsPart || length(way) > within + (id < this.self ? 0.2 : -0.2)) return false;
      if (length(way) < 0.8) return stillMs < 400;
      return length(velocity) > 0.4 && dot(normalise(velocity), normalise(way)) > 0.93;
    }).length;
  }

  private sortHeld(held: EntityView[]): EntityView[] {
    this.mine = {};
    this.heldParts = [];
    const tools: EntityView[] = [];
    for (const entity of held) {
      const kind = this.kindOf(entity);
      const role = kind?.tool ? "tool" : kind?.fastener ? "fastener" : "part";
      if (role === "part") this.heldParts.push(entity);
      if (role === "tool") tools.push(entity);
      const hold = entity.holders.find((holder) => holder.peer === this.self);
      if (kind && hold) this.mine[role] = { entity, kind, hand: hold.hand, grip: hold.grip };
    }
    this.heldSinceMs = new Map(this.heldParts.map(({ id }) => [id, this.heldSinceMs.get(id) ?? this.nowMs]));
    return tools;
  }

  private watchMates({ avatars }: View, elapsedMs: number): void {
    const lastHands = this.lastHands;
    this.lastHands = new Map();
    this.mates = avatars.map(({ id, head, left = head, right = head }) => {
      const before = this.mates.find((mate) => mate.id === id);
      const hands = [left.position, right.position];
      this.lastHands.set(id, hands);
      const hasMoved = hands.some(
        (hand, index) => distance(hand, lastHands.get(id)?.[index] ?? hand) > elapsedMs / 10_000,
      );
      return {
        id,
        position: head.position,
        velocity: before ? flat(scale(subtract(head.position, before.position), 1000 / elapsedMs)) : ORIGIN,
        stillMs: hasMoved ? 0 : (before?.stillMs ?? 0) + elapsedMs,
        holdsPart: this.heldParts.some((part) => part.holders.some((holder) => holder.peer === id)),
      };
    });
  }
}
