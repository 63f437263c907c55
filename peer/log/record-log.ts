import * as v from "valibot";
import * as Y from "yjs";
import { type Fact, readRecord, type WorldRecord, whole } from "../../assembly/world/records.ts";
import { PEER_ID, peerIdOf } from "../peer-id.ts";
import { isSoundUpdate } from "../yjs-update.ts";
import { CausalGate, type Entry, type Stamp } from "./gate.ts";

const LOG_PREFIX = "log-";
/** A trim rewrites what it keeps, so it waits until it can drop at least this many, and half as many as it keeps. */
const LEAST_TRIMMED = 8;

const envelopeSchema = v.object({
  seq: whole,
  saw: v.optional(v.record(v.pipe(v.string(), v.regex(PEER_ID)), whole), {}),
  kept: v.optional(v.array(v.unknown())),
});

export interface JournalEvents {
  enacted(batch: WorldRecord[]): void;
  dropped(cause: string): void;
}

/** The records in the Yjs document: one log for each author (W1), read through the causal gate (O1). */
export class Journal {
  /** The number of this peer's latest take or release (S1). */
  latestEvent = 0;
  private readonly gate = new CausalGate();
  private readonly lastRead = new Map<string, { index: number; stored: unknown }>();
  private own: { stored: unknown; record: WorldRecord }[] = [];
  private lastStamp: Stamp = {};

  constructor(
    private readonly doc: Y.Doc,
    private readonly self: string,
    private readonly events: JournalEvents,
  ) {}

  enactedOf(author: string): number {
    return this.gate.enactedOf(author);
  }

  /** Reads what is new in the logs that `changed` picks. */
  read(changed: (log: object) => boolean): void {
    for (const [name, log] of [...this.doc.share]) {
      const author = name.slice(LOG_PREFIX.length);
      if (name.startsWith(LOG_PREFIX) && PEER_ID.test(author) && changed(log)) this.readLog(author);
    }
    this.admit();
  }

  /** Enacts the records in an update as they are, past the document and the gate. Returns false if it is malformed. */
  readUngated(update: Uint8Array): boolean {
    if (!isSoundUpdate(update)) return false;
    const entries = Y.decodeUpdate(update).structs.flatMap((struct) =>
      struct instanceof Y.Item
        ? struct.content.getContent().map((stored) => this.readEntry(peerIdOf(struct.id.client), stored))
        : [],
    );
    const batch = entries.flatMap((entry) => (entry && !entry.isTrim ? entry.records : []));
    if (batch.length > 0) this.events.enacted(batch);
    return true;
  }

  /** Appends a record and enacts it at once (O3). */
  write(fact: Fact, at: number, scene: string): WorldRecord {
    const stored = { seq: this.enactedOf(this.self) + 1, at: Math.ceil(at), scene, ...fact };
    const record = readRecord(this.self, stored);
    if (!record) throw new Error(`This peer made a malformed record: ${JSON.stringify(stored)}`);
    const stamp = this.stampOfOthers();
    const news = Object.entries(stamp).filter(([author, seq]) => seq !== this.lastStamp[author]);
    this.lastStamp = stamp;
    if (fact.type === "take" || fact.type === "release") this.latestEvent = record.seq;
    this.own.push({ stored, record });
    this.append(news.length > 0 ? { ...stored, saw: Object.fromEntries(news) } : stored, record.seq, [record]);
    return record;
  }

  /** W6: replaces this peer's whole log with one entry that holds the records which still matter. */
  trimIfWorthwhile(matters: (record: WorldRecord) => boolean): void {
    const kept = this.own.filter(({ record }) => matters(record));
    if (this.own.length - kept.length < Math.max(LEAST_TRIMMED, kept.length / 2)) return;
    this.own = kept;
    this.lastStamp = this.stampOfOthers();
    const seq = this.enactedOf(this.self) + 1;
    this.doc.transact(() => {
      const log = this.logOf(this.self);
      log.delete(0, log.length);
      this.append({ seq, saw: this.lastStamp, kept: kept.map(({ stored }) => stored) }, seq, []);
    });
  }

  private logOf(author: string): Y.Array<unknown> {
    return this.doc.getArray(LOG_PREFIX + author);
  }

  private stampOfOthers(): Stamp {
    const { [this.self]: _own, ...others } = this.gate.stamp();
    return others;
  }

  private append(stored: object, seq: number, records: WorldRecord[]): void {
    this.doc.transact(() => {
      const log = this.logOf(this.self);
      log.push([stored]);
      this.lastRead.set(this.self, { index: log.length - 1, stored });
      this.gate.offer(this.self, { seq, saw: {}, isTrim: false, records });
      this.admit();
    });
  }

  private admit(): void {
    const batch = this.gate.admit();
    if (batch.length > 0) this.events.enacted(batch);
  }

  private readLog(author: string): void {
    const log = this.logOf(author);
    const last = this.lastRead.get(author);
    // After a trim the log starts again, and the gate passes over what it has had before.
    let index = last && log.get(last.index) === last.stored ? last.index + 1 : 0;
    if (index === 0) this.gate.forgetWaiting(author);
    for (const stored of log.slice(index)) {
      const entry = this.readEntry(author, stored);
      if (entry) this.gate.offer(author, entry);
      this.lastRead.set(author, { index: index++, stored });
    }
  }

  /** A malformed record with a readable number still counts as a step, so that it holds up nothing behind it. */
  private readEntry(author: string, stored: unknown): Entry | undefined {
    const envelope = v.safeParse(envelopeSchema, stored);
    if (!envelope.success) {
      this.events.dropped("malformed record");
      return undefined;
    }
    const { seq, saw, kept } = envelope.output;
    const records = (kept ?? [stored]).flatMap((each) => {
      const record = readRecord(author, each);
      if (!record || record.seq > seq) {
        this.events.dropped("malformed record");
        return [];
      }
      // Two simulations with one seed draw the same ids, so a file from one can hold a peer's log in the other.
      if (author === this.self) this.own.push({ stored: each, record });
      return [record];
    });
    return { seq, saw, isTrim: kept !== undefined, records };
  }
}
