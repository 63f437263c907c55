import type { WorldRecord } from "../../assembly/world/records.ts";

/** For each author, the last sequence number that the stamp's writer had enacted. */
export type Stamp = Record<string, number>;

/** One step in an author's log: a record, or a trim that stands for everything up to its own number. */
export interface Entry {
  seq: number;
  saw: Stamp;
  isTrim: boolean;
  records: WorldRecord[];
}

/** O1: holds each record until everything that its author had enacted can be enacted too. */
export class CausalGate {
  private readonly enacted = new Map<string, number>();
  private readonly waiting = new Map<string, Entry[]>();

  enactedOf(author: string): number {
    return this.enacted.get(author) ?? 0;
  }

  stamp(): Stamp {
    return Object.fromEntries(this.enacted);
  }

  offer(author: string, entry: Entry): void {
    const queue = this.waiting.get(author) ?? [];
    if (entry.seq <= (queue.at(-1)?.seq ?? this.enactedOf(author))) return;
    queue.push(entry);
    this.waiting.set(author, queue);
  }

  /** The author's log has been replaced. What waited may wait for ever, and must not hold up what others will enact. */
  forgetWaiting(author: string): void {
    this.waiting.delete(author);
  }

  /**
   * Lets through the largest set of waiting records that depends on nothing outside itself. It has to be a set:
   * two trims can each depend on a record that only the other still stands for.
   */
  admit(): WorldRecord[] {
    const runs = new Map([...this.waiting].map(([author, queue]) => [author, this.gaplessRun(author, queue)]));
    const reached = (author: string): number => runs.get(author)?.at(-1)?.seq ?? this.enactedOf(author);
    for (let shrank = true; shrank; ) {
      shrank = false;
      for (const run of runs.values()) {
        const blocked = run.findIndex((entry) => !this.isSupported(entry, reached));
        if (blocked < 0) continue;
        run.length = blocked;
        shrank = true;
      }
    }
    return [...runs].flatMap(([author, run]) => this.pass(author, run));
  }

  private isSupported({ saw }: Entry, reached: (author: string) => number): boolean {
    return Object.entries(saw).every(([author, seq]) => seq <= reached(author));
  }

  private gaplessRun(author: string, queue: Entry[]): Entry[] {
    const run: Entry[] = [];
    for (const entry of queue) {
      if (entry.isTrim || entry.seq === (run.at(-1)?.seq ?? this.enactedOf(author)) + 1) run.push(entry);
    }
    return run;
  }

  private pass(author: string, run: Entry[]): WorldRecord[] {
    const records = run.flatMap((entry) => {
      const before = this.enactedOf(author);
      this.enacted.set(author, entry.seq);
      return entry.records.filter((record) => record.seq > before);
    });
    const left = this.waiting.get(author)?.filter((entry) => entry.seq > this.enactedOf(author)) ?? [];
    if (left.length > 0) this.waiting.set(author, left);
    else this.waiting.delete(author);
    return records;
  }
}
