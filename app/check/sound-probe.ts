import { Ears } from "../sound/ears.ts";
import { Effects } from "../sound/effects.ts";
import { openMicrophone } from "../sound/microphone.ts";
import { SpeechMeter } from "../sound/speech-meter.ts";
import type { Probe } from "./probe.ts";

const CHIME_MS = 4_000;

/** Plays a chime on each side in turn, and listens for speech. Make it during a press, or it may play nothing. */
export class SoundProbe implements Probe {
  readonly #ears: Ears;
  readonly #effects: Effects;
  #chimes = 0;
  #output = "never started";
  #meter: SpeechMeter | undefined;
  #microphone = "not tried";

  constructor(private readonly signal: AbortSignal) {
    this.#ears = new Ears(signal);
    this.#ears.wake();
    this.#effects = new Effects(this.#ears);
  }

  async listen(): Promise<void> {
    const track = await openMicrophone();
    this.#microphone = typeof track === "string" ? track : "open, but heard no speech";
    if (typeof track === "string") return;
    this.#meter = new SpeechMeter(this.#ears.context, track);
    this.signal.addEventListener("abort", () => track.stop());
  }

  frame(sinceStartMs: number): void {
    const { isAwake, context } = this.#ears;
    if (isAwake) this.#output = `playing at ${context.sampleRate} Hz`;
    if (this.#meter?.isSpeaking(sinceStartMs)) this.#microphone = "heard sound";
    if (sinceStartMs < this.#chimes * CHIME_MS) return;
    this.#effects.play("mark", [this.#chimes++ % 2 ? 1 : -1, 0, 0], 0.8);
  }

  findings(): Record<string, string> {
    return { Sound: this.#output, Microphone: this.#microphone };
  }
}
