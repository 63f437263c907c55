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
      this.#countAll() === length + added &&
      array.get(slots.length - 1) === slots.at(-1)?.value;
    if (!isAppended) return this.#reread();
    const entries = array.slice(slots.length).flatMap((value) => this.#add(value, this.parse(value)) ?? []);
    return { entries, isReplaced: false, removed: [] };
  }

  append(value: object, entry: StoredEntry): void {
    this.array.push([value]);
    this.#add(value, entry);
  }

  /** Others will know a deleted entry's number only from its position, so one that is out of place stays. */
  deleteWhere(isSpent: (entry: StoredEntry) => boolean): StoredEntry[] {
    const doomed = this.slots.map(
      ({ entry, position }) => entry?.seq === position && entry.isUnderstood && isSpent(entry),
    );
    for (let end = doomed.lastIndexOf(true); end >= 0; ) {
      const before = doomed.lastIndexOf(false, end);
      this.array.delete(before + 1, end - before);
      end = before < 0 ? before : doomed.lastIndexOf(true, before);
    }
    const removed = this.slots.flatMap(({ entry }, index) => (doomed[index] && entry) || []);
    this.slots = this.slots.filter((_, index) => !doomed[index]);
    return removed;
  }

  #add(value: unknown, entry: StoredEntry | undefined): StoredEntry | undefined {
    this.slots.push({ position: ++this.length, value, entry });
    return entry;
  }

  /** Yjs keeps the length of what was deleted, but shows it only in its list of items. */
  #countAll(): number {
    let count = 0;
    for (let item = this.array._start; item; item = item.right) count += item.length;
    return count;
  }

  #reread(): LogChange {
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
        const entry = this.#add(value, known.has(value) ? known.get(value) : this.parse(value));
        known.delete(value);
        if (entry?.kind === "record") entries.push(entry);
        // What a snapshot replaced counts as applied only once the snapshot is, and so do the pinned records among it.
        else if (entry) entries = [{ ...entry, records: [...entries, entry].flatMap(({ records }) => records) }];
      }
    }
    return { entries, isReplaced: true, removed: [...known.values()].filter((entry) => entry !== undefined) };
  }
}
