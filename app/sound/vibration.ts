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
    const actuator = gamepad?.hapticActuators?.[0];
    if (handedness !== hand || !actuator) continue;
    const last = running.get(actuator);
    if (last && last.strength > strength && nowMs < last.untilMs) continue;
    running.set(actuator, { strength, untilMs: nowMs + ms });
    void actuator.pulse(Math.min(1, strength), ms);
  }
}
