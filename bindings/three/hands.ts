import { Quaternion, Vector3 } from "three";
import type { Body, Entity, Hand, Room } from "../../core.ts";
import { newPose } from "./poses.ts";

/** This participant's body, which the input devices write into, and what its hands hold. */
export class Hands {
  readonly body: Body = { head: newPose(), left: undefined, right: undefined, fingers: undefined };
  readonly #held = new Map<Hand, Entity>();

  constructor(private readonly room: Room) {}

  /** Takes the nearest grip of those entities, if the hand can reach it. */
  grab(hand: Hand, among: Iterable<Entity> = this.room.entities()): boolean {
    const pose = this.body[hand];
    const nearest = pose && nearestGrip(among, new Vector3().fromArray(pose.position));
    if (!nearest?.entity.grab(hand).ok) return false;
    this.#held.set(hand, nearest.entity);
    return true;
  }

  release(hand: Hand): void {
    this.#held.get(hand)?.release(hand);
    this.#held.delete(hand);
  }

  /** Lets go, and stops showing the hand. */
  lose(hand: Hand): void {
    this.release(hand);
    this.body[hand] = undefined;
    if (this.body.fingers) this.body.fingers[hand] = undefined;
  }

  track(ageMs = 0): void {
    this.room.track(this.body, ageMs);
  }
}

/** The grip that is nearest to a point, with its position in the world. */
export function nearestGrip(
  entities: Iterable<Entity>,
  to: Vector3,
  { onlyFree = false } = {},
): { entity: Entity; at: Vector3 } | undefined {
  let nearest: { entity: Entity; at: Vector3 } | undefined;
  for (const entity of entities) {
    if (entity.grips.length === 0) continue;
    const { position, orientation } = entity.readPose();
    for (const [index, grip] of entity.grips.entries()) {
      if (onlyFree && entity.holders.some((holder) => holder.grip === index)) continue;
      const at = new Vector3(...grip).applyQuaternion(new Quaternion(...orientation)).add(new Vector3(...position));
      if (!nearest || at.distanceTo(to) < nearest.at.distanceTo(to)) nearest = { entity, at };
    }
  }
  return nearest;
}
