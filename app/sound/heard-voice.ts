import { ORIGIN, type Vec3 } from "../../peer/math.ts";
import type { VoiceLine } from "../../peer/transport/voice-line.ts";
import type { Ears, Source } from "./ears.ts";
import { SpeechMeter } from "./speech-meter.ts";

/** One other person's voice, played from their head for as long as their line lasts. */
export class HeardVoice {
  readonly meter: SpeechMeter;
  readonly #gain: GainNode;
  readonly #mouth: Source;

  constructor(ears: Ears, { heard, closed }: VoiceLine) {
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
    this.meter.source.connect(this.#gain).connect(this.#mouth.input);
    closed.addEventListener("abort", () => {
      element.srcObject = null;
      this.meter.source.disconnect();
      this.#mouth.remove();
    });
  }

  /** Someone who cannot be seen is not heard, since they may be someone whom this participant has muted. */
  update(head: Vec3 | undefined, volume: number): void {
    if (head) this.#mouth.position = [...head];
    const gain = Math.fround(head ? volume : 0);
    if (gain !== this.#gain.gain.value) this.#gain.gain.value = gain;
  }
}
