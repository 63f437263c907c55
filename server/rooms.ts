export type Entry = "in" | "room is full" | "site key needed";

/** One signalling socket. */
export interface Listener {
  /** Unique among all servers. */
  id: string;
  /** Once it has said which peer it is. */
  readonly peer?: string;
  send(text: string): void;
}

/** The way to the other servers that share these rooms. No call fails: while it is down, each server works alone. */
export interface Bridge {
  readonly isConnected: boolean;
  /** Passes on what other servers publish to the channel. */
  listen(channel: string, onMessage: (text: string) => void): Promise<void>;
  stopListening(channel: string): void;
  publish(channel: string, text: string): void;
  /** Takes one if at least `least` others, and fewer than `capacity`, have a place on all servers together. Undefined while it is down. */
  takePlace(topic: string, id: string, least: number, capacity: number): Promise<Entry | undefined>;
  leavePlace(topic: string, id: string): void;
  close(): Promise<void>;
}

/** How a frame begins that is for one peer, so that it need not be parsed again on each server. */
const ADDRESSED = /^\{"to":"(\w+)"/;

const channelOf = (topic: string): string => `frames:${topic}`;

/** Who listens to each topic. It keeps no frames. */
export class Rooms {
  readonly #listeners = new Map<string, Set<Listener>>();

  constructor(
    private readonly capacity: number,
    readonly bridge?: Bridge,
  ) {}

  /** Without a bridge it answers at once, since a simulation cannot wait for a promise. */
  enter(topic: string, listener: Listener, mayStart: boolean): Entry | Promise<Entry> {
    return this.bridge
      ? this.#enterShared(this.bridge, topic, listener, mayStart)
      : this.#add(topic, listener, mayStart);
  }

  leave(topic: string, listener: Listener): void {
    const listeners = this.#listeners.get(topic);
    if (!listeners?.delete(listener)) return;
    this.bridge?.leavePlace(topic, listener.id);
    if (listeners.size > 0) return;
    this.#listeners.delete(topic);
    this.bridge?.stopListening(channelOf(topic));
  }

  publish(topic: string, data: unknown, to?: string): void {
    this.broadcast(topic, { to, type: "publish", topic, data, clients: this.#listeners.get(topic)?.size ?? 0 });
  }

  broadcast(topic: string, frame: object): void {
    const text = JSON.stringify(frame);
    this.#deliver(topic, text);
    this.bridge?.publish(channelOf(topic), text);
  }

  async #enterShared(bridge: Bridge, topic: string, listener: Listener, mayStart: boolean): Promise<Entry> {
    const least = mayStart || this.#listeners.has(topic) ? 0 : 1;
    const shared = await bridge.takePlace(topic, listener.id, least, this.capacity);
    const entry = shared && shared !== "in" ? shared : this.#add(topic, listener, mayStart || shared === "in");
    if (entry !== "in") bridge.leavePlace(topic, listener.id);
    else if (this.#listeners.get(topic)?.size === 1)
      await bridge.listen(channelOf(topic), (text) => this.#deliver(topic, text));
    return entry;
  }

  #add(topic: string, listener: Listener, mayStart: boolean): Entry {
    const listeners = this.#listeners.get(topic) ?? new Set();
    if (listeners.size >= this.capacity) return "room is full";
    if (listeners.size === 0 && !mayStart) return "site key needed";
    this.#listeners.set(topic, listeners.add(listener));
    return "in";
  }

  #deliver(topic: string, text: string): void {
    const to = ADDRESSED.exec(text)?.[1];
    for (const listener of this.#listeners.get(topic) ?? [])
      if (!to || !listener.peer || listener.peer === to) listener.send(text);
  }
}
