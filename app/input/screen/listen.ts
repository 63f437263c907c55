import type { Messages } from "../../guide/messages.ts";
import { listenToKeyboard } from "./keyboard.ts";
import { listenToPointers } from "./pointers.ts";
import { ScreenInput } from "./screen-input.ts";

interface ScreenContext {
  stage: { element: { canvas: HTMLCanvasElement } };
  messages: Messages;
  signal: AbortSignal;
}

/** Gathers the keyboard, the mouse and the touch screen, until `signal`. */
export function listenToScreen({ stage, messages, signal }: ScreenContext): ScreenInput {
  const input = new ScreenInput();
  input.byTouch = matchMedia("(pointer: coarse)").matches;
  listenToKeyboard(input, signal);
  listenToPointers(stage.element.canvas, input, signal, () =>
    messages.say("the browser kept the mouse: drag to look around"),
  );
  return input;
}
