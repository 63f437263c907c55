import type { Entity, Room } from "../../peer/types.ts";

/** A newcomer's claim can arrive before they do, so an owner who was never seen to leave is given this long. */
const PATIENCE_MS = 5_000;

/**
 * Pages run an entity's behaviour on its owner, so each needs one who is here. What a leaver owned goes back to its
 * creator or, if it lasts, to the same one of those who remain.
 */
export class Succession {
  readonly #dueAtMs = new Map<string, number>();

  constructor(private readonly room: Room) {
    room.on("leave", ({ id }) => this.#dueAtMs.set(id, Number.NEGATIVE_INFINITY));
    room.on("join", ({ id }) => this.#dueAtMs.delete(id));
  }

  /** Call it now and then, since a claim that closely follows another is refused. */
  check(entity: Entity): void {
    const { room } = this;
    const { owner } = entity;
    if (owner === undefined || owner === room.id) return;
    const others = [...room.participants()];
    if (others.some(({ id }) => id === owner)) return;
    const dueAtMs = this.#dueAtMs.get(owner) ?? room.now() + PATIENCE_MS;
    this.#dueAtMs.set(owner, dueAtMs);
    const isHeir = entity.transient ? entity.creator === room.id : others.every(({ id, away }) => away || id > room.id);
    if (isHeir && room.now() >= dueAtMs) entity.claim();
  }
}
