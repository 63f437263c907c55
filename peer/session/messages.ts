import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { parseJson, toJson } from "../json.ts";
import { limits } from "../limits.ts";
import { type Json, type Message, OK, refuse, type Verdict } from "../types.ts";
import type { Channel, Channels, Link, Outgoing } from "../wire/channel.ts";
import { readList, readText, tryDecode, writeList } from "../wire/fields.ts";
import { OrderedChannel } from "../wire/ordered-channel.ts";

/** A message that could not be delivered in this time would only confuse. */
const KEEP_MS = 60_000;
/** A longer one might never find room in a datagram, so it goes reliably. */
const MOST_UNRELIABLE_BYTES = 700;
const MOST_UNRELIABLE_WAITING = 128;
const SEND_INTERVAL_MS = 4;

function readMessage(input: decoding.Decoder): Omit<Message, "from"> {
  const [type, data] = [readText(input, limits.keyLength), parseJson(decoding.readVarString(input))];
  if (data === undefined) throw new RangeError("the data is not JSON");
  return { type, data };
}

/** Each message is sent once. The oldest make way if they come faster than datagrams go. */
class UnreliableChannel implements Channel {
  readonly #waiting = new WeakMap<Link, Uint8Array[]>();

  constructor(private readonly onMessage: (from: Link, bytes: Uint8Array) => void) {}

  send(link: Link, bytes: Uint8Array): void {
    const waiting = this.#waiting.get(link) ?? [];
    if (waiting.push(bytes) > MOST_UNRELIABLE_WAITING) waiting.shift();
    this.#waiting.set(link, waiting);
  }

  intervalMs(link: Link): number {
    return this.#waiting.get(link)?.length ? SEND_INTERVAL_MS : Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    const waiting = this.#waiting.get(link);
    if (!waiting) return undefined;
    let room = mostBytes - 2;
    const fitting = waiting.filter(({ length }) => {
      room -= length + 2;
      return room >= 0;
    });
    waiting.splice(0, fitting.length);
    if (fitting.length === 0) return undefined;
    return { bytes: encoding.encode((out) => writeList(out, fitting, encoding.writeVarUint8Array)) };
  }

  read(link: Link, bytes: Uint8Array, isNewest: boolean): boolean {
    const messages = tryDecode(bytes, (input) => readList(input, bytes.length, decoding.readVarUint8Array));
    if (isNewest && link.name !== undefined) for (const message of messages ?? []) this.onMessage(link, message);
    return messages !== undefined;
  }
}

interface MessagesOptions {
  channels: Pick<Channels, "add">;
  localNow(): number;
  /** The links to those who are here now. */
  present(): Link[];
  onMessage(message: Message): void;
  dropped(cause: string): void;
}

/** What `room.send` sends. None of it is stored. */
export class Messages {
  readonly #reliable: OrderedChannel;
  readonly #unreliable: UnreliableChannel;

  constructor(private readonly options: MessagesOptions) {
    const onMessage = ({ id }: Link, bytes: Uint8Array): void => {
      const message = tryDecode(bytes, readMessage);
      if (message) options.onMessage({ from: id, ...message });
      else options.dropped("malformed message");
    };
    this.#reliable = new OrderedChannel({ now: options.localNow, onMessage, keepMs: KEEP_MS });
    this.#unreliable = new UnreliableChannel(onMessage);
    options.channels.add("messages", this.#reliable);
    options.channels.add("unreliable messages", this.#unreliable);
  }

  send(type: string, data: Json, { to, reliable = true }: { to?: string; reliable?: boolean }): Verdict {
    if (typeof type !== "string" || [...type].length > limits.keyLength)
      return refuse(`a message's type is a string of at most ${limits.keyLength} characters`);
    const json = toJson(data);
    if (!json.ok) return json;
    const links = this.options.present().filter(({ id }) => to === undefined || id === to);
    if (to !== undefined && links.length === 0) return refuse(`nobody else here has the id ${to}`);
    const bytes = encoding.encode((out) => {
      for (const text of [type, json.text]) encoding.writeVarString(out, text);
    });
    if (!reliable && bytes.length <= MOST_UNRELIABLE_BYTES) {
      for (const link of links) this.#unreliable.send(link, bytes);
      return OK;
    }
    const slow = links.find(({ id }) => !this.#reliable.hasRoom(id, bytes.length));
    if (slow) return refuse(`${limits.messageBacklogBytes} bytes of messages are already waiting for ${slow.name}`);
    for (const { id } of links) this.#reliable.send(id, bytes);
    return OK;
  }
}
