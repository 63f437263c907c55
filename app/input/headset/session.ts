import type { Situation } from "../../guide/situation.ts";
import { Boards } from "../../headset/boards.ts";
import type { HeadsetView } from "../../headset/display.ts";
import { canvasRuler } from "../../headset/paint-panel.ts";
import type { Stay } from "../../room/stay.ts";
import type { Cues, Device } from "../device.ts";
import { Headset } from "./headset.ts";
import { readSenses } from "./senses.ts";
import type { Means } from "./turn.ts";

type Place = Pick<Stay, "stage" | "display" | "signal">;

/** Joins a `Headset` to the browser's XR session, whenever there is one, and shows its boards. */
export class HeadsetSession implements Device {
  /** Undefined outside a headset. */
  headset: Headset | undefined;
  readonly #boards: Boards;

  constructor(
    private readonly place: Place,
    private readonly means: Means,
    private readonly onEnter: () => void = () => {},
  ) {
    const { stage, display, signal } = place;
    const { xr } = stage.element.renderer;
    this.#boards = new Boards(means.menu, canvasRuler());
    const leave = (): void => {
      this.headset?.leave();
      this.headset = undefined;
      display.hide();
    };
    xr.addEventListener("sessionend", leave);
    signal.addEventListener("abort", () => {
      xr.removeEventListener("sessionend", leave);
      display.hide();
    });
  }

  update(situation: Situation, elapsedMs: number): Cues | undefined {
    const { xr } = this.place.stage.element.renderer;
    const frame: XRFrame | null = xr.getFrame();
    const space = xr.getReferenceSpace();
    const senses = frame && space && readSenses(frame, space);
    if (!space || !senses) return undefined;
    this.headset ??= this.#enter(space);
    return this.headset.update(senses, situation, elapsedMs);
  }

  show(view: Omit<HeadsetView, "boards" | "rays" | "floor" | "isSliding">, elapsedMs: number): void {
    if (!this.headset) return;
    const { legs, asked } = this.headset;
    const { stance, settings } = this.means;
    const isSliding = legs.hasSlid && settings.values.vignette;
    const own = { boards: this.#boards, rays: asked.rays, floor: stance.pose, isSliding };
    this.place.display.show({ ...view, ...own }, elapsedMs);
  }

  #enter(space: XRReferenceSpace): Headset {
    const entered = new Headset(this.means, this.#boards);
    this.onEnter();
    space.addEventListener("reset", () => entered.recentre(), { signal: this.place.signal });
    return entered;
  }
}
