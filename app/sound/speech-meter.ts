/** 40 dB below full scale: above a quiet room once the browser has taken its noise out. */
const SPEECH_LEVEL = 0.01;
/** Bridges the gaps between words. */
const HOLD_MS = 400;
const samples = new Float32Array(2048);

/** Brings a track into Web Audio, and tells whether there is speech on it. */
export class SpeechMeter {
  readonly source: MediaStreamAudioSourceNode;
  readonly #analyser: AnalyserNode;
  #loudAtMs = Number.NEGATIVE_INFINITY;

  constructor(context: AudioContext, track: MediaStreamTrack) {
    this.source = context.createMediaStreamSource(new MediaStream([track]));
    this.#analyser = new AnalyserNode(context, { fftSize: samples.length });
    this.source.connect(this.#analyser);
  }

  isSpeaking(nowMs: number): boolean {
    this.#analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    if (power > SPEECH_LEVEL ** 2) this.#loudAtMs = nowMs;
    return nowMs - this.#loudAtMs < HOLD_MS;
  }
}
