import type { Schedule } from "./timeline.ts";

export interface Budget {
  /** How many messages the receiver can take in, from all its links together. */
  messagesPerSecond: number;
  /** How many datagrams may wait. Reliable messages wait however many there are. */
  queue: number;
}

/** A receiver that deals with one message at a time, in order of arrival. */
export class Inbox {
  private freeAtMs = 0;
  private datagramsWaiting = 0;

  constructor(
    private readonly schedule: Schedule,
    private readonly budget: Budget,
  ) {}

  datagram(deliver: () => void): void {
    if (this.datagramsWaiting >= this.budget.queue) return;
    this.datagramsWaiting++;
    this.reliable(() => {
      this.datagramsWaiting--;
      deliver();
    });
  }

  reliable(deliver: () => void): void {
    this.freeAtMs = Math.max(this.freeAtMs, this.schedule.now) + 1000 / this.budget.messagesPerSecond;
    this.schedule.at(this.freeAtMs, deliver);
  }
}
