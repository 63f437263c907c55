import { compareEpochs } from "../../peer/log/epoch.ts";
import { better, byAuthor } from "../../peer/log/record.ts";
import { type RecordOf, type Release, type Rest, type Take, type WorldRecord, winnerFirst } from "./records.ts";

/** The records about one entity that no other has superseded. */
export interface EntityRecords {
  /** The winning take of each grip, released or not. */
  takes: (Take | undefined)[];
  /** What ended the take of the same index. */
  releases: (Release | undefined)[];
  rest?: Rest;
  seat?: RecordOf<"seat">;
  attach?: RecordOf<"attach">;
}

const BLANK: EntityRecords = { takes: [], releases: [] };

/** A holder's own word beats a lapse, so that the holder never takes back what it meant to drop. */
const finalFirst = (a: Release, b: Release): number => Number(a.lapse) - Number(b.lapse) || byAuthor(a, b);
export const currentFirst = (a: Rest, b: Rest): number => compareEpochs(b.round, a.round) || byAuthor(a, b);

export const takeIds = (records: EntityRecords): string[] => records.takes.flatMap((take) => (take ? [take.id] : []));

/**
 * Keeps the applied records that can still affect the world. Once superseded, a record is superseded whatever
 * comes later, so forgetting it here and compacting it out of a log change nothing (W2, W6).
 */
export class RecordIndex {
  readonly parts = new Map<string, RecordOf<"make">>();
  readonly holes = new Map<string, RecordOf<"hole">>();
  readonly insertions = new Map<string, RecordOf<"insert">>();
  readonly fastenings = new Map<string, RecordOf<"fasten">>();
  readonly joins = new Map<string, RecordOf<"join">>();
  /** How many parts have been taken from each stack that has a count, by its index. Each change makes a new map. */
  taken: ReadonlyMap<number, number> = new Map();
  /** Goes up with each record that may change what is built. */
  structure = 0;
  /** When the first part was made, on the room clock. */
  beganAt = Number.POSITIVE_INFINITY;
  state: RecordOf<"state"> | undefined;
  /** Only the scene can say which of these counts. */
  readonly endings = new Map<string, RecordOf<"ending">>();
  private readonly byEntity = new Map<string, EntityRecords>();
  /** The parts that holes, insertions, fastenings and joins have named. */
  private readonly named = new Set<string>();
  /** A record that was deleted here can come again, in the snapshot of an author who had not heard of its undoing. */
  private readonly undone = new Set<string>();
  private touched = new Set<string>();

  /** The entities that have been made, or have had a record, since this was last called. */
  takeTouched(): Set<string> {
    const { touched } = this;
    this.touched = new Set();
    return touched;
  }

  recordsOf(entity: string): EntityRecords {
    return this.byEntity.get(entity) ?? BLANK;
  }

  /** A batch may be in any order, but holds or follows all that its records depend on. */
  apply(batch: WorldRecord[]): void {
    const namesOthers = (record: WorldRecord): boolean => ["release", "rest", "undo"].includes(record.type);
    for (const record of batch) if (!namesOthers(record)) this.enter(record);
    for (const record of batch) if (namesOthers(record)) this.enter(record);
  }

  matters(record: WorldRecord): boolean {
    if (record.type === "insert") return this.insertions.has(record.id);
    if (record.type === "fasten") return this.fastenings.has(record.id);
    if (record.type === "join") return this.joins.has(record.id);
    if (record.type === "state") return this.state?.id === record.id;
    if (!("entity" in record)) return true;
    const { takes, releases, rest, seat, attach } = this.recordsOf(record.entity);
    return [...takes, ...releases, rest, seat, attach].some((kept) => kept?.id === record.id);
  }

  private enter(record: WorldRecord): void {
    if (["insert", "fasten", "join"].includes(record.type) && this.undone.has(record.id)) return;
    if ("entity" in record) this.touched.add(record.entity);
    else if (record.type === "make") this.touched.add(record.id);
    const parts = partsNamedBy(record);
    for (const part of parts) this.named.add(part);
    if (parts.length > 0 || record.type === "undo" || this.named.has(record.id)) this.structure++;
    if (record.type === "make") this.beganAt = Math.min(this.beganAt, record.at);
    if (record.type === "make" && record.stack !== undefined && !this.parts.has(record.id))
      this.taken = new Map(this.taken).set(record.stack, (this.taken.get(record.stack) ?? 0) + 1);
    if (record.type === "make") this.parts.set(record.id, record);
    else if (record.type === "hole") this.holes.set(record.id, record);
    else if (record.type === "insert") this.insertions.set(record.id, record);
    else if (record.type === "fasten") this.fastenings.set(record.id, record);
    else if (record.type === "join") this.joins.set(record.id, record);
    else if (record.type === "state") this.state = better(this.state, record, winnerFirst);
    else if (record.type === "ending") this.endings.set(record.id, record);
    else if (record.type === "undo") {
      for (const id of record.of) {
        this.undone.add(id);
        this.insertions.delete(id);
        this.fastenings.delete(id);
        this.joins.delete(id);
      }
    } else this.byEntity.set(record.entity, withRecord(this.recordsOf(record.entity), record));
  }
}

function partsNamedBy(record: WorldRecord): string[] {
  if (record.type === "hole") return [record.part];
  if (record.type === "insert") return [record.part, record.fastener];
  if (record.type === "join") return [record.part, record.fastener, record.onto];
  if (record.type === "fasten") return record.by ? [record.part, record.by.fastener] : [record.part];
  return [];
}

function withRecord(records: EntityRecords, record: Extract<WorldRecord, { entity: string }>): EntityRecords {
  switch (record.type) {
    case "take": {
      if (better(records.takes[record.grip], record, winnerFirst) !== record) return records;
      const takes = withItem(records.takes, record.grip, record);
      return { ...records, takes, releases: withItem(records.releases, record.grip, undefined), rest: undefined };
    }
    case "release": {
      const grip = records.takes.findIndex((take) => take?.id === record.take);
      if (grip < 0) return records;
      return {
        ...records,
        releases: withItem(records.releases, grip, better(records.releases[grip], record, finalFirst)),
      };
    }
    case "rest":
      if (record.ends.join() !== takeIds(records).join()) return records;
      return { ...records, rest: better(records.rest, record, currentFirst) };
    case "seat":
      return { ...records, seat: better(records.seat, record, winnerFirst) };
    case "attach":
      return { ...records, attach: better(records.attach, record, winnerFirst) };
  }
}

const withItem = <T>(list: (T | undefined)[], at: number, item: T | undefined): (T | undefined)[] =>
  Array.from({ length: Math.max(list.length, at + 1) }, (_, index) => (index === at ? item : list[index]));
