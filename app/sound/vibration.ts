import type { Hand } from "../../peer/types.ts";
import type { Stage } from "../drawing/stage.ts";
import type { Settings } from "../menu/settings.ts";

/** Outlasts a frame, so that a pulse on each frame feels unbroken. */
const STEADY_MS = 60;

const running = new WeakMap<object, { strength: number; untilMs: number }>();

export interface VibrationContext {
  stage: Stage;
  settings: Settings;
}

/**
 * Shakes a hand's controller, with a strength from 0 to 1. Call it on every frame for a steady force. A new pulse
 * would cut the last one short, so a weaker one gives way. It does nothing without a controller that can shake.
 */
export function vibrate({ stage, settings }: VibrationContext, hand: Hand, strength: number, ms = STEADY_MS): void {
  if (!settings.values.vibration || strength <= 0) return;
  const nowMs = performance.now();
  for (const { handedness, gamepad } of stage.element.renderer.xr.getSession()?.inputSources ?? []) {
    if (handedness !== hand || !gamepad) continue;
    const last = running.get(gamepad);
    if (last && last.strength > strength && nowMs < last.untilMs) continue;
    running.set(gamepad, { strength, untilMs: nowMs + ms });
    pulse(gamepad, Math.min(1, strength), ms);
  }
}

/** Quest's browser has the first of these, and Chrome only the second. Returns whether there was either. */
export function pulse(gamepad: Gamepad, strength: number, ms: number): boolean {
  const effect = { duration: ms, strongMagnitude: strength, weakMagnitude: strength };
  const playing =
    gamepad.hapticActuators?.[0]?.pulse(strength, ms) ?? gamepad.vibrationActuator?.playEffect("dual-rumble", effect);
  // A controller that has just gone refuses, and there is nothing to do about that.
  playing?.catch(() => {});
  return playing !== undefined;
}
