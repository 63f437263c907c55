/** Further behind than this, the clock jumps. Nearer, it hurries. */
const JUMP_MS = 250;
const HURRY = 0.5;

/**
 * S5: local time plus an offset that only grows, toward the clock that is furthest ahead. Pose samples are stamped
 * in local time and converted for each link, so a jump here rebases them all.
 */
export class RoomClock {
  offsetMs = 0;
  private targetMs = 0;

  constructor(private readonly localNow: () => number) {}

  now(): number {
    return this.localNow() + this.offsetMs;
  }

  /** Another peer's room clock is this peer's local time plus `offsetMs`. */
  follow(offsetMs: number): void {
    this.targetMs = Math.max(this.targetMs, offsetMs);
    if (offsetMs - this.offsetMs > JUMP_MS) this.offsetMs = offsetMs;
  }

  /** Nothing is stamped before a record that its author has enacted. */
  raiseTo(roomMs: number): void {
    this.offsetMs = Math.max(this.offsetMs, roomMs - this.localNow());
  }

  advance(elapsedMs: number): void {
    if (this.targetMs > this.offsetMs) this.offsetMs = Math.min(this.targetMs, this.offsetMs + elapsedMs * HURRY);
  }
}
