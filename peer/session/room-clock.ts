import { clamp } from "../math.ts";

/** Further behind than this, the clock jumps. */
const JUMP_MS = 250;
/** A jump falls short by as long as its datagram was held up. For this long after one, quicker datagrams make that up. */
export const REFINE_MS = 1_500;
/** How much faster or slower it runs while it comes round to the timekeeper's. */
const SLEW = 0.5;
/** A timekeeper that is further behind than this has only just come or woken, and is about to jump. */
const FAR_BEHIND_MS = 5_000;

/**
 * S5: local time plus an offset, which never makes it step back. Only one peer's clock is followed closely. If each
 * chased whichever seemed furthest ahead, the errors of unequal delays would go round the room and add up for ever.
 * Pose samples are stamped in local time and converted for each link, so a jump here does not disturb them.
 */
export class RoomClock {
  #fromMs = 0;
  #targetMs = 0;
  #sinceMs = 0;
  #jumpedMs = Number.NEGATIVE_INFINITY;
  #latestStampMs = 0;

  constructor(private readonly localNow: () => number) {}

  /** The room clock less the local one. */
  get offsetMs(): number {
    const mostMs = SLEW * (this.localNow() - this.#sinceMs);
    return this.#fromMs + clamp(this.#targetMs - this.#fromMs, -mostMs, mostMs);
  }

  now(): number {
    return this.localNow() + this.offsetMs;
  }

  /** The time for a new record. It is never before that of a record which this peer has enacted. */
  stamp(): number {
    return Math.max(this.now(), this.#latestStampMs);
  }

  /** Takes note of a record's time. Small leads are the clocks' errors, which must not move this one. */
  observe(roomMs: number): void {
    this.#latestStampMs = Math.max(this.#latestStampMs, roomMs);
    if (roomMs - this.now() <= FAR_BEHIND_MS) return;
    this.raiseTo(roomMs);
    this.#jumpedMs = this.localNow();
  }

  raiseTo(roomMs: number): void {
    const offsetMs = roomMs - this.localNow();
    if (offsetMs > this.offsetMs) this.#steer(offsetMs, Math.max(offsetMs, this.#targetMs));
  }

  /** The timekeeper's room clock is this peer's local time plus `offsetMs`. */
  follow(offsetMs: number): void {
    const fromMs = this.offsetMs;
    if (offsetMs > fromMs - FAR_BEHIND_MS) this.#steer(fromMs, clamp(offsetMs, fromMs - JUMP_MS, fromMs + JUMP_MS));
  }

  /** Jumps to another peer's clock, if that is ahead by more than `errorMs` could explain. */
  catchUp(offsetMs: number, errorMs: number): void {
    const leadMs = offsetMs - this.offsetMs;
    const isFar = leadMs > JUMP_MS + errorMs;
    if (isFar) this.#jumpedMs = this.localNow();
    if (isFar || (leadMs > 0 && this.localNow() - this.#jumpedMs < REFINE_MS)) this.#steer(offsetMs, offsetMs);
  }

  #steer(fromMs: number, targetMs: number): void {
    this.#fromMs = fromMs;
    this.#targetMs = targetMs;
    this.#sinceMs = this.localNow();
  }
}
