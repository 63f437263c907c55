import { pulse } from "../sound/vibration.ts";
import { listed, type Probe } from "./probe.ts";

const BUTTONS = ["trigger", "grip", "touchpad", "stick press", "A or X", "B or Y"];

/** Notes each kind of input that is used. */
export class InputProbe implements Probe {
  readonly #onScreen = new Set<string>();
  readonly #sources = new Map<string, Set<string>>();
  #hasPredictedTime: boolean | undefined;

  constructor(signal: AbortSignal) {
    addEventListener("pointerdown", ({ pointerType }) => this.#onScreen.add(pointerType), { signal });
    addEventListener("keydown", () => this.#onScreen.add("keyboard"), { signal });
  }

  read(frame: XRFrame, space: XRSpace): void {
    this.#hasPredictedTime = frame.predictedDisplayTime !== undefined;
    for (const { handedness, targetRayMode, profiles, targetRaySpace, gamepad, hand } of frame.session.inputSources) {
      const name = `${handedness} ${targetRayMode} (${profiles[0] ?? "no profile"})`;
      const used = this.#sources.get(name) ?? new Set();
      this.#sources.set(name, used);
      if (frame.getPose(targetRaySpace, space)) used.add("tracked");
      if (hand) used.add(`${hand.size} joints`);
      if (!gamepad) continue;
      if (gamepad.axes.some((axis) => Math.abs(axis) > 0.5)) used.add("stick");
      for (const [index, { pressed }] of gamepad.buttons.entries()) {
        if (pressed)
          used.add(BUTTONS[index] ?? `button ${index}`).add(pulse(gamepad, 0.5, 60) ? "vibration" : "no vibration");
      }
    }
  }

  findings(): Record<string, string> {
    const sources = Array.from(this.#sources, ([name, used]) => [`Input, ${name}`, listed(used)]);
    const timing =
      this.#hasPredictedTime === undefined ? {} : { "Predicted display time": this.#hasPredictedTime ? "yes" : "no" };
    return { "Input on the screen": listed(this.#onScreen), ...Object.fromEntries(sources), ...timing };
  }
}
