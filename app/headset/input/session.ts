import type { Stage } from "../../drawing/stage.ts";
import type { Step } from "../../guide/next-step.ts";
import type { Situation } from "../../guide/situation.ts";
import type { Cues, Device, FrameTime } from "../../input/device.ts";
import { Boards } from "../boards.ts";
import type { HeadsetDisplay, HeadsetView } from "../display.ts";
import { canvasRuler } from "../paint-panel.ts";
import type { HeadsetInputContext } from "./frame.ts";
import { Headset } from "./headset.ts";
import { Selections } from "./selections.ts";
import { readSenses } from "./senses.ts";

export interface DisplayContext {
  stage: Stage;
  display: HeadsetDisplay;
  signal: AbortSignal;
}

/** Joins a `Headset` to the browser's XR session, whenever there is one, and shows its boards. */
export class HeadsetSession implements Device {
  /** Undefined outside a headset. */
  headset: Headset | undefined;
  readonly #boards: Boards;
  #selections: Selections | undefined;

  constructor(
    private readonly context: DisplayContext,
    private readonly means: HeadsetInputContext,
    private readonly onEnter: () => void = () => {},
  ) {
    const { stage, display, signal } = context;
    const { xr } = stage.element.renderer;
    this.#boards = new Boards(means.menu, canvasRuler());
    const leave = (): void => {
      this.headset?.leave();
      this.headset = this.#selections = undefined;
      display.hide();
    };
    xr.addEventListener("sessionend", leave);
    signal.addEventListener("abort", () => {
      xr.removeEventListener("sessionend", leave);
      display.hide();
    });
  }

  update(situation: Situation, time: FrameTime, step?: Step): Cues | undefined {
    const { xr } = this.context.stage.element.renderer;
    const frame: XRFrame | null = xr.getFrame();
    const space = xr.getReferenceSpace();
    if (!frame || !space) return undefined;
    this.#selections ??= new Selections(frame.session, this.context.signal);
    const senses = readSenses(frame, space, this.#selections);
    if (!senses) return undefined;
    this.headset ??= this.#enter(space);
    return this.headset.update(senses, situation, time, step);
  }

  show(view: Omit<HeadsetView, "boards" | "rays" | "floor" | "isSliding" | "clearance">, elapsedMs: number): void {
    if (!this.headset) return;
    const { legs, asked } = this.headset;
    const { stance, settings, peer } = this.means;
    const isSliding = legs.hasSlid && settings.values.vignette;
    const own = {
      boards: this.#boards,
      rays: asked.rays,
      floor: stance.pose,
      isSliding,
      clearance: peer.obstacles.distanceTo(view.eyes.position),
    };
    this.context.display.show({ ...view, ...own }, elapsedMs);
  }

  #enter(space: XRReferenceSpace): Headset {
    const entered = new Headset(this.means, this.#boards);
    this.onEnter();
    space.addEventListener("reset", () => entered.recentre(), { signal: this.context.signal });
    return entered;
  }
}
