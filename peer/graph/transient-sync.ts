import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as v from "valibot";
import { integerSchema } from "../log/record.ts";
import { PEER_ID } from "../peer-id.ts";
import type { PeerTable } from "../session/peer-table.ts";
import type { Link } from "../wire/channel.ts";
import { tryDecode } from "../wire/fields.ts";
import { OrderedChannel } from "../wire/ordered-channel.ts";
import { creatorOf, type GraphFields, type GraphRecord, graphSchema, isTransientId } from "./records.ts";
import type { Tree } from "./tree.ts";

type AnyEncodable = Parameters<typeof encoding.writeAny>[1];

const headerSchema = v.object({ author: v.pipe(v.string(), v.regex(PEER_ID)), seq: integerSchema, at: integerSchema });
/** A snapshot has all of its sender's transient entities, so any others have been despawned. */
const messageSchema = v.object({ isSnapshot: v.boolean(), records: v.array(v.unknown()) });

interface TransientSyncOptions {
  tree: Tree;
  peers: Pick<PeerTable, "self" | "known">;
  localNow(): number;
  stamp(): number;
  dropped(cause: string): void;
}

/**
 * G1: records about transient entities stay out of the document, so they are never saved and never pile up. They go
 * to the entity's creator, who passes them on. So all who hear the creator agree, and only they show the entity.
 */
export class TransientSync extends OrderedChannel {
  readonly #packed = new WeakMap<GraphRecord, AnyEncodable>();
  /** Those whose entities this peer has, itself included once it has spawned one. */
  readonly #creators = new Set<string>();
  #seq = 0;

  constructor(private readonly parts: TransientSyncOptions) {
    super({ now: parts.localNow, onMessage: ({ id }, bytes) => this.#receive(id, bytes) });
  }

  writeRecord(fields: GraphFields): GraphRecord {
    const { self } = this.parts.peers;
    const record = this.#parse({ ...fields, author: self, seq: ++this.#seq, at: Math.ceil(this.parts.stamp()) });
    if (!record) throw new TypeError(`This peer made a malformed record: ${JSON.stringify(fields)}`);
    const creator = creatorOf(record.entity) ?? self;
    if (creator === self) this.#applyAndShare([record]);
    else {
      this.parts.tree.apply([record]);
      this.#post(creator, [record]);
    }
    return record;
  }

  /** Either end may have forgotten the other, so all that they need of this peer is sent again. */
  override open(link: Link): void {
    super.open(link);
    this.#resync(link.id);
  }

  /** Drops the entities of those who have left for good. Anyone else who comes back sends a snapshot. */
  sweep(): void {
    const { peers, tree } = this.parts;
    for (const creator of this.#creators) {
      if (creator === peers.self || peers.known.get(creator)?.hasLeft === false) continue;
      this.#creators.delete(creator);
      tree.remove(tree.transientsOf(creator));
    }
  }

  #applyAndShare(records: GraphRecord[]): void {
    const { peers, tree } = this.parts;
    this.#creators.add(peers.self);
    tree.apply(records);
    const live = records.filter((record) => tree.isLive(record));
    this.#removeDespawned(live);
    for (const { id, hasLeft } of peers.known.values()) if (!hasLeft) this.#post(id, live);
  }

  #receive(from: string, bytes: Uint8Array): void {
    const { peers, tree, dropped } = this.parts;
    const message = v.safeParse(messageSchema, tryDecode(bytes, decoding.readAny));
    const records = message.success ? message.output.records.flatMap((each) => this.#parse(each) ?? []) : [];
    if (!message.success || records.length < message.output.records.length) dropped("malformed record");
    if (!message.success) return;
    const ours = records.filter(({ entity, author }) => creatorOf(entity) === peers.self && author === from);
    if (ours.length > 0 && !peers.known.get(from)?.isViewer) this.#applyAndShare(ours);
    const theirs = records.filter(({ entity }) => creatorOf(entity) === from);
    if (message.output.isSnapshot) {
      const listed = new Set(theirs.map(({ entity }) => entity));
      tree.remove(tree.transientsOf(from).filter(({ id }) => !listed.has(id)));
    }
    if (theirs.length === 0) return;
    this.#creators.add(from);
    tree.apply(theirs);
    this.#removeDespawned(theirs);
  }

  #removeDespawned(records: GraphRecord[]): void {
    const { tree } = this.parts;
    tree.remove(records.flatMap(({ type, entity }) => (type === "despawn" && tree.nodes.get(entity)) || []));
  }

  #post(peer: string, records: GraphRecord[]): void {
    if (records.length > 0 && !this.send(peer, this.#encode(records, false))) this.#resync(peer);
  }

  #resync(peer: string): void {
    const { peers, tree, dropped } = this.parts;
    if (!this.#creators.has(peers.self) && !this.#creators.has(peer)) return;
    const recordsOf = (creator: string) => tree.transientsOf(creator).flatMap(({ state }) => state.records);
    const records = [...recordsOf(peers.self), ...recordsOf(peer).filter(({ author }) => author === peers.self)];
    this.clear(peer);
    if (!this.send(peer, this.#encode(records, true))) dropped("oversized transient entities");
  }

  #encode(records: GraphRecord[], isSnapshot: boolean): Uint8Array {
    const message = { isSnapshot, records: records.map((record) => this.#packed.get(record)) };
    return encoding.encode((out) => encoding.writeAny(out, message));
  }

  #parse(packed: unknown): GraphRecord | undefined {
    const [header, fields] = [v.safeParse(headerSchema, packed), v.safeParse(graphSchema, packed)];
    if (!header.success || !fields.success || !isTransientId(fields.output.entity)) return undefined;
    const record = { ...fields.output, ...header.output, id: `${header.output.author}~${header.output.seq}` };
    this.#packed.set(record, packed as AnyEncodable);
    return record;
  }
}
