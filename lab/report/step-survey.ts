import { least } from "d3-array";
import type { EntityView, View } from "../../assembly/api.ts";
import type { Recording } from "../../assembly/recording/recording.ts";
import { distance } from "../../peer/math.ts";

export interface DoneStep {
  place: string;
  atMs: number;
  /** The team's time. */
  elapsedMs: number;
  /** Names. */
  placedBy: string[];
  fastenedBy: string[];
}

/** Who did each place of the plan, and who let something fall, from looking at a recording in order. */
export class StepSurvey {
  readonly done: DoneStep[] = [];
  readonly drops: { atMs: number; name: string }[] = [];
  /** By entity: the names of those who last held it together. */
  readonly #holders = new Map<string, string[]>();
  readonly #fasteners = new Map<string, Set<string>>();
  #before: Pick<View, "places"> & { held: EntityView[] } = { places: [], held: [] };

  constructor(private readonly recording: Pick<Recording, "people" | "sceneAt">) {}

  look({ entities, places, elapsedMs }: View, atMs: number): void {
    const { kinds } = this.recording.sceneAt(atMs);
    const nameOf = (peer: string): string => this.recording.people.find(({ id }) => id === peer)?.name ?? peer;
    const held = entities.filter(({ holders }) => holders.length > 0);
    for (const { id, holders, place } of held) {
      const names = holders.map(({ peer }) => nameOf(peer));
      // One of two carriers lets go once it is seated.
      this.#holders.set(id, [...new Set([...(place ? (this.#holders.get(id) ?? []) : []), ...names])]);
    }
    for (const { id, kind, holders } of this.#before.held) {
      const now = entities.find((entity) => entity.id === id);
      const hasFallen =
        now && now.holders.length === 0 && !now.fixed && !now.stuckIn && !now.whole && !kinds.get(kind)?.tool;
      if (hasFallen && places.length > 0) this.drops.push(...holders.map(({ peer }) => ({ atMs, name: nameOf(peer) })));
    }
    for (const [index, { id, state, part, points }] of places.entries()) {
      const before = this.#before.places[index];
      if (!before) continue;
      const fasteners = this.#fasteners.get(id) ?? new Set<string>();
      this.#fasteners.set(id, fasteners);
      for (const { pose, fastener } of points.filter(
        ({ next }, at) => next === "done" && before.points[at]?.next !== "done",
      )) {
        // A view does not say who drove it, so it goes to whoever last held the nearest thing that could have.
        const isByHand = kinds.get(fastener)?.fastener?.drivenBy === "hand";
        const means = entities.filter(
          (each) => this.#holders.has(each.id) && (isByHand ? each.kind === fastener : each.attachment),
        );
        const nearest = least(means, (each) => distance(each.pose.position, pose.position));
        for (const name of this.#holders.get(nearest?.id ?? "") ?? []) fasteners.add(name);
      }
      if (state === "done" && before.state !== "done")
        this.done.push({
          place: id,
          atMs,
          elapsedMs,
          placedBy: this.#holders.get(part ?? "") ?? [],
          fastenedBy: [...fasteners],
        });
    }
    this.#before = { places, held };
  }
}
