import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as Y from "yjs";
import { peerIdOf } from "../peer-id.ts";
import type { Channel, Link, Outgoing } from "../wire/channel.ts";
import { readInteger, readList, tryDecode, writeList } from "../wire/fields.ts";

/** A client's number, and its clock at the longest that a room allows. */
const ENTRY_BYTES = 9;
/** Besides a round trip: for an author's own copy to come, even if it must be sent again. */
const GRACE_MS = 300;
const STREAM_GRACE_MS = 1_000;

type Clocks = [client: number, clock: number][];

interface AntiEntropyOptions {
  doc: Y.Doc;
  now(): number;
  isPresent(peer: string): boolean;
  /** Whether there is a reliable channel to that peer. */
  isLinked(peer: string): boolean;
  pull(from: string): void;
}

/**
 * Carries records round a link that has failed, without sending any twice. Datagrams that go anyway say whose records
 * their sender has had lately, and a peer that goes on lacking some asks for them.
 */
export class AntiEntropy implements Channel {
  /** The sum of the document's clocks. A peer with a higher one has something that this one lacks. */
  size = 0;
  /** By client, oldest first: the number of the change in which its clock last went up. */
  readonly #changes = new Map<number, number>();
  #count = 0;
  readonly #acknowledged = new WeakMap<Link, number>();
  /** By peer and client: the first clock that it told of which is still ahead of ours, and the latest. */
  readonly #ahead = new Map<string, Map<number, { first: number; latest: number; dueMs: number }>>();
  /** R5: a distant peer whose document was larger than ours. */
  #larger: { peer: string; size: number; dueMs: number } | undefined;

  constructor(private readonly options: AntiEntropyOptions) {
    const { doc } = options;
    for (const client of doc.store.clients.keys()) {
      this.#changes.set(client, ++this.#count);
      this.size += this.#clockOf(client);
    }
    doc.on("afterTransaction", ({ beforeState, afterState }) => {
      for (const [client, clock] of afterState) {
        if (clock === beforeState.get(client)) continue;
        this.size += clock - (beforeState.get(client) ?? 0);
        this.#changes.delete(client);
        this.#changes.set(client, ++this.#count);
      }
    });
  }

  /** From a slow stream, which is quicker than going from link to link across a large room. */
  hearSize(peer: string, size: number): void {
    if (this.#larger || size <= this.size) return;
    this.#larger = { peer, size, dueMs: this.options.now() + (this.#count === 0 ? 0 : STREAM_GRACE_MS) };
  }

  intervalMs(): number {
    return Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    let through = this.#acknowledged.get(link) ?? 0;
    if (through === this.#count || link.isDistant || !this.options.isLinked(link.id)) return undefined;
    const clocks: Clocks = [];
    const theirs = Number.parseInt(link.id, 16);
    for (const [client, change] of this.#changes) {
      if (change <= through) continue;
      if ((clocks.length + 2) * ENTRY_BYTES > mostBytes) break;
      if (client !== theirs) clocks.push([client, this.#clockOf(client)]);
      through = change;
    }
    const onAck = (): void => void this.#acknowledged.set(link, through);
    if (clocks.length > 0) return { bytes: encoding.encode((out) => writeList(out, clocks, writeClock)), onAck };
    onAck();
    return undefined;
  }

  read(link: Link, bytes: Uint8Array): boolean {
    const { now, isPresent } = this.options;
    const clocks = tryDecode(bytes, (input) => readList(input, bytes.length, readClock));
    for (const [client, clock] of clocks ?? []) {
      if (clock <= this.#clockOf(client)) continue;
      const told = this.#ahead.get(link.id) ?? new Map();
      const dueMs = now() + (isPresent(peerIdOf(client)) ? GRACE_MS + link.roundTripMs : 0);
      told.set(client, { first: clock, dueMs, ...told.get(client), latest: clock });
      this.#ahead.set(link.id, told);
    }
    return clocks !== undefined;
  }

  frame(): void {
    const { now, pull } = this.options;
    if (this.#larger && now() >= this.#larger.dueMs) {
      if (this.size < this.#larger.size) pull(this.#larger.peer);
      this.#larger = undefined;
    }
    if (this.#ahead.size === 0) return;
    for (const [peer, told] of this.#ahead) {
      let isDue = false;
      for (const [client, each] of told) {
        const clock = this.#clockOf(client);
        if (clock >= each.latest) told.delete(client);
        else if (clock >= each.first) Object.assign(each, { first: each.latest, dueMs: now() + GRACE_MS });
        else isDue ||= now() >= each.dueMs;
      }
      if (isDue) pull(peer);
      if (isDue || told.size === 0) this.#ahead.delete(peer);
    }
  }

  #clockOf(client: number): number {
    return Y.getState(this.options.doc.store, client);
  }
}

function writeClock(out: encoding.Encoder, [client, clock]: Clocks[number]): void {
  encoding.writeUint32(out, client);
  encoding.writeVarUint(out, clock);
}

const readClock = (input: decoding.Decoder): Clocks[number] => [decoding.readUint32(input), readInteger(input)];
