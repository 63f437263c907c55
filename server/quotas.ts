export type QuotaLimits = Record<"socketsPerAddress" | "roomsPerAddress", number>;

/** What one socket uses of its address's share. */
export interface Quota {
  /** False if that would be one room too many. */
  enter(topic: string): boolean;
  leave(topic: string): void;
  close(): void;
}

/** How many sockets each network address has on this server, and in how many rooms. */
export class Quotas {
  readonly #used = new Map<string, { sockets: number; rooms: Map<string, number> }>();

  constructor(private readonly limits: QuotaLimits) {}

  /** Undefined if that would be one socket too many. */
  open(address: string): Quota | undefined {
    const used = this.#used.get(address) ?? { sockets: 0, rooms: new Map<string, number>() };
    if (used.sockets >= this.limits.socketsPerAddress) return undefined;
    used.sockets++;
    this.#used.set(address, used);
    const { rooms } = used;
    return {
      enter: (topic) => {
        if (!rooms.has(topic) && rooms.size >= this.limits.roomsPerAddress) return false;
        rooms.set(topic, (rooms.get(topic) ?? 0) + 1);
        return true;
      },
      leave: (topic) => {
        const left = (rooms.get(topic) ?? 1) - 1;
        if (left > 0) rooms.set(topic, left);
        else rooms.delete(topic);
      },
      close: () => {
        if (--used.sockets === 0) this.#used.delete(address);
      },
    };
  }
}
