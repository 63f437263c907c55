import { utf8ToBytes } from "@noble/hashes/utils.js";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as v from "valibot";
import { parseJson, toJson } from "../json.ts";
import { limits } from "../limits.ts";
import { compareEpochs, type Epoch, epochAfter, epochSchema } from "../log/epoch.ts";
import { mayStoreFor } from "../ownership/leases.ts";
import { frozenCopy } from "../read-only.ts";
import type { PeerTable } from "../session/peer-table.ts";
import { type Json, OK, refuse, type Verdict } from "../types.ts";
import type { Channel, Link, Outgoing } from "../wire/channel.ts";
import { readList, tryDecode, writeList } from "../wire/fields.ts";
import { type GraphFields, keySchema, PRIORITY } from "./records.ts";
import type { Node } from "./tree.ts";

/** A property that is set again within this time is streamed, and one that is left alone for as long is stored. */
const SETTLE_MS = 150;
const STREAM_INTERVAL_MS = 30;
/** A longer value might never find room in a datagram, so it is stored each time. */
const MOST_STREAMED_BYTES = 700;

const streamedSchema = v.strictTuple([v.string(), keySchema, epochSchema, v.string()]);

/** A value that has not been stored yet. `epoch` is the one that its record will have. */
interface Unstored {
  node: Node;
  key: string;
  author: string;
  epoch: Epoch;
  json: string;
}

interface Property {
  /** What is shown. */
  json?: string;
  value?: Json;
  setMs?: number;
  own?: Unstored & { bytes: Uint8Array; version: number };
  streamed?: Unstored;
}

interface PropertiesOptions {
  peers: PeerTable;
  nodeOf(id: string): Node | undefined;
  localNow(): number;
  write(fields: GraphFields): void;
  onChange(node: Node, key: string): void;
}

/** G2: each property's value, from its record or from a stream of newer ones. */
export class Properties implements Channel {
  readonly #all = new WeakMap<Node, Map<string, Property>>();
  readonly #sending = new Set<Property>();
  readonly #receiving = new Set<Property>();
  /** The version up to which each link has been sent this peer's streamed values. */
  readonly #sent = new WeakMap<Link, number>();
  #version = 0;

  constructor(private readonly options: PropertiesOptions) {}

  get(node: Node, key: string): Json | undefined {
    return this.#all.get(node)?.get(key)?.value;
  }

  keys(node: Node): string[] {
    return [...(this.#all.get(node) ?? [])].flatMap(([key, { json }]) => (json === undefined ? [] : [key])).sort();
  }

  /** Without what others are streaming, so that two peers agree only once it is stored. */
  shared(node: Node): [key: string, json: string][] {
    return this.keys(node).flatMap((key): [string, string][] => {
      const json = this.#propertyOf(node, key).own?.json ?? storedJson(node, key);
      return json === undefined ? [] : [[key, json]];
    });
  }

  set(node: Node, key: string, value: Json): Verdict {
    if (!v.is(keySchema, key)) return refuse(`a key is a string of at most ${limits.keyLength} whole characters`);
    const text = toJson(value);
    if (!text.ok) return text;
    if (this.get(node, key) === undefined && this.keys(node).length >= limits.properties)
      return refuse(`the entity is at its limit of ${limits.properties} properties`);
    const property = this.#propertyOf(node, key);
    const json = text.text;
    if (json === property.json) return OK;
    const { own, streamed, setMs = Number.NEGATIVE_INFINITY } = property;
    const isStreaming = own && newestOf(property) === own;
    const epoch = isStreaming ? own.epoch : epochAfter(node.state.sets.get(key)?.epoch, streamed?.epoch);
    const unstored = { node, key, author: this.options.peers.self, epoch, json };
    property.setMs = this.options.localNow();
    const bytes = property.setMs - setMs < SETTLE_MS && utf8ToBytes(JSON.stringify([node.id, key, epoch, json]));
    if (bytes && bytes.length <= MOST_STREAMED_BYTES) {
      property.own = { ...unstored, bytes, version: ++this.#version };
      this.#sending.delete(property);
      this.#sending.add(property);
      this.refresh(node, key);
    } else {
      property.own = undefined;
      this.#store(unstored, PRIORITY.asked);
    }
    return OK;
  }

  /** Its records have changed. With no keys, any of them may have. */
  refresh(node: Node, ...keys: string[]): void {
    const { creation, sets } = node.state;
    const initial = creation?.props.map(([key]) => key) ?? [];
    for (const key of keys.length > 0 ? keys : new Set([...this.keys(node), ...initial, ...sets.keys()])) {
      const property = this.#propertyOf(node, key);
      if (isSuperseded(property.own)) property.own = undefined;
      if (property.streamed && compareEpochs(sets.get(key)?.epoch ?? 0, property.streamed.epoch) >= 0)
        property.streamed = undefined;
      const json = newestOf(property)?.json ?? storedJson(node, key);
      if (json === property.json) continue;
      property.json = json;
      property.value = json === undefined ? undefined : frozenCopy(parseJson(json));
      this.options.onChange(node, key);
    }
  }

  /** A host has gone back, to before these values. */
  forgetUnstored(): void {
    for (const property of [...this.#sending, ...this.#receiving]) {
      const unstored = property.own ?? property.streamed;
      if (!unstored?.node.isTransient) property.own = property.streamed = undefined;
    }
  }

  /** Stores what has settled, or with `all`, everything. And what was last heard of those who have gone. */
  settle({ all = false } = {}): void {
    const { peers, localNow } = this.options;
    for (const property of this.#sending) {
      if (property.own && !all && localNow() - (property.setMs ?? 0) < SETTLE_MS) continue;
      this.#sending.delete(property);
      if (!property.own) continue;
      const { node, key } = property.own;
      this.#store(property.own, PRIORITY.asked);
      // Someone who has just been made a viewer has stored nothing.
      property.own = undefined;
      this.refresh(node, key);
    }
    for (const property of this.#receiving) {
      const author = property.streamed?.author;
      // A record of theirs would not count, so the stream is all that will ever come.
      const isCutOff = author && peers.known.get(author)?.mayWrite === false && !property.streamed?.node.isTransient;
      if (author && !isCutOff && !mayStoreFor(peers, author, peers.silenceOf(author))) continue;
      this.#receiving.delete(property);
      if (!property.streamed) continue;
      const { node, key } = property.streamed;
      if (!isCutOff) this.#store(property.streamed, PRIORITY.inferred);
      property.streamed = undefined;
      this.refresh(node, key);
    }
  }

  intervalMs(link: Link): number {
    return this.#sending.size > 0 && this.#owedTo(link).length > 0 ? STREAM_INTERVAL_MS : Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    if (this.#sending.size === 0) return undefined;
    let room = mostBytes - 2;
    const fitting = this.#owedTo(link).filter(({ bytes }) => {
      room -= bytes.length + 2;
      return room >= 0;
    });
    const last = fitting.at(-1);
    if (!last) return undefined;
    this.#sent.set(link, last.version);
    const items = fitting.map(({ bytes }) => bytes);
    return { bytes: encoding.encode((out) => writeList(out, items, encoding.writeVarUint8Array)) };
  }

  read({ id: author, mayWrite }: Link, bytes: Uint8Array, isNewest: boolean): boolean {
    const readItem = (input: decoding.Decoder) => v.parse(streamedSchema, JSON.parse(decoding.readVarString(input)));
    const items = tryDecode(bytes, (input) => readList(input, bytes.length, readItem));
    if (!items?.every(([, , , json]) => parseJson(json) !== undefined)) return false;
    for (const [entity, key, epoch, json] of isNewest ? items : []) {
      const node = this.options.nodeOf(entity);
      if (!node?.isVisible || !(mayWrite || node.isTransientOf(author))) continue;
      const property = this.#propertyOf(node, key);
      const { streamed } = property;
      if (streamed && (compareEpochs(epoch, streamed.epoch) || (author <= streamed.author ? 1 : -1)) < 0) continue;
      property.streamed = { node, key, author, epoch, json };
      this.#receiving.add(property);
      this.refresh(node, key);
    }
    return true;
  }

  /** Oldest first. */
  #owedTo(link: Link): NonNullable<Property["own"]>[] {
    const sent = this.#sent.get(link) ?? 0;
    return [...this.#sending].flatMap(({ own }) => (own && own.version > sent ? own : []));
  }

  #store({ node, key, epoch, json }: Unstored, priority: 0 | 2): void {
    if (node.state.exists) this.options.write({ type: "set", entity: node.id, key, epoch, priority, json });
  }

  #propertyOf(node: Node, key: string): Property {
    const properties = this.#all.get(node) ?? new Map<string, Property>();
    const property = properties.get(key) ?? {};
    this.#all.set(node, properties.set(key, property));
    return property;
  }
}

/** G1: an initial value counts only until the property is set. */
const storedJson = ({ state }: Node, key: string): string | undefined =>
  state.sets.get(key)?.json ?? state.creation?.props.findLast(([each]) => each === key)?.[1];

const newestOf = ({ own, streamed }: Property): Unstored | undefined =>
  own && (!streamed || compareEpochs(own.epoch, streamed.epoch) >= 0) ? own : streamed;

/** What others stored for this peer while it was cut off is older than what it has. */
function isSuperseded(own: Unstored | undefined): boolean {
  const stored = own?.node.state.sets.get(own.key);
  if (!own || !stored) return false;
  return (compareEpochs(stored.epoch, own.epoch) || (stored.priority === PRIORITY.asked ? 1 : -1)) > 0;
}
