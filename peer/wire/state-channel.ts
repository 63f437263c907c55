import type * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Channel, Link, Outgoing } from "./channel.ts";
import { tryDecode } from "./fields.ts";

export interface StateChannelOptions<Value> {
  /** What everyone is taken to have until they say otherwise. It is never sent. */
  initial: Value;
  write(out: encoding.Encoder, value: Value): void;
  /** Throws if it is malformed. */
  read(input: decoding.Decoder): Value;
  /** Between repeats. */
  intervalMs: number;
  /** Those who are far away are told less promptly, and those who are distant (R5) not at all. */
  isLocal?: boolean;
}

/** One small value for each participant. The latest is repeated until it is acknowledged. */
export class StateChannel<Value> implements Channel {
  own: Value;
  #bytes: Uint8Array | undefined;
  readonly #acknowledged = new WeakMap<Link, Uint8Array>();
  readonly #received = new WeakMap<Link, Value>();

  constructor(private readonly options: StateChannelOptions<Value>) {
    this.own = options.initial;
  }

  set(value: Value): void {
    this.own = value;
    this.#bytes = encoding.encode((out) => this.options.write(out, value));
  }

  of(link: Link): Value {
    return (this.#isOutOfRange(link) ? undefined : this.#received.get(link)) ?? this.options.initial;
  }

  intervalMs(link: Link): number {
    if (!this.#owedTo(link)) return Number.POSITIVE_INFINITY;
    return this.options.intervalMs * (this.options.isLocal ? link.patience ** 2 : 1);
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    const bytes = this.#owedTo(link);
    if (!bytes || bytes.length > mostBytes) return undefined;
    const wantsAck = !this.options.isLocal || link.patience === 1;
    return { bytes, wantsAck, onAck: () => this.#acknowledged.set(link, bytes) };
  }

  read(link: Link, bytes: Uint8Array, isNewest: boolean): boolean {
    const decoded = tryDecode(bytes, (input) => ({ value: this.options.read(input) }));
    if (decoded && isNewest) this.#received.set(link, decoded.value);
    return decoded !== undefined;
  }

  #owedTo(link: Link): Uint8Array | undefined {
    return this.#bytes && !this.#isOutOfRange(link) && this.#acknowledged.get(link) !== this.#bytes
      ? this.#bytes
      : undefined;
  }

  #isOutOfRange({ isDistant }: Link): boolean {
    return isDistant && Boolean(this.options.isLocal);
  }
}
