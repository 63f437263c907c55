import { clamp, distance, dot, FORWARD, normalise, rotate, subtract } from "../../peer/math.ts";
import type { FrameState } from "../session-events.ts";

const MOST_ZOOM = 4;
const WHEEL_PIXELS = 500;
/** In metres: a part this small, this near, is looked at so many times closer. */
const FINE = { size: 0.25, within: 1.5, zoom: 2.2 };
/** Cosines from the middle of the view, within which small work begins a closer view, and keeps it. */
const LOOKED_AT = { begin: 0.95, keep: 0.88 };
const EASING_MS = 300;

/** How many times closer a screen shows things: as the wheel asks, and by itself at small work. */
export class CloserView {
  zoom = 1;
  #asked = 1;
  #isAtFineWork = false;

  roll(pixels: number): void {
    this.#asked = clamp(
      this.#asked * Math.exp(-pixels / WHEEL_PIXELS),
      this.#isAtFineWork ? 1 / FINE.zoom : 1,
      MOST_ZOOM,
    );
  }

  follow({ situation: { scene, view, isTest }, cues: { eyes }, elapsedMs }: FrameState, isAutomatic: boolean): void {
    const gaze = rotate(FORWARD, eyes.orientation);
    const least = LOOKED_AT[this.#isAtFineWork ? "keep" : "begin"];
    this.#isAtFineWork =
      isAutomatic &&
      view.places.some(
        ({ kind, state, pose: { position } }) =>
          (state !== "waiting" || isTest) &&
          distance(position, eyes.position) < FINE.within &&
          Math.max(...(scene.kinds.get(kind)?.size ?? [])) < FINE.size &&
          dot(gaze, normalise(subtract(position, eyes.position))) > least,
      );
    const wanted = clamp(this.#asked * (this.#isAtFineWork ? FINE.zoom : 1), 1, MOST_ZOOM);
    this.zoom += (wanted - this.zoom) * (1 - Math.exp(-elapsedMs / EASING_MS));
  }
}
