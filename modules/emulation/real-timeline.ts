import { type Schedule, Timeline } from "./timeline.ts";

/** A timeline that keeps up with real time. Nothing runs inside the call that schedules it. */
export class RealTimeline implements Schedule {
  readonly #timeline = new Timeline();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wakesAtMs = Number.POSITIVE_INFINITY;

  get now(): number {
    return performance.now();
  }

  at(atMs: number, run: () => void): void {
    this.#timeline.at(atMs, run);
    this.#wakeForNext();
  }

  /** Runs what is due. A hidden tab's timers are slow, so whoever has a better one can call this too. */
  catchUp(): void {
    this.#timeline.advance(Math.max(0, this.now - this.#timeline.now));
  }

  #wakeForNext(): void {
    const { nextMs } = this.#timeline;
    if (nextMs >= this.#wakesAtMs) return;
    clearTimeout(this.#timer);
    this.#wakesAtMs = nextMs;
    this.#timer = setTimeout(() => {
      this.#wakesAtMs = Number.POSITIVE_INFINITY;
      this.catchUp();
      this.#wakeForNext();
    }, nextMs - this.now);
  }
}
