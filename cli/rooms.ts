/** One signalling socket. */
export interface Listener {
  /** Unique among all servers. */
  id: string;
  send(text: string): void;
}

/** The way to the other servers that share these rooms. No call fails: while it is down, each server works alone. */
export interface Bridge {
  readonly isConnected: boolean;
  /** Passes on what other servers publish to the topic. */
  listen(topic: string, onFrame: (text: string) => void): Promise<void>;
  stopListening(topic: string): void;
  publish(topic: string, text: string): void;
  /** False if `capacity` others, on all servers together, have a place. */
  takePlace(topic: string, id: string, capacity: number): Promise<boolean>;
  leavePlace(topic: string, id: string): void;
  close(): Promise<void>;
}

/** Who listens to each topic. It keeps no frames. */
export class Rooms {
  readonly #listeners = new Map<string, Set<Listener>>();

  constructor(
    private readonly capacity: number,
    private readonly bridge?: Bridge,
  ) {}

  /** False if the room is full. */
  async enter(topic: string, listener: Listener): Promise<boolean> {
    const hasPlace = (await this.bridge?.takePlace(topic, listener.id, this.capacity)) ?? true;
    const listeners = this.#listeners.get(topic) ?? new Set();
    if (!hasPlace || listeners.size >= this.capacity) {
      this.bridge?.leavePlace(topic, listener.id);
      return false;
    }
    this.#listeners.set(topic, listeners.add(listener));
    if (listeners.size === 1) await this.bridge?.listen(topic, (text) => this.#deliver(topic, text));
    return true;
  }

  leave(topic: string, listener: Listener): void {
    const listeners = this.#listeners.get(topic);
    if (!listeners?.delete(listener)) return;
    this.bridge?.leavePlace(topic, listener.id);
    if (listeners.size > 0) return;
    this.#listeners.delete(topic);
    this.bridge?.stopListening(topic);
  }

  publish(topic: string, data: unknown): void {
    const text = JSON.stringify({ type: "publish", topic, data, clients: this.#listeners.get(topic)?.size ?? 0 });
    this.#deliver(topic, text);
    this.bridge?.publish(topic, text);
  }

  #deliver(topic: string, text: string): void {
    for (const listener of this.#listeners.get(topic) ?? []) listener.send(text);
  }
}
