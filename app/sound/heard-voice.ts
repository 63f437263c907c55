import { ORIGIN, type Vec3 } from "../../peer/math.ts";
import type { VoiceLine } from "../../peer/transport/voice-line.ts";
import type { Ears, Source } from "./ears.ts";
import { SpeechMeter } from "./speech-meter.ts";

const LONGEST_DELAY_S = 10;

/** One other person's voice, played from their head for as long as their line lasts. */
export class HeardVoice {
  readonly meter: SpeechMeter;
  readonly #gain: GainNode;
  readonly #mouth: Source;

  readonly #delay: DelayNode | undefined;

  /** With `isDelayed`, it can be made to wait, as an experiment's poses do. */
  constructor(ears: Ears, { heard, closed }: VoiceLine, isDelayed = false) {
    // Chromium gives Web Audio only silence from a remote track that no element plays.
    const element = new Audio();
    element.muted = true;
    element.srcObject = new MediaStream([heard]);
    const keepPlaying = (): void => {
      if (element.paused) element.play().catch(() => {});
    };
    keepPlaying();
    ears.context.addEventListener("statechange", keepPlaying, { signal: closed });

    this.meter = new SpeechMeter(ears.context, heard);
    this.#gain = new GainNode(ears.context, { gain: 0, channelCount: 1, channelCountMode: "explicit" });
    this.#mouth = ears.add(ORIGIN, "HRTF");
    this.#delay = isDelayed ? new DelayNode(ears.context, { maxDelayTime: LONGEST_DELAY_S }) : undefined;
    (this.#delay ? this.meter.source.connect(this.#delay) : this.meter.source)
      .connect(this.#gain)
      .connect(this.#mouth.input);
    closed.addEventListener("abort", () => {
      element.srcObject = null;
      this.meter.source.disconnect();
      this.#mouth.remove();
    });
  }

  /** Someone who cannot be seen is not heard, since they may be someone whom this participant has muted. */
  update(head: Vec3 | undefined, volume: number, delayMs = 0): void {
    const seconds = Math.fround(Math.min(LONGEST_DELAY_S, delayMs / 1000));
    if (this.#delay && seconds !== this.#delay.delayTime.value) this.#delay.delayTime.value = seconds;
    if (head) this.#mouth.position = [...head];
    const gain = Math.fround(head ? volume : 0);
    if (gain !== this.#gain.gain.value) this.#gain.gain.value = gain;
  }
}
