import type { View } from "../../assembly/api.ts";
import { carriersOf } from "../../assembly/world/entity-views.ts";
import { reach } from "../../assembly/world/reach.ts";
import { distance } from "../../peer/math.ts";
import { type Body, HANDS } from "../../peer/types.ts";
import type { TrialResult } from "../trial-result.ts";

/** Times the three ways of sharing, from one participant's views. */
export class SharingMeter {
  readonly result: TrialResult["sharing"] = {
    carry: { count: 0, totalMs: 0 },
    fix: { count: 0, totalMs: 0 },
    pass: { count: 0, totalMs: 0 },
  };
  private carried = new Set<string>();
  /** By place: how long its part has been waiting for its fasteners. */
  private readonly fixingMs = new Map<string, number>();
  /** By tool: who has it, and how long each other person has had a hand near it. */
  private readonly tools = new Map<string, { holder: string | undefined; nearMs: Map<string, number> }>();

  /** `self` is the participant whose view it is, if they are not among its avatars. */
  look(view: Pick<View, "entities" | "places" | "avatars">, elapsedMs: number, self?: Body & { id: string }): void {
    this.timeCarries(view, elapsedMs);
    this.timeFixes(view, elapsedMs);
    this.timePasses(view, self ? [self, ...view.avatars] : view.avatars, elapsedMs);
  }

  private timeCarries({ entities }: Pick<View, "entities">, elapsedMs: number): void {
    const carried = entities
      .filter((entity) => entity.holders.length > 1 && !entity.place && carriersOf(entity) > 1)
      .map(({ id }) => id);
    this.result.carry.count += carried.filter((id) => !this.carried.has(id)).length;
    this.result.carry.totalMs += carried.length * elapsedMs;
    this.carried = new Set(carried);
  }

  private timeFixes({ places }: Pick<View, "places">, elapsedMs: number): void {
    for (const { id, state } of places) {
      const ms = this.fixingMs.get(id);
      if (state === "seated" || state === "fixed") this.fixingMs.set(id, (ms ?? 0) + elapsedMs);
      else if (ms !== undefined && this.fixingMs.delete(id) && state === "done") this.count("fix", ms);
    }
  }

  private timePasses({ entities }: Pick<View, "entities">, people: (Body & { id: string })[], elapsedMs: number): void {
    for (const { id, attachment, holders, pose } of entities) {
      if (!attachment) continue;
      const holder = holders[0]?.peer;
      const before = this.tools.get(id);
      if (holder && before?.holder && holder !== before.holder) this.count("pass", before.nearMs.get(holder) ?? 0);
      const isNear = (person: Body): boolean =>
        HANDS.some((hand) => person[hand] && distance(person[hand].position, pose.position) < reach.announce);
      const near = people.filter((person) => person.id !== holder && isNear(person));
      this.tools.set(id, {
        holder,
        nearMs: new Map(near.map((person) => [person.id, (before?.nearMs.get(person.id) ?? 0) + elapsedMs])),
      });
    }
  }

  private count(way: "fix" | "pass", ms: number): void {
    this.result[way].count++;
    this.result[way].totalMs += ms;
  }
}
