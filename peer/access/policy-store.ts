import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as v from "valibot";
import type * as Y from "yjs";
import { limits } from "../limits.ts";
import { type RecordHeader, type RecordRules, type StoredRecord, storedRecordsSchema } from "../log/rules.ts";
import { tryDecode } from "../wire/fields.ts";
import { type Decision, idOfDecision, readDecision } from "./decision.ts";
import { CURVE, type Curve, HASH } from "./keys.ts";
import { isWriter, Policy } from "./policy.ts";

/** The document's maps that say who may do what. */
export const ACCESS_MAPS = ["access", "decisions", "bases", "owners"];

const hash = v.pipe(v.string(), v.regex(HASH));
const foundingSchema = v.object({ hostKey: hash, room: hash });

/** The first host's fingerprint, and a hash of the room's code. */
export type Founding = v.InferOutput<typeof foundingSchema>;

export function foundingIn(doc: Y.Doc): Founding | undefined {
  const stored = doc.getMap("access").get("founding");
  return v.is(foundingSchema, stored) ? stored : undefined;
}

export function changesAccess({ doc, changed }: Y.Transaction): boolean {
  return ACCESS_MAPS.some((name) => (changed as ReadonlyMap<unknown, unknown>).has(doc.share.get(name)));
}

/** Records that count though they are in no log. */
export interface Base {
  hash: string;
  bytes: Uint8Array;
  records: StoredRecord[];
}

const hashOfBytes = (bytes: Uint8Array): string => bytesToHex(sha256(bytes)).slice(0, 32);

export function baseOf(records: StoredRecord[]): Base {
  const bytes = encoding.encode((out) => encoding.writeAny(out, records as Parameters<typeof encoding.writeAny>[1]));
  return { hash: hashOfBytes(bytes), bytes, records };
}

/**
 * The hosts' decisions, as the document has them. Any writer can delete from a document, so they are held here too,
 * and `repair` puts back what is missing.
 */
export class PolicyStore {
  policy: Policy;
  readonly scope: string;
  readonly #decisions = new Map<string, Decision>();
  /** By text, so that no signature is checked twice. */
  readonly #checked: Map<string, Decision | undefined>;
  readonly #bases = new Map<string, Base>();
  readonly #stored: Record<"decisions" | "bases" | "owners", Y.Map<unknown>>;

  constructor(
    private readonly doc: Y.Doc,
    readonly founding: Founding,
    private readonly curve: Curve = CURVE,
    /** Another copy of the room, whose checks of signatures need not be repeated. */
    copy?: PolicyStore,
  ) {
    this.scope = `${founding.hostKey} ${founding.room}`;
    this.#checked = new Map(copy?.scope === this.scope ? copy.#checked : []);
    this.#stored = { decisions: doc.getMap("decisions"), bases: doc.getMap("bases"), owners: doc.getMap("owners") };
    this.policy = new Policy(founding.hostKey, []);
    this.read();
  }

  /** The latest that can be used. It is "" until a host has gone back. */
  get generation(): string {
    return this.#generation?.id ?? "";
  }

  /** Everyone whom the document knows to have been in the room. */
  get visitors(): string[] {
    return [...this.#stored.owners.values()].filter((key) => v.is(hash, key)).reverse();
  }

  ownerOf(log: string): string {
    const claimed = this.#stored.owners.get(log);
    return this.policy.owners.get(log) ?? (typeof claimed === "string" && HASH.test(claimed) ? claimed : log);
  }

  read(): void {
    this.add([...this.#stored.decisions.values()].filter((text) => typeof text === "string"));
    const { generations, cuts } = this.policy;
    for (const { base } of [...generations, ...cuts]) {
      const bytes = !this.#bases.has(base) && this.#stored.bases.get(base);
      if (!(bytes instanceof Uint8Array) || hashOfBytes(bytes) !== base) continue;
      const records = tryDecode(bytes, (input) => v.parse(storedRecordsSchema, decoding.readAny(input)));
      if (records) this.#bases.set(base, { hash: base, bytes, records });
    }
    const inUse = this.#basesInUse;
    for (const base of this.#bases.values()) if (!inUse.includes(base)) this.#bases.delete(base.hash);
  }

  /** Returns how many of them were not signed by their authors. */
  add(texts: string[]): number {
    const offered = texts.map((text) => {
      if (!this.#checked.has(text)) this.#checked.set(text, readDecision(this.scope, text, this.curve));
      return this.#checked.get(text);
    });
    if (this.#checked.size > 2 * limits.decisions) this.#checked.clear();
    const fresh = offered.filter((each): each is Decision => each !== undefined && !this.#decisions.has(each.id));
    if (fresh.length > 0) {
      for (const decision of fresh.slice(0, limits.decisions)) this.#decisions.set(decision.id, decision);
      this.policy = new Policy(this.founding.hostKey, [...this.#decisions.values()]);
      // Or a host who had been removed could use up the room's decisions.
      this.#decisions.clear();
      for (const decision of this.policy.history.kept) this.#decisions.set(decision.id, decision);
    }
    return offered.filter((each) => !each).length;
  }

  writeDecision(text: string): void {
    this.#stored.decisions.set(idOfDecision(text), text);
  }

  /** After the decision that names it. It takes the place of those that are no longer needed. */
  writeBase(base: Base): void {
    const { bases } = this.#stored;
    this.#bases.set(base.hash, base);
    const inUse = this.#basesInUse.map((each) => each.hash);
    this.doc.transact(() => {
      for (const stored of [...bases.keys()]) if (!inUse.includes(stored)) bases.delete(stored);
      if (!bases.has(base.hash)) bases.set(base.hash, base.bytes);
    });
  }

  /** Says whose this peer's log is, and whose the room is. */
  register(log: string, key: string): void {
    const { hostKey, room } = foundingIn(this.doc) ?? {};
    this.doc.transact(() => {
      if (`${hostKey} ${room}` !== this.scope) this.doc.getMap("access").set("founding", this.founding);
      if (this.#stored.owners.get(log) !== key) this.#stored.owners.set(log, key);
    });
  }

  repair(): void {
    const { decisions, bases } = this.#stored;
    this.doc.transact(() => {
      for (const { id, text } of this.#decisions.values()) if (decisions.get(id) !== text) decisions.set(id, text);
      for (const { hash: name, bytes } of this.#basesInUse) {
        const stored = bases.get(name);
        if (stored !== bytes && !(stored instanceof Uint8Array && hashOfBytes(stored) === name)) bases.set(name, bytes);
      }
    });
  }

  /** For the log of a peer with that key, or with none, for one that only reads. */
  rulesFor(key?: string): RecordRules {
    const { policy, generation } = this;
    const earlier = ["", ...policy.generations.map(({ id }) => id)];
    earlier.length = earlier.indexOf(generation);
    const grant = policy.grantOf(key ?? "");
    const counts = ({ author, seq, term = "" }: RecordHeader): boolean => {
      const [itsGeneration, itsGrant = ""] = term.split(".");
      return itsGeneration === generation && policy.allows(this.ownerOf(author), itsGrant, author, seq);
    };
    return {
      term: grant ? `${generation}.${grant}` : generation,
      generation,
      mayWrite: key !== undefined && isWriter(policy.standingOf(key)),
      hasCuts: policy.cuts.length > 0 || generation !== "",
      counts,
      isObsolete: ({ term = "" }) => earlier.includes(term.split(".")[0] ?? ""),
      founded: this.#bases.get(this.#generation?.base ?? "")?.records ?? [],
      pinned: this.#pins.flatMap(({ records }) => records),
    };
  }

  get #generation(): Policy["generations"][number] | undefined {
    return this.policy.generations.findLast(({ base }) => this.#bases.has(base));
  }

  /**
   * Someone who has not heard of a cut may delete what a later, void record superseded. So each cut keeps a copy of
   * what was live. A later cut's copy has all that an earlier one's has.
   */
  get #pins(): Base[] {
    const { policy, generation } = this;
    const cuts = policy.cuts.filter((cut) => cut.generation === generation && this.#bases.has(cut.base));
    const latest = cuts.filter(({ id }) => !cuts.some((other) => policy.history.follows(other.id, id)));
    return latest.flatMap(({ base }) => this.#bases.get(base) ?? []);
  }

  get #basesInUse(): Base[] {
    return [this.#bases.get(this.#generation?.base ?? "") ?? [], this.#pins].flat();
  }
}
