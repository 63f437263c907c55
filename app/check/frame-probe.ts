import { mean, quantile } from "simple-statistics";
import { QUALITIES } from "../drawing/quality.ts";
import type { Stage } from "../drawing/stage.ts";
import type { Probe } from "./probe.ts";

/** Times the frames, and says what drew them. */
export class FrameProbe implements Probe {
  readonly #intervalsMs: number[] = [];
  #lastMs: number | undefined;
  #display = "a screen";

  constructor(private readonly stage: Stage) {}

  frame(timeMs: number): void {
    if (this.#lastMs !== undefined) this.#intervalsMs.push(timeMs - this.#lastMs);
    this.#lastMs = timeMs;
    const session = this.stage.element.renderer.xr.getSession();
    if (session) this.#display = `a headset, at ${session.frameRate ?? "an unknown rate in"} Hz`;
  }

  findings(): Record<string, string> {
    const { element, governor } = this.stage;
    const gl = element.renderer.getContext();
    const card = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
    const intervals = this.#intervalsMs;
    const rate = (): string =>
      `${(1000 / mean(intervals)).toFixed(1)} a second; 1 in 100 took over ${quantile(intervals, 0.99).toFixed(0)} ms`;
    return {
      Graphics: String(gl.getParameter(card)),
      "Drawn on": this.#display,
      Frames: intervals.length > 0 ? rate() : "none were drawn",
      Quality: `level ${governor.level + 1} of ${QUALITIES.length}, where 1 is the best`,
    };
  }
}
