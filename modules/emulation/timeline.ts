import TinyQueue from "tinyqueue";

interface Happening {
  atMs: number;
  order: number;
  run(): void;
}

export type Schedule = Pick<Timeline, "now" | "at">;

/** Virtual time. Things due at the same instant happen in the order in which they were scheduled. */
export class Timeline {
  now = 0;
  private scheduled = 0;
  private readonly queue = new TinyQueue<Happening>([], (a, b) => a.atMs - b.atMs || a.order - b.order);

  get nextMs(): number {
    return this.queue.peek()?.atMs ?? Number.POSITIVE_INFINITY;
  }

  at(atMs: number, run: () => void): void {
    this.queue.push({ atMs, order: this.scheduled++, run });
  }

  advance(ms: number): void {
    if (!(ms >= 0 && Number.isFinite(ms))) throw new RangeError(`advance takes milliseconds from 0 up, not ${ms}`);
    const endMs = this.now + ms;
    for (let next = this.queue.peek(); next && next.atMs <= endMs; next = this.queue.peek()) {
      this.queue.pop();
      this.now = next.atMs;
      next.run();
    }
    this.now = endMs;
  }
}
