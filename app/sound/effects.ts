import type { Vec3 } from "../../peer/math.ts";
import type { Ears } from "./ears.ts";
import { type Effect, type Layer, RECIPES } from "./recipes.ts";

/** A sound that starts at once clicks. */
const ATTACK_S = 0.003;
/** Time for the audio thread to hear of a sound, so that its start is not cut off. */
const LEAD_S = 0.015;
const INAUDIBLE = 0.001;
/** A crowd's further sounds would add only load. */
const MOST_PLAYING = 12;

/** Synthesises the effects, each from where it happened. */
export class Effects {
  readonly #noise: AudioBuffer;
  #playing = 0;

  constructor(private readonly ears: Ears) {
    const { sampleRate } = ears.context;
    this.#noise = new AudioBuffer({ sampleRate, length: sampleRate / 2 });
    this.#noise.copyToChannel(
      Float32Array.from({ length: this.#noise.length }, () => Math.random() * 2 - 1),
      0,
    );
  }

  /** With no position, it is the same in both ears. */
  play(effect: Effect, position: Vec3 | undefined, volume: number): void {
    // Whatever was started while asleep would all sound at once on waking.
    if (!this.ears.isAwake || volume === 0 || this.#playing >= MOST_PLAYING) return;
    const source = position && this.ears.add([...position], "equalpower");
    const level = new GainNode(this.ears.context, { gain: volume ** 2 });
    level.connect(source?.input ?? this.ears.context.destination);
    const startS = this.ears.context.currentTime + LEAD_S;
    this.#playing++;
    void Promise.all(RECIPES[effect].map((layer) => this.#sound(layer, startS, level))).then(() => {
      level.disconnect();
      source?.remove();
      this.#playing--;
    });
  }

  /** Resolves when the layer has ended. */
  #sound({ wave, hertz, gain, at = 0, lasts, holds }: Layer, startS: number, output: AudioNode): Promise<unknown> {
    const { context } = this.ears;
    const [fromS, untilS] = [startS + at, startS + at + lasts];
    const pitched =
      wave === "noise"
        ? new BiquadFilterNode(context, { type: "bandpass" })
        : new OscillatorNode(context, { type: wave });
    const player =
      pitched instanceof OscillatorNode
        ? pitched
        : new AudioBufferSourceNode(context, { buffer: this.#noise, loop: true });
    if (player !== pitched) player.connect(pitched);
    pitched.frequency.setValueAtTime(hertz[0] ?? 0, fromS);
    for (const [index, value] of hertz.slice(1).entries())
      pitched.frequency.linearRampToValueAtTime(value, fromS + (lasts * (index + 1)) / (hertz.length - 1));

    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, fromS).linearRampToValueAtTime(gain, fromS + ATTACK_S);
    if (holds) envelope.gain.setValueAtTime(gain, fromS + lasts * 0.8);
    envelope.gain.exponentialRampToValueAtTime(INAUDIBLE, untilS);
    pitched.connect(envelope).connect(output);
    player.start(fromS);
    player.stop(untilS);
    return new Promise((resolve) => player.addEventListener("ended", resolve));
  }
}
