import { compareText } from "../log/record.ts";
import type { Role } from "../types.ts";
import type { Action, Decision } from "./decision.ts";

export type Standing = Role | "removed";

/** The person whose standing an action sets, and to what. */
export function standingIn(action: Action): { key: string; standing: Standing } | undefined {
  if (action.type === "role") return { key: action.key, standing: action.role };
  return action.type === "remove" ? { key: action.key, standing: "removed" } : undefined;
}

/** H2: the hosts' decisions in one order, and which of them stand. It is the same for all who have the same decisions. */
export class DecisionHistory {
  /** Those that stand, each after all that its author knew. */
  readonly standing: Decision[];
  /** With the void ones that they name, without which they could not be read. */
  readonly kept: Decision[];
  /** The ids of those that stand and that no other follows. */
  readonly heads: string[];
  /** Each decision has a bit. `past` has those of all that its author knew. */
  readonly #places = new Map<string, { bit: bigint; past: bigint; depth: number }>();

  constructor(firstHost: string, decisions: Decision[]) {
    const ordered = this.#order(decisions);
    const stand = this.#thoseThatStand(firstHost, ordered);
    this.standing = ordered.filter((decision) => stand.has(decision));
    const past = this.standing.reduce((all, { id }) => all | (this.#places.get(id)?.past ?? 0n), 0n);
    const isFollowed = ({ id }: Decision): boolean => (past & (this.#places.get(id)?.bit ?? 0n)) !== 0n;
    this.kept = ordered.filter((decision) => stand.has(decision) || isFollowed(decision));
    this.heads = this.standing.filter((decision) => !isFollowed(decision)).map(({ id }) => id);
  }

  /** Whether the author of `later` knew of `earlier`. */
  follows(later: string, earlier: string): boolean {
    return ((this.#places.get(later)?.past ?? 0n) & (this.#places.get(earlier)?.bit ?? 0n)) !== 0n;
  }

  areConcurrent(a: Decision, b: Decision): boolean {
    return a !== b && !this.follows(a.id, b.id) && !this.follows(b.id, a.id);
  }

  /** What someone with those heads lacks. */
  after(heads: string[]): Decision[] {
    return this.kept.filter(({ id }) => !heads.some((head) => head === id || this.follows(head, id)));
  }

  /** Leaves out any that names a decision which is not here. */
  #order(decisions: Decision[]): Decision[] {
    const places = this.#places;
    for (let before = -1; places.size > before; ) {
      before = places.size;
      for (const { id, after } of decisions) {
        const parents = places.has(id) ? undefined : after.flatMap((parent) => places.get(parent) ?? []);
        if (parents?.length !== after.length) continue;
        const past = parents.reduce((all, parent) => all | parent.past | parent.bit, 0n);
        const depth = 1 + Math.max(0, ...parents.map((parent) => parent.depth));
        places.set(id, { bit: 1n << BigInt(places.size), past, depth });
      }
    }
    const depthOf = ({ id }: Decision): number => places.get(id)?.depth ?? 0;
    return decisions.filter(depthOf).sort((a, b) => depthOf(a) - depthOf(b) || compareText(a.id, b.id));
  }

  /**
   * Hosts are taken in the order of their appointments. When a host is removed or demoted by a senior one, only the
   * decisions that the senior knew of stand. Nothing else would do, since a decision can always be made to look concurrent.
   */
  #thoseThatStand(firstHost: string, ordered: Decision[]): Set<Decision> {
    const stand = new Set<Decision>();
    const take = (key: string, appointment: string): void => {
      const dismissals = [...stand].filter(({ id, action }) => {
        const given = standingIn(action);
        return given?.key === key && given.standing !== "host" && !this.follows(appointment, id);
      });
      for (const decision of ordered) {
        const isTheirs = decision.author === key && decision.appointment === appointment;
        if (!isTheirs || (appointment && !this.follows(decision.id, appointment))) continue;
        if (dismissals.every(({ id }) => this.follows(id, decision.id))) stand.add(decision);
      }
    };
    take(firstHost, "");
    for (const decision of ordered) {
      const given = standingIn(decision.action);
      if (stand.has(decision) && given?.standing === "host") take(given.key, decision.id);
    }
    return stand;
  }
}
