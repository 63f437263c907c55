import type * as Y from "yjs";
import type { Entry } from "./gate.ts";

/** An entry as it was read from the document. */
export interface StoredEntry extends Entry {
  /** Each of `records`, as the document has it. */
  stored: unknown[];
  /** Every record in it was understood. */
  isUnderstood: boolean;
}

interface Slot {
  /** Counted from 1 among all that the log has ever held. In a sound log, that is the entry's number. */
  position: number;
  value: unknown;
  entry: StoredEntry | undefined;
}

export interface LogChange {
  /** For the gate, in order. */
  entries: Entry[];
  /** Something was deleted, so `entries` is the whole log. */
  isReplaced: boolean;
  removed: StoredEntry[];
}

/** One author's array in the document, and what has been read of it. */
export class AuthorLog {
  private slots: Slot[] = [];
  private length = 0;

  constructor(
    private readonly array: Y.Array<unknown>,
    private readonly parse: (value: unknown) => StoredEntry | undefined,
  ) {}

  get entries(): StoredEntry[] {
    return this.slots.flatMap(({ entry }) => entry ?? []);
  }

  /** The number of its last entry that has not been deleted, up to `most`. */
  lastSeq(most: number): number {
    return this.slots.findLast(({ entry }) => entry && entry.seq <= most)?.entry?.seq ?? 0;
  }

  /** Catches up with the document. */
  read(): LogChange {
    const { slots, length, array } = this;
    const added = array.length - slots.length;
    const isAppended =
      slots.length > 0 &&
      added >= 0 &&
      this.countAll() === length + added &&
      array.get(slots.length - 1) === slots.at(-1)?.value;
    if (!isAppended) return this.reread();
    const entries = array.slice(slots.length).flatMap((value) => this.add(value, this.parse(value)) ?? []);
    return { entries, isReplaced: false, removed: [] };
  }

  append(value: object, entry: StoredEntry): void {
    this.array.push([value]);
    this.add(value, entry);
  }

  /** Returns what it has deleted. */
  clear(): StoredEntry[] {
    const { entries } = this;
    this.array.delete(0, this.array.length);
    this.slots = [];
    return entries;
  }

  /** Others will know a deleted entry's number only from its position, so one that is out of place stays. */
  deleteWhere(isSuperseded: (entry: StoredEntry) => boolean): StoredEntry[] {
    const removed: StoredEntry[] = [];
    for (let index = this.slots.length - 1; index >= 0; index--) {
      const { entry, position } = this.slots[index] ?? {};
      if (!entry || entry.seq !== position || !entry.isUnderstood || !isSuperseded(entry)) continue;
      this.array.delete(index);
      this.slots.splice(index, 1);
      removed.push(entry);
    }
    return removed;
  }

  private add(value: unknown, entry: StoredEntry | undefined): StoredEntry | undefined {
    this.slots.push({ position: ++this.length, value, entry });
    return entry;
  }

  /** Yjs keeps the length of what was deleted, but shows it only in its list of items. */
  private countAll(): number {
    let count = 0;
    for (let item = this.array._start; item; item = item.right) count += item.length;
    return count;
  }

  private reread(): LogChange {
    const known = new Map(this.slots.map(({ value, entry }) => [value, entry]));
    let entries: Entry[] = [];
    this.slots = [];
    this.length = 0;
    for (let item = this.array._start; item; item = item.right) {
      if (item.deleted) {
        this.length += item.length;
        entries.push({ seq: this.length, deps: {}, kind: "deleted", records: [] });
        continue;
      }
      for (const value of item.content.getContent()) {
        const entry = this.add(value, known.has(value) ? known.get(value) : this.parse(value));
        known.delete(value);
        // What a snapshot replaced may have been live, and counts as applied only once the snapshot is.
        if (entry?.kind === "snapshot") entries = entries.filter(({ kind }) => kind !== "deleted");
        if (entry) entries.push(entry);
      }
    }
    return { entries, isReplaced: true, removed: [...known.values()].filter((entry) => entry !== undefined) };
  }
}
