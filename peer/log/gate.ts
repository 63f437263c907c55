import type { LogRecord } from "./record.ts";

/** For each author, the number of an entry in their log. */
export type VectorClock = Record<string, number>;

/** One step in an author's log. */
export interface Entry {
  seq: number;
  /** What must be applied first. What that depends on in turn is left out. */
  deps: VectorClock;
  /** A snapshot has all of its author's earlier records that are still live. It and a deleted run stand for every step before them. */
  kind: "record" | "snapshot" | "deleted";
  records: LogRecord[];
}

/** O1: holds each entry until everything that its author had applied can be applied too. */
export class CausalGate {
  readonly #applied = new Map<string, number>();
  readonly #waiting = new Map<string, Entry[]>();

  appliedOf(author: string): number {
    return this.#applied.get(author) ?? 0;
  }

  offer(author: string, entry: Entry): void {
    const queue = this.#waiting.get(author) ?? [];
    if (entry.seq <= (queue.at(-1)?.seq ?? this.appliedOf(author))) return;
    queue.push(entry);
    this.#waiting.set(author, queue);
  }

  /** The author's log has been replaced. What waited may wait for ever, and must not hold up what others will apply. */
  forgetWaiting(author: string): void {
    this.#waiting.delete(author);
  }

  /**
   * Lets through the largest set of waiting entries that depends on nothing outside itself. It has to be a set:
   * two snapshots can each depend on a record that only the other still stands for.
   */
  admit(): (Entry & { author: string })[] {
    const runs = new Map([...this.#waiting].map(([author, queue]) => [author, this.#gaplessRun(author, queue)]));
    const reached = (author: string): number => runs.get(author)?.at(-1)?.seq ?? this.appliedOf(author);
    for (let shrank = true; shrank; ) {
      shrank = false;
      for (const run of runs.values()) {
        const blocked = run.findIndex(({ deps }) =>
          Object.entries(deps).some(([author, seq]) => seq > reached(author)),
        );
        if (blocked < 0) continue;
        run.length = blocked;
        shrank = true;
      }
    }
    return [...runs].flatMap(([author, run]) => this.#pass(author, run));
  }

  #gaplessRun(author: string, queue: Entry[]): Entry[] {
    const run: Entry[] = [];
    for (const entry of queue) {
      if (entry.kind !== "record" || entry.seq === (run.at(-1)?.seq ?? this.appliedOf(author)) + 1) run.push(entry);
    }
    return run;
  }

  #pass(author: string, run: Entry[]): (Entry & { author: string })[] {
    const last = run.at(-1);
    if (last) this.#applied.set(author, last.seq);
    const left = this.#waiting.get(author)?.filter((entry) => entry.seq > this.appliedOf(author)) ?? [];
    if (left.length > 0) this.#waiting.set(author, left);
    else this.#waiting.delete(author);
    return run.map((entry) => ({ ...entry, author }));
  }
}
