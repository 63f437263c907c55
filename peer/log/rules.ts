import * as v from "valibot";
import { PEER_ID } from "../peer-id.ts";
import { integerSchema, type LogRecord } from "./record.ts";

export const LOG_PREFIX = "log-";

/** Undefined for a name in the document that is not a log's. */
export function authorOfLog(name: string): string | undefined {
  const author = name.slice(LOG_PREFIX.length);
  return name.startsWith(LOG_PREFIX) && PEER_ID.test(author) ? author : undefined;
}

export const headerSchema = v.object({
  type: v.string(),
  seq: integerSchema,
  at: integerSchema,
  term: v.optional(v.string()),
});
export type RecordHeader = Pick<LogRecord, "author" | "seq" | "term">;

/** A record as the document has it, with its author. */
export type StoredRecord = [author: string, stored: unknown];
export const storedRecordsSchema = v.array(v.strictTuple([v.pipe(v.string(), v.regex(PEER_ID)), v.unknown()]));

/** H3, H4: which records count, by the hosts' decisions. One that does not passes the gate and does nothing. */
export interface RecordRules {
  /** What this peer's records must carry. */
  term: string;
  generation: string;
  mayWrite: boolean;
  /** Some records have been made void, so a deletion no longer shows that anything which counts came after. */
  hasCuts: boolean;
  counts(record: RecordHeader): boolean;
  /** It is of an earlier generation. Any other that does not count may come to, and is kept. */
  isObsolete(record: RecordHeader): boolean;
  /** The generation's first records, which always count. */
  founded: StoredRecord[];
  /** Copies, which count as their originals would. */
  pinned: StoredRecord[];
}

/** In a room with no host. */
export const OPEN_RULES: RecordRules = {
  term: "",
  generation: "",
  mayWrite: true,
  hasCuts: false,
  counts: () => true,
  isObsolete: () => false,
  founded: [],
  pinned: [],
};
