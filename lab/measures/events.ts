import type { WorldRecord } from "../../assembly/world/records.ts";
import type { TrialResult } from "../trial-result.ts";
import { percentiles } from "./percentiles.ts";

type Event = Pick<WorldRecord, "id" | "author"> &
  Partial<Pick<Extract<WorldRecord, { type: "take" }>, "entity" | "grip" | "turn">> & { type: string };

interface Witness {
  /** In the order of applying. */
  order: string[];
  has: Set<string>;
  /** For each author: how much of that author's order has been checked against this peer's. */
  checked: Map<string, number>;
  overtaken: Set<string>;
}

/** Follows each record from its author to every other peer. It trusts no clock or stamp of theirs. */
export class EventMeter {
  private readonly witnesses = new Map<string, Witness>();
  /** `after` is how many records its author had applied before it. */
  private readonly written = new Map<string, { atMs: number; after: number }>();
  private readonly delaysMs: number[] = [];
  private readonly turns = new Set<string>();
  /** Takes that raced another for the same turn. All but one of them are shown, and then taken back. */
  lostRaces = 0;

  admit(peer: string): void {
    this.witnesses.set(peer, { order: [], has: new Set(), checked: new Map(), overtaken: new Set() });
  }

  get delivered(): number {
    return this.delaysMs.length;
  }

  /** A batch is applied all at once. */
  applied(peer: string, batch: Event[], nowMs: number): void {
    const witness = this.witnesses.get(peer);
    if (!witness) return;
    const fresh = batch.filter(({ id }) => !witness.has.has(id));
    for (const event of fresh) {
      if (event.author === peer) this.write(event, witness.order.length, nowMs);
      witness.order.push(event.id);
      witness.has.add(event.id);
    }
    for (const { id, author } of fresh) {
      const written = this.written.get(id);
      if (!written || author === peer) continue;
      this.delaysMs.push(nowMs - written.atMs);
      const checked = witness.checked.get(author) ?? 0;
      const causes = this.witnesses.get(author)?.order.slice(checked, written.after) ?? [];
      for (const cause of causes) if (!witness.has.has(cause)) witness.overtaken.add(cause);
      witness.checked.set(author, Math.max(checked, written.after));
    }
  }

  result(): Pick<TrialResult, "events" | "lostEvents" | "causalityViolations" | "eventDelayMs"> {
    const events = this.written.size * (this.witnesses.size - 1);
    const [p50, p99] = percentiles(this.delaysMs, 0.99);
    const causalityViolations = [...this.witnesses.values()].reduce((sum, { overtaken }) => sum + overtaken.size, 0);
    return { events, lostEvents: events - this.delivered, causalityViolations, eventDelayMs: { p50, p99 } };
  }

  private write({ id, type, entity, grip, turn }: Event, after: number, atMs: number): void {
    this.written.set(id, { atMs, after });
    if (type !== "take") return;
    const key = `${entity} ${grip} ${turn}`;
    if (this.turns.has(key)) this.lostRaces++;
    this.turns.add(key);
  }
}
