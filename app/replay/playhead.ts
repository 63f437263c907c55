import { minutesAndSeconds } from "../../assembly/duration.ts";
import { clamp } from "../../peer/math.ts";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
export const SKIP_MS = 10_000;

export const speedLabel = (speed: number): string => `${speed}×`;

/** Where a recording has got to, and how it is moving. */
export class Playhead {
  atMs = 0;
  speed = 1;
  isPlaying = true;
  /** The slider is being dragged. */
  isHeld = false;

  constructor(readonly durationMs: number) {}

  get reading(): string {
    return `${minutesAndSeconds(this.atMs)} of ${minutesAndSeconds(this.durationMs)}`;
  }

  /** What `toggle` would do. */
  get action(): string {
    return this.isPlaying ? "Pause" : "Play";
  }

  /** From the end, it starts again. */
  toggle(): void {
    if (!this.isPlaying && this.atMs === this.durationMs) this.atMs = 0;
    this.isPlaying = !this.isPlaying;
  }

  seek(ms: number): void {
    this.atMs = clamp(ms, 0, this.durationMs);
  }

  skip(way: -1 | 1): void {
    this.seek(this.atMs + way * SKIP_MS);
  }

  nextSpeed(): void {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length] ?? 1;
  }

  /** Returns how much of the recording has passed. */
  advance(elapsedMs: number): number {
    if (!this.isPlaying || this.isHeld) return 0;
    const beforeMs = this.atMs;
    this.seek(beforeMs + elapsedMs * this.speed);
    this.isPlaying = this.atMs < this.durationMs;
    return this.atMs - beforeMs;
  }
}
