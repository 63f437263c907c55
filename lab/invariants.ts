import type { EntityView, Peer } from "../assembly/api.ts";
import type { Kind } from "../assembly/scene/kind.ts";
import { carriersOf, needsTwo } from "../assembly/world/entity-views.ts";
import { lowestPoint, ORIGIN, type Pose } from "../peer/math.ts";

const UNDER_GROUND = -0.001;
const CLEAR_OF_GROUND = 0.02;
const LIFTED_ALONE_MS = 1_000;

/** Watches what one peer shows for things that must never be seen. */
export class InvariantWatch {
  private entityCount = 0;
  private liftedSinceMs = new Map<string, number>();
  /** A thing at rest keeps its pose object, so most need no second look. */
  private readonly aboveGround = new WeakSet<Pose>();

  constructor(private readonly peer: Peer) {}

  /** Describes each violation in what the peer shows now. */
  check(nowMs: number, view = this.peer.view()): string[] {
    const found: string[] = [];
    const lifted = new Map<string, number>();
    const hands = new Set<string>();
    const { entities, avatars, challenge } = view;
    if (entities.length < this.entityCount) found.push("something has vanished");
    this.entityCount = entities.length;
    if (avatars.some(({ head }) => !head.position.every(Number.isFinite))) found.push("an avatar is nowhere");
    for (const entity of entities) {
      const { id, holders, pose } = entity;
      const kind = (holders.length > 0 || !this.aboveGround.has(pose)) && this.peer.scene?.kinds.get(entity.kind);
      if (!kind) continue;
      const lowest = lowestPoint(pose, kind.size);
      if (!(lowest >= UNDER_GROUND)) found.push(`the ${kind.name} ${id} is under the ground, at ${lowest} m`);
      else if (holders.length === 0) this.aboveGround.add(pose);
      if (kind.tool && holders.length > 1) found.push(`the ${kind.name} is in two hands`);
      for (const { peer, hand } of holders) {
        if (hands.has(peer + hand)) found.push(`the ${hand} hand of ${peer} holds two things`);
        hands.add(peer + hand);
      }
      if (
        !isCarriedAlone(entity, kind) ||
        id === challenge?.entity ||
        this.lowestOfCompound(entity, entities) < CLEAR_OF_GROUND
      )
        continue;
      // Each change of hold starts a new glide to the ground.
      const hold = [id, ...holders.map(({ peer, hand }) => peer + hand)].join();
      const sinceMs = this.liftedSinceMs.get(hold) ?? nowMs;
      lifted.set(hold, sinceMs);
      if (nowMs - sinceMs > LIFTED_ALONE_MS)
        found.push(`one person has held the ${kind.name} ${id} clear of the ground`);
    }
    this.liftedSinceMs = lifted;
    return found.map((what) => `${Math.round(nowMs)} ms, on ${this.peer.id}: ${what}`);
  }

  /** For time in which the peer showed nothing, as when it sleeps. */
  skip(ms: number): void {
    for (const [hold, sinceMs] of this.liftedSinceMs) this.liftedSinceMs.set(hold, sinceMs + ms);
  }

  private lowestOfCompound(part: EntityView, entities: EntityView[]): number {
    const parts = part.whole ? entities.filter(({ whole }) => whole?.id === part.whole?.id) : [part];
    return Math.min(
      ...parts.map(({ kind, pose }) => lowestPoint(pose, this.peer.scene?.kinds.get(kind)?.size ?? ORIGIN)),
    );
  }
}

const isCarriedAlone = (part: EntityView, kind: Kind): boolean =>
  part.holders.length > 0 && needsTwo(part, kind) && !part.place && carriersOf(part) === 1;
