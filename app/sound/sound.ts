import type { Stay } from "../room/stay.ts";

/** Voices, effects and vibration. */
export function startSound(_stay: Stay): void {}
