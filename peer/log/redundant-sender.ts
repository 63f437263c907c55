import * as Y from "yjs";
import { limits } from "../limits.ts";
import { peerIdOf } from "../peer-id.ts";
import { isSafeAlone, isValidYjsUpdate } from "../yjs-update.ts";

/** By now the reliable channel has delivered it, or the link is down. */
const REPEAT_FOR_MS = 1_500;
/** Leaves room in a datagram for a frame, with fingers, and a report. */
const BUDGET_BYTES = limits.datagramBytes - 250;

interface Recent {
  index: number;
  update: Uint8Array;
  atMs: number;
  /** The peer that wrote it, if only one did. */
  author: string | undefined;
}

/**
 * O4: keeps the document's latest small updates, for datagrams to repeat until they are acknowledged. They travel
 * as Yjs updates so that whoever gets one can pass it on, even if its author dies straight after.
 */
export class RedundantSender {
  #latestOwn = { index: 0, atMs: 0 };
  #recent: Recent[] = [];
  #count = 0;

  constructor(
    private readonly doc: Y.Doc,
    private readonly self: string,
  ) {}

  note(update: Uint8Array, isOwn: boolean, nowMs: number): void {
    this.#recent = this.#recent.filter((each) => nowMs - each.atMs < REPEAT_FOR_MS);
    if (update.length > BUDGET_BYTES) return;
    const authors = [...Y.parseUpdateMeta(update).from.keys()].map(peerIdOf);
    if (authors.length === 0) return;
    this.#recent.push({
      index: ++this.#count,
      update,
      atMs: nowMs,
      author: authors.length === 1 ? authors[0] : undefined,
    });
    if (isOwn) this.#latestOwn = { index: this.#count, atMs: nowMs };
  }

  /** Of the update that was last noted. */
  isRepeating(update: Uint8Array): boolean {
    return this.#recent.at(-1)?.update === update;
  }

  /** Goes up with each update of this peer's own. */
  get latestOwnIndex(): number {
    return this.#latestOwn.index;
  }

  owes(acknowledged: number, nowMs: number): boolean {
    return acknowledged < this.#latestOwn.index && nowMs - this.#latestOwn.atMs < REPEAT_FOR_MS;
  }

  /** This peer's unacknowledged updates, with as many as fit of the others' that came before them. */
  owedTo(peer: string, acknowledged: number, nowMs: number): { updates: Uint8Array[]; through: number } {
    if (!this.owes(acknowledged, nowMs)) return { updates: [], through: acknowledged };
    const owed = this.#recent.filter(
      ({ index, author, atMs }) =>
        index > acknowledged && index <= this.#latestOwn.index && author !== peer && nowMs - atMs < REPEAT_FOR_MS,
    );
    const chosen = new Set<Recent>();
    let room = BUDGET_BYTES;
    let through = acknowledged;
    const choose = (each: Recent): boolean => {
      room -= each.update.length + 2;
      if (room >= 0) chosen.add(each);
      return room >= 0;
    };
    for (const own of owed.filter((each) => each.author === this.self)) if (choose(own)) through = own.index;
    for (const other of [...owed].reverse()) {
      if (other.author !== this.self && other.index < through) choose(other);
    }
    return { updates: owed.filter((each) => chosen.has(each)).map((each) => each.update), through };
  }

  /** Applies an update only if it follows on without a gap. Returns false if it is malformed. */
  apply(update: Uint8Array): boolean {
    const known = (client: number): number => Y.getState(this.doc.store, client);
    try {
      const { from, to } = Y.parseUpdateMeta(update);
      const follows = [...from].every(([client, clock]) => clock <= known(client));
      if (!follows || [...to].every(([client, clock]) => clock <= known(client))) return true;
    } catch {
      return false;
    }
    if (!isValidYjsUpdate(update)) return false;
    if (isSafeAlone(this.doc, update)) Y.applyUpdate(this.doc, update, this);
    return true;
  }
}
