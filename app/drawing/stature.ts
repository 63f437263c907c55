import { clamp, EYE_HEIGHT } from "../../peer/math.ts";

const TALLEST_EYES = 1.95;
/** Nobody bobs more than this as they walk. */
const BOB = 0.06;
/** A lift passes through these heights in well under a second. */
const BELIEVED_AFTER_MS = 3_000;

/** Only head and hands are shared, so a person's height is learnt, and whatever they rise above it is the lift. */
export class Stature {
  #eyeHeight: number | undefined;
  #tallerMs = 0;
  /** The height of what they stand on. */
  floor = 0;

  /** Of the whole figure, against one of the usual height. */
  get scale(): number {
    return (this.#eyeHeight ?? EYE_HEIGHT) / EYE_HEIGHT;
  }

  follow(eyes: number, elapsedMs: number): void {
    const couldStand = eyes <= TALLEST_EYES;
    this.#eyeHeight ??= couldStand ? clamp(eyes, EYE_HEIGHT, TALLEST_EYES) : EYE_HEIGHT;
    const above = eyes - this.#eyeHeight;
    this.#tallerMs = couldStand && above > BOB ? this.#tallerMs + elapsedMs : 0;
    if (this.#tallerMs > BELIEVED_AFTER_MS) this.#eyeHeight = eyes;
    this.floor = eyes - this.#eyeHeight > BOB ? above : 0;
  }
}
