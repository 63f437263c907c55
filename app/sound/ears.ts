import { IDENTITY, type Pose, toLocal, type Vec3 } from "../../peer/math.ts";
import { declareAudioSession } from "./audio-session.ts";

/** Full loudness within 1.5 m, and a fifth of it at 10 m, so that a call still carries across the garden. */
const FALLOFF = { distanceModel: "inverse", refDistance: 1.5, rolloffFactor: 0.7 } as const;
const GESTURES = ["pointerup", "keydown"] as const;

/** Somewhere in the garden that sound comes from. */
export interface Source {
  readonly input: AudioNode;
  position: Vec3;
  remove(): void;
}

/** The page's sound output, heard from this participant's head. */
export class Ears {
  readonly context = new AudioContext();
  readonly #panners = new Map<Source, PannerNode>();
  #head = IDENTITY;

  constructor(signal: AbortSignal) {
    declareAudioSession("playback");
    for (const gesture of GESTURES) addEventListener(gesture, () => this.wake(), { signal, capture: true });
    signal.addEventListener("abort", () => void this.context.close());
  }

  /** A browser plays nothing until the person has pressed something, or is using the microphone. */
  get isAwake(): boolean {
    return this.context.state === "running";
  }

  wake(): void {
    // It rejects where there is no sound device, and the menu then says that sound is off.
    if (!this.isAwake) this.context.resume().catch(() => {});
  }

  /** `HRTF` tells front from back and above from below, and costs far more than `equalpower`. */
  add(position: Vec3, panningModel: PanningModelType): Source {
    const panner = new PannerNode(this.context, { ...FALLOFF, panningModel });
    const remove = (): void => {
      panner.disconnect();
      this.#panners.delete(source);
    };
    const source = { input: panner, position, remove };
    this.#panners.set(source, panner);
    this.#place(source, panner);
    panner.connect(this.context.destination);
    return source;
  }

  /** Catches up with every source that has moved, and with the head if it is given. */
  update(head: Pose = this.#head): void {
    this.#head = head;
    if (this.isAwake) for (const [source, panner] of this.#panners) this.#place(source, panner);
  }

  /** Sources move round a listener that stays put, since Firefox's listener lacks the parameters to move it by. */
  #place(source: Source, panner: PannerNode): void {
    [panner.positionX.value, panner.positionY.value, panner.positionZ.value] = toLocal(this.#head, source.position);
  }
}
