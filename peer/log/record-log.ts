import * as v from "valibot";
import * as Y from "yjs";
import { PEER_ID, peerIdOf } from "../peer-id.ts";
import { isValidYjsUpdate } from "../yjs-update.ts";
import { AuthorLog, type StoredEntry } from "./author-log.ts";
import { CausalGate, type VectorClock } from "./gate.ts";
import { integerSchema, isOnClock, type LogRecord, type RecordTypes } from "./record.ts";
import { authorOfLog, headerSchema, LOG_PREFIX, OPEN_RULES, type RecordRules, type StoredRecord } from "./rules.ts";

/** A snapshot rewrites what it keeps, so it waits until it can drop at least this many, and half as many as it keeps. */
const LEAST_DROPPED = 8;
/** Few records supersede more than this many. One that does only puts a snapshot off. */
const USUALLY_SUPERSEDED = 32;

/** In the document an entry's dependencies are `saw`, and a snapshot's records are `kept`. */
const envelopeSchema = v.object({
  seq: integerSchema,
  saw: v.optional(v.record(v.pipe(v.string(), v.regex(PEER_ID)), integerSchema), {}),
  kept: v.optional(v.array(v.unknown())),
});

export interface LogClock {
  stamp(): number;
  observe(roomMs: number): void;
  raiseTo(roomMs: number): void;
}

/** The records in the Yjs document: one log for each author (W1), read through the causal gate (O1). */
export class RecordLog {
  /** The number of this peer's latest grab or release (S1). */
  latestEvent = 0;
  /** While a saved room is being read, and not what is happening now. */
  isOpening = false;
  /** Goes up whenever records are applied. */
  version = 0;
  readonly #gate = new CausalGate();
  readonly #types = new Map<string, RecordTypes>();
  readonly #logs = new Map<string, AuthorLog>();
  /** What others' entries depend on, and so what this peer's need not name. */
  readonly #implied = new Map<string, number>();
  /** What this peer's earlier entries depend on. */
  readonly #named = new Map<string, number>();
  /** The ids of the applied records that are still in the document, so that none is applied again from a snapshot. */
  readonly #applied = new Set<string>();
  /** How many more records must come or go before this peer's log can be worth a look. */
  #changesUntilCompaction = 1;
  #rules = OPEN_RULES;
  /** By id, the records that count whether or not a log still has them. */
  #base = new Map<string, { record: LogRecord; stored: unknown }>();
  /** The rules have changed which records count. */
  #isStale = false;

  constructor(
    private readonly doc: Y.Doc,
    private readonly self: string,
    private readonly clock: LogClock,
    private readonly dropped: (cause: string) => void,
  ) {}

  /** Before anything is read. */
  define<Fields extends { type: string }>(types: RecordTypes<Fields>): void {
    for (const name of types.names) {
      if (this.#types.has(name)) throw new Error(`two modules define the record type "${name}"`);
      this.#types.set(name, types);
    }
  }

  appliedOf(author: string): number {
    return this.#gate.appliedOf(author);
  }

  /** It changes when a host goes back. */
  get generation(): string {
    return this.#rules.generation;
  }

  get authors(): string[] {
    return [...this.#logs.keys()];
  }

  /** The records in the logs that count. */
  get counted(): { record: LogRecord; stored: unknown }[] {
    return [...this.#logs]
      .flatMap(([author, log]) => log.entries.filter(({ seq }) => seq <= this.appliedOf(author)))
      .flatMap(({ records, stored }) => records.map((record, at) => ({ record, stored: stored[at] })))
      .filter(({ record }) => this.#rules.counts(record));
  }

  /** All that is live of this generation's own records. */
  live(): StoredRecord[] {
    return [...this.#wanted().values()]
      .filter(({ record }) => this.#rules.counts(record) && this.#isLive(record))
      .map(({ record, stored }) => [record.author, stored]);
  }

  /** They take effect in the next `read`. */
  setRules(rules: RecordRules): void {
    const before = this.#rules;
    this.#rules = rules;
    this.#isStale ||= rules.generation !== before.generation;
    const parsed = new Map(Array.from(this.#base.values(), ({ stored, record }) => [stored, record]));
    this.#base = new Map();
    for (const each of [rules.founded, rules.pinned]) {
      for (const [author, stored] of each) {
        const record = parsed.get(stored) ?? this.#readRecord(author, stored);
        if (record && (each === rules.founded || rules.counts(record))) this.#base.set(record.id, { record, stored });
      }
    }
    const wanted = [...this.#wanted().keys()];
    this.#isStale ||= wanted.length !== this.#applied.size || wanted.some((id) => !this.#applied.has(id));
  }

  /** Takes in what has changed elsewhere, or with no word of what that is, the whole document. */
  read(transaction?: { changed: ReadonlyMap<object, unknown> }): void {
    const changed = transaction?.changed;
    const forgotten: LogRecord[][] = [];
    for (const [name, array] of [...this.doc.share]) {
      const author = changed?.has(array) !== false && authorOfLog(name);
      if (!author) continue;
      const log = this.#logOf(author);
      const { entries, isReplaced, removed } = log.read();
      if (isReplaced) this.#gate.forgetWaiting(author);
      for (const entry of entries) this.#gate.offer(author, entry);
      forgotten.push(goneFrom(log, removed));
    }
    this.isOpening = !transaction;
    this.#admit();
    const gone = this.#withoutBase(forgotten.flat());
    this.#isStale ||= this.#rules.hasCuts && gone.some((record) => this.#isMissed(record));
    if (this.#isStale) this.#recount();
    this.isOpening = false;
    this.#forget(gone);
  }

  /** Applies the records in an update as they are, past the document and the gate. Returns false if it is malformed. */
  readUngated(update: Uint8Array): boolean {
    if (!isValidYjsUpdate(update)) return false;
    const entries = Y.decodeUpdate(update).structs.flatMap((struct) =>
      struct instanceof Y.Item
        ? struct.content.getContent().map((value) => this.#readEntry(peerIdOf(struct.id.client), value))
        : [],
    );
    this.#apply(entries.flatMap((entry) => (entry?.kind === "record" ? entry.records : [])));
    return true;
  }

  /**
   * Appends a record and applies it at once (O3), unless this participant may change nothing. Poses that are sent after
   * a `handEvent` wait for it (S2).
   */
  write<Fields extends { type: string }>(fields: Fields, { handEvent = false } = {}): LogRecord {
    const { term, mayWrite } = this.#rules;
    const header = { seq: this.appliedOf(this.self) + 1, at: Math.ceil(this.clock.stamp()), ...(term && { term }) };
    const stored = { ...header, ...fields };
    const record = this.#readRecord(this.self, stored);
    if (!record) throw new TypeError(`This peer made a malformed record: ${JSON.stringify(stored)}`);
    if (!mayWrite) return record;
    const news = this.#heads().filter(
      ([author, seq]) => seq > Math.max(this.#implied.get(author) ?? 0, this.#named.get(author) ?? 0),
    );
    if (handEvent) this.latestEvent = record.seq;
    const deps = Object.fromEntries(news);
    this.#append(news.length > 0 ? { ...stored, saw: deps } : stored, {
      seq: record.seq,
      deps,
      kind: "record",
      records: [record],
      stored: [stored],
      isUnderstood: true,
    });
    return record;
  }

  /** Sends all that `writes` writes as one update, so that nobody sees a state in between. */
  transact<Result>(writes: () => Result): Result {
    return this.doc.transact(writes);
  }

  /** W6: replaces this peer's log with a snapshot, but for what is pinned, since scattered deletions would leave tombstones for ever. */
  compactOwn(): void {
    if (this.#changesUntilCompaction > 0 || !this.#rules.mayWrite) return;
    const stays = ({ records }: StoredEntry): boolean =>
      records.some((record) => this.#types.get(record.type)?.isPinned?.(record) && this.#isLive(record));
    const entries = this.#logs.get(this.self)?.entries.filter((entry) => !stays(entry)) ?? [];
    const all = entries.flatMap(({ records, stored }) => records.map((record, at) => ({ record, stored: stored[at] })));
    const live = all.filter(({ record }) => this.#isLive(record));
    const shortfall = Math.max(LEAST_DROPPED, live.length / 2) - (all.length - live.length);
    this.#changesUntilCompaction = Math.max(1, shortfall / USUALLY_SUPERSEDED);
    if (shortfall > 0) return;
    const [seq, kept] = [this.appliedOf(this.self) + 1, live.map(({ stored }) => stored)];
    // In full, for the entries that implied some of these may be replaced at the same moment.
    const deps = Object.fromEntries(this.#heads());
    const records = live.map(({ record }) => record);
    this.transact(() => {
      const log = this.#logOf(this.self);
      const removed = log.deleteWhere((entry) => !stays(entry));
      this.#append(
        { seq, saw: deps, kept },
        { seq, deps, kind: "snapshot", records, stored: kept, isUnderstood: true },
      );
      this.#forget(goneFrom(log, removed));
    });
  }

  /** G6: gone cannot be told from cut off, so an absent author's entries are only deleted, and never rewritten. */
  compactAbsent(isAbsent: (author: string) => boolean): void {
    if (!this.#rules.mayWrite) return;
    this.transact(() => {
      for (const [author, log] of this.#logs) {
        if (author === this.self || !isAbsent(author)) continue;
        const removed = log.deleteWhere(
          ({ seq, records }) => seq <= this.appliedOf(author) && !records.some((record) => this.#isLive(record)),
        );
        this.#forget(removed.flatMap(({ records }) => records));
      }
    });
  }

  #logOf(author: string): AuthorLog {
    const log =
      this.#logs.get(author) ??
      new AuthorLog(this.doc.getArray(LOG_PREFIX + author), (value) => this.#readEntry(author, value));
    this.#logs.set(author, log);
    return log;
  }

  /** Each other author's last applied entry. Nothing need depend on one that has been deleted. */
  #heads(): [author: string, seq: number][] {
    return Array.from(this.#logs, ([author, log]): [string, number] => [
      author,
      author === this.self ? 0 : log.lastSeq(this.appliedOf(author)),
    ]).filter(([, seq]) => seq > 0);
  }

  #append(value: object, entry: StoredEntry): void {
    this.transact(() => {
      this.#logOf(this.self).append(value, entry);
      this.#gate.offer(this.self, entry);
      this.#admit();
    });
  }

  #admit(): void {
    const entries = this.#gate.admit();
    for (const { author, deps } of entries) raise(author === this.self ? this.#named : this.#implied, deps);
    if (this.#isStale) return;
    const fresh = entries
      .flatMap(({ records }) => records)
      .filter((record) => !this.#applied.has(record.id) && this.#rules.counts(record));
    for (const { id } of fresh) this.#applied.add(id);
    this.#apply(fresh);
  }

  #apply(batch: LogRecord[]): void {
    this.#note(batch);
    for (const [types, records] of this.#byTypes(batch)) types.apply(records);
  }

  #note(batch: LogRecord[]): void {
    this.version += batch.length;
    this.#changesUntilCompaction -= batch.length;
    for (const { at } of batch.filter(isOnClock)) this.clock[this.isOpening ? "raiseTo" : "observe"](at);
  }

  #wanted(): Map<string, { record: LogRecord; stored: unknown }> {
    const wanted = new Map(this.#base);
    for (const each of this.counted) wanted.set(each.record.id, each);
    return wanted;
  }

  /** No record can be taken back by itself, so every module starts afresh from those that count. */
  #recount(): void {
    const all = Array.from(this.#wanted().values(), ({ record }) => record);
    this.#isStale = false;
    this.#applied.clear();
    for (const { id } of all) this.#applied.add(id);
    this.#note(all);
    this.version++;
    this.#changesUntilCompaction = 0;
    for (const types of [...new Set(this.#types.values())].reverse())
      types.replace(all.filter(({ type }) => this.#types.get(type) === types));
  }

  /** A record that was deleted for the sake of one that does not count here. A newcomer would never see it. */
  #isMissed(record: LogRecord): boolean {
    return this.#applied.has(record.id) && !this.#types.get(record.type)?.isPinned?.(record) && this.#isLive(record);
  }

  #withoutBase(records: LogRecord[]): LogRecord[] {
    return this.#base.size === 0 ? records : records.filter(({ id }) => !this.#base.has(id));
  }

  #forget(records: LogRecord[]): void {
    const gone = this.#withoutBase(records);
    this.#changesUntilCompaction -= gone.length;
    for (const { id } of gone) this.#applied.delete(id);
    for (const [types, each] of this.#byTypes(gone)) types.forget?.(each);
  }

  #isLive(record: LogRecord): boolean {
    if (!this.#rules.counts(record)) return !this.#rules.isObsolete(record);
    return this.#types.get(record.type)?.isLive(record) ?? true;
  }

  /** The last defined go first, so that a module is ready to say where an entity is when the scene graph asks. */
  #byTypes(batch: LogRecord[]): [RecordTypes, LogRecord[]][] {
    if (batch.length === 0) return [];
    return [...new Set(this.#types.values())]
      .reverse()
      .map((types): [RecordTypes, LogRecord[]] => [types, batch.filter(({ type }) => this.#types.get(type) === types)])
      .filter(([, records]) => records.length > 0);
  }

  /** A record that cannot be read still counts as a step if its number can be, so that it holds up nothing behind it. */
  #readEntry(author: string, value: unknown): StoredEntry | undefined {
    const envelope = v.safeParse(envelopeSchema, value);
    if (!envelope.success) {
      this.dropped("malformed record");
      return undefined;
    }
    const { seq, saw, kept } = envelope.output;
    const kind = kept ? "snapshot" : "record";
    const entry: StoredEntry = { seq, deps: saw, kind, records: [], stored: [], isUnderstood: true };
    for (const stored of kept ?? [value]) {
      const record = this.#readRecord(author, stored);
      if (record && record.seq <= seq) {
        entry.records.push(record);
        entry.stored.push(stored);
      } else {
        entry.isUnderstood = false;
        // It may be a module's that this peer lacks. It stays in the document, for those who have it.
        const isUnknown = v.is(headerSchema, stored) && !this.#types.has(stored.type);
        this.dropped(isUnknown ? "unknown record" : "malformed record");
      }
    }
    return entry;
  }

  #readRecord(author: string, stored: unknown): LogRecord | undefined {
    const header = v.safeParse(headerSchema, stored);
    const schema = header.success && this.#types.get(header.output.type)?.schema;
    const fields = schema ? v.safeParse(schema, stored) : undefined;
    if (!header.success || !fields?.success) return undefined;
    return { ...fields.output, ...header.output, author, id: `${author}-${header.output.seq}` };
  }
}

function raise(clock: Map<string, number>, to: VectorClock): void {
  for (const [author, seq] of Object.entries(to)) clock.set(author, Math.max(seq, clock.get(author) ?? 0));
}

/** The records of the removed entries that no snapshot has kept. */
function goneFrom(log: AuthorLog, removed: StoredEntry[]): LogRecord[] {
  if (removed.length === 0) return [];
  const kept = new Set(log.entries.flatMap(({ records }) => records.map(({ seq }) => seq)));
  return removed.flatMap(({ records }) => records.filter(({ seq }) => !kept.has(seq)));
}
