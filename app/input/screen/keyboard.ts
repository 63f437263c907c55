import type { Command, Hold, ScreenInput } from "./screen-input.ts";

/** By position on the keyboard, so that W A S D stay together on every layout. */
const HOLDS: Record<string, Hold> = {
  KeyW: "forward",
  KeyA: "left",
  KeyS: "back",
  KeyD: "right",
  KeyR: "rise",
  KeyF: "sink",
  KeyG: "point",
  ArrowLeft: "turn-left",
  ArrowRight: "turn-right",
  ArrowUp: "look-up",
  ArrowDown: "look-down",
};

const COMMANDS: Record<string, Command> = {
  Space: "act",
  KeyX: "mark",
  KeyQ: "release-left",
  KeyE: "release-right",
  KeyT: "change-attachment",
  KeyZ: "turn-part",
};

/** False for the browser's shortcuts, and for keys that the focused control has its own use for. */
export function isForTheGarden({ code, target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey) return false;
  if (!(target instanceof Element)) return true;
  if (target.matches("input:not([type]), select")) return false;
  if (code.startsWith("Key")) return true;
  return !target.closest(code.startsWith("Arrow") ? "dialog, #people, input" : "dialog, a, button, summary");
}

export function listenToKeyboard(input: ScreenInput, signal: AbortSignal): void {
  const keyDown = (event: KeyboardEvent): void => {
    const [hold, command] = [HOLDS[event.code], COMMANDS[event.code]];
    if (!(hold || command) || !isForTheGarden(event)) return;
    event.preventDefault();
    input.byTouch = false;
    if (hold) input.hold(hold, true);
    if (command && !event.repeat) input.give(command);
  };
  const keyUp = ({ code }: KeyboardEvent): void => {
    if (HOLDS[code]) input.hold(HOLDS[code], false);
  };
  window.addEventListener("keydown", keyDown, { signal });
  window.addEventListener("keyup", keyUp, { signal });
  window.addEventListener("blur", () => input.releaseAll(), { signal });
}
