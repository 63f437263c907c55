import type { Timeline } from "../../modules/emulation/timeline.ts";
import type { Bottleneck } from "../../modules/emulation/wire.ts";
import type { Host } from "../../peer/host.ts";
import type { Traffic } from "./controls.ts";

export interface DeviceOptions {
  clockOffsetMs: number;
  /** How much faster its clock runs, as a fraction. */
  clockDrift: number;
  /** What all its links share. */
  uplink: Bottleneck | undefined;
}

/** The machine under one simulated peer: its clock, its loops, and whether it is awake. */
export class Device {
  readonly sent: Record<"datagrams" | "reliable" | "signalling", Traffic> = {
    datagrams: { count: 0, bytes: 0 },
    reliable: { count: 0, bytes: 0 },
    signalling: { count: 0, bytes: 0 },
  };
  hasCrashed = false;
  /** A connection lasts only while this stays as it was when the connection was made. */
  address = 0;
  socketsOpened = 0;
  #sleptMs = 0;
  #wakesAtMs = 0;
  readonly #held: (() => void)[] = [];

  constructor(
    private readonly timeline: Timeline,
    readonly options: DeviceOptions,
  ) {}

  get isAwake(): boolean {
    return !this.hasCrashed && this.timeline.now >= this.#wakesAtMs;
  }

  /** A host whose loops turn every `periodMs`. */
  host(periodMs: number, random: () => number): Host {
    const { timeline } = this;
    const { clockOffsetMs, clockDrift } = this.options;
    return {
      random,
      now: () => (Math.max(timeline.now, this.#wakesAtMs) - this.#sleptMs) * (1 + clockDrift) + clockOffsetMs,
      loop: (frame) => {
        let isStopped = false;
        const turn = (): void => {
          if (isStopped || this.hasCrashed) return;
          timeline.at(this.isAwake ? timeline.now + periodMs : this.#wakesAtMs, turn);
          if (this.isAwake) frame();
        };
        timeline.at(timeline.now + random() * periodMs, turn);
        return () => {
          isStopped = true;
        };
      },
    };
  }

  suspend(ms: number): void {
    const wakesAtMs = this.timeline.now + ms;
    if (wakesAtMs <= this.#wakesAtMs) return;
    this.#sleptMs += wakesAtMs - Math.max(this.timeline.now, this.#wakesAtMs);
    this.#wakesAtMs = wakesAtMs;
    this.timeline.at(wakesAtMs, () => {
      while (this.isAwake && this.#held.length > 0) this.#held.shift()?.();
    });
  }

  /** What is reliable waits for it to wake, as its sender would go on retransmitting. */
  whenAwake(action: () => void): void {
    if (this.isAwake && this.#held.length === 0) action();
    else if (!this.hasCrashed) this.#held.push(action);
  }

  count(kind: keyof Device["sent"], bytes: number): void {
    this.sent[kind].count++;
    this.sent[kind].bytes += bytes;
  }
}
