import { byId, element, setText } from "../dom.ts";
import { SPEEDS, speedLabel } from "./playhead.ts";
import type { Viewing } from "./viewing.ts";

/** The flat page's pause, seek and speed. Returns a function that brings them up to date. */
export function startPlayerBar({ playhead, close, signal }: Viewing): () => void {
  const [bar, leave, play, reading] = [byId("player"), byId("close-player"), byId("play"), byId("played")];
  const [position, speed] = [element("position", HTMLInputElement), element("speed", HTMLSelectElement)];
  const until = { signal };
  const on = (target: EventTarget, type: string, act: () => void): void => target.addEventListener(type, act, until);
  const drag = (isDown: boolean) => () => {
    playhead.isHeld = isDown;
  };

  position.max = String(Math.ceil(playhead.durationMs / 1000));
  speed.replaceChildren(...SPEEDS.map((each) => new Option(speedLabel(each), String(each))));
  on(play, "click", () => playhead.toggle());
  on(byId("skip-back"), "click", () => playhead.skip(-1));
  on(byId("skip-on"), "click", () => playhead.skip(1));
  on(leave, "click", close);
  on(position, "input", () => playhead.seek(1000 * position.valueAsNumber));
  on(position, "pointerdown", drag(true));
  for (const type of ["pointerup", "pointercancel", "blur"]) on(window, type, drag(false));
  on(speed, "change", () => {
    playhead.speed = Number(speed.value);
  });
  bar.hidden = leave.hidden = false;
  signal.addEventListener("abort", () => {
    bar.hidden = leave.hidden = true;
  });

  return () => {
    const { atMs, durationMs } = playhead;
    setText(play, playhead.action);
    setText(reading, playhead.reading);
    if (position.ariaValueText !== playhead.reading) position.ariaValueText = playhead.reading;
    if (!playhead.isHeld) position.value = atMs === durationMs ? position.max : String(Math.floor(atMs / 1000));
    if (speed.value !== String(playhead.speed)) speed.value = String(playhead.speed);
  };
}
