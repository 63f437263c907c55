import { sha256 } from "@noble/hashes/sha2.js";
import { createView } from "@noble/hashes/utils.js";
import * as v from "valibot";
import * as Y from "yjs";
import { compareText } from "../log/record.ts";
import { authorOfLog, headerSchema, LOG_PREFIX, OPEN_RULES, type StoredRecord } from "../log/rules.ts";
import { hashOf } from "./keys.ts";
import { ACCESS_MAPS, foundingIn, PolicyStore } from "./policy-store.ts";

// What a saved room comes to under its hosts' decisions. No record type need be known to work that out.

const snapshotSchema = v.object({ kept: v.array(v.unknown()) });

export const roomHashOf = (code: string): string => hashOf(`joinery room ${code}`);

export function documentOf(update: Uint8Array): Y.Doc {
  const doc = new Y.Doc();
  Y.applyUpdate(doc, update);
  return doc;
}

/** The records that count, each once, and with no word of the generation that they were written in. */
export function countedRecords(doc: Y.Doc, live?: PolicyStore): StoredRecord[] {
  const founding = foundingIn(doc);
  const rules = founding ? new PolicyStore(doc, founding, undefined, live).rulesFor() : OPEN_RULES;
  const logged = [...doc.share.keys()].flatMap((name) => {
    const author = authorOfLog(name);
    const stored = author ? doc.getArray(name).toArray() : [];
    return stored
      .flatMap((entry) => (v.is(snapshotSchema, entry) ? entry.kept : [entry]))
      .map((record): StoredRecord => [author ?? "", record]);
  });
  const byId = new Map<string, StoredRecord>();
  for (const records of [rules.founded, rules.pinned, logged]) {
    for (const [author, stored] of records) {
      if (!v.is(headerSchema, stored) || (records !== rules.founded && !rules.counts({ ...stored, author }))) continue;
      const { term: _term, saw: _saw, ...bare } = stored as typeof stored & { saw?: unknown };
      byId.set(`${author} ${String(stored.seq).padStart(15, "0")}`, [author, bare]);
    }
  }
  return [...byId].sort(([a], [b]) => compareText(a, b)).map(([, record]) => record);
}

/** The names of what modules keep in the document beside their records. */
export const moduleDataIn = (doc: Y.Doc): string[] =>
  [...doc.share].flatMap(([name, { _map, _start }]) =>
    (_map.size > 0 || _start) && !name.startsWith(LOG_PREFIX) && !ACCESS_MAPS.includes(name) ? [name] : [],
  );

/** Makes modules' maps of plain values as they are in `from`. */
export function copyModuleData(from: Y.Doc, to: Y.Doc): void {
  for (const name of new Set([...moduleDataIn(from), ...moduleDataIn(to)])) {
    if ([from, to].some((doc) => doc.share.get(name)?._start)) continue;
    const [source, target] = [from.getMap(name), to.getMap(name)];
    for (const key of [...target.keys()]) if (!source.has(key)) target.delete(key);
    for (const [key, value] of source)
      if (!(value instanceof Y.AbstractType) && JSON.stringify(value) !== JSON.stringify(target.get(key)))
        target.set(key, value);
  }
}

/** Hosts belong to a room's code. Under another code, a saved room is what counted in it, with no host. */
export function openDocument(update: Uint8Array, code: string): Y.Doc {
  const doc = documentOf(update);
  if ((foundingIn(doc)?.room ?? roomHashOf(code)) === roomHashOf(code)) return doc;
  const logs = new Map<string, { seq: number }[]>();
  for (const [author, record] of countedRecords(doc)) {
    if (!logs.has(author)) logs.set(author, []);
    logs.get(author)?.push(record as { seq: number });
  }
  const copy = new Y.Doc();
  // Two who open one file write the same items, so that nothing is doubled.
  copy.clientID = createView(sha256(update)).getUint32(0);
  copyModuleData(doc, copy);
  for (const [author, kept] of logs) copy.getArray(LOG_PREFIX + author).push([{ seq: kept.at(-1)?.seq, kept }]);
  return copy;
}
