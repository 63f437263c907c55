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
  /** False if `capacity` others, on all servers together, have a place. */
  takePlace(topic: string, id: string, capacity: number): Promise<boolean>;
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

  /** False if the room is full. Without a bridge it answers at once, since a simulation cannot wait for a promise. */
  enter(topic: string, listener: Listener): boolean | Promise<boolean> {
    return this.bridge ? this.#enterShared(this.bridge, topic, listener) : this.#add(topic, listener);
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

  async #enterShared(bridge: Bridge, topic: string, listener: Listener): Promise<boolean> {
    if (!(await bridge.takePlace(topic, listener.id, this.capacity)) || !this.#add(topic, listener)) {
      bridge.leavePlace(topic, listener.id);
      return false;
    }
    const isFirst = this.#listeners.get(topic)?.size === 1;
    if (isFirst) await bridge.listen(channelOf(topic), (text) => this.#deliver(topic, text));
    return true;
  }

  #add(topic: string, listener: Listener): boolean {
    const listeners = this.#listeners.get(topic) ?? new Set();
    if (listeners.size >= this.capacity) return false;
    this.#listeners.set(topic, listeners.add(listener));
    return true;
  }

  #deliver(topic: string, text: string): void {
    const to = ADDRESSED.exec(text)?.[1];
    for (const listener of this.#listeners.get(topic) ?? [])
      if (!to || !listener.peer || listener.peer === to) listener.send(text);
  }
}
