import { HANDS } from "../../peer/types.ts";
import { byId, setText } from "../dom.ts";
import type { Messages } from "../guide/messages.ts";
import type { ScreenInput } from "../input/screen/screen-input.ts";
import type { SessionEvents } from "../session-events.ts";
import { onHold, onPress } from "./buttons.ts";

/** Of the stick's radius. A thumb at rest is never quite in the middle. */
const DEAD_ZONE = 0.15;

function startStick(input: ScreenInput, signal: AbortSignal): void {
  const [stick, knob] = [byId("stick"), byId("knob")];
  const tilt = (x: number, y: number): void => {
    input.stick = Math.hypot(x, y) < DEAD_ZONE ? { x: 0, y: 0 } : { x, y };
    knob.style.translate = `${x * 60}% ${-y * 60}%`;
  };
  const follow = ({ type, pointerId, clientX, clientY }: PointerEvent): void => {
    if (type === "pointerdown") stick.setPointerCapture(pointerId);
    if (!stick.hasPointerCapture(pointerId)) return;
    const { left, top, width } = stick.getBoundingClientRect();
    const [x, y] = [((clientX - left) / width) * 2 - 1, 1 - ((clientY - top) / width) * 2];
    const beyondRim = Math.max(1, Math.hypot(x, y));
    tilt(x / beyondRim, y / beyondRim);
  };
  stick.addEventListener("pointerdown", follow, { signal });
  stick.addEventListener("pointermove", follow, { signal });
  stick.addEventListener("lostpointercapture", () => tilt(0, 0), { signal });
  signal.addEventListener("abort", () => tilt(0, 0));
}

export function startWalkingPad(input: ScreenInput, signal: AbortSignal): void {
  startStick(input, signal);
  for (const hold of ["rise", "sink", "point"] as const) onHold(byId(hold), signal, (down) => input.hold(hold, down));
}

export interface TouchControlsContext {
  events: SessionEvents;
  messages: Messages;
  signal: AbortSignal;
}

/** The stick and the buttons that stand in for keys on a touch screen. */
export function startTouchControls({ events, messages, signal }: TouchControlsContext, input: ScreenInput): void {
  startWalkingPad(input, signal);
  for (const command of ["release-left", "release-right", "change-attachment", "turn-part"] as const) {
    onPress(byId(command), signal, () => input.give(command));
  }
  const mark = byId("mark");
  onPress(mark, signal, () => {
    input.isMarking = !input.isMarking;
    if (input.isMarking) messages.say("tap the spot to mark", "news");
  });

  events.on("frame", ({ status: { hands, attachment, canTurn } }) => {
    if (!input.byTouch) return;
    for (const hand of HANDS) {
      const button = byId(`release-${hand}`);
      button.hidden = !hands[hand];
      setText(button, `Let go of ${hands[hand] ?? "it"}`);
    }
    byId("change-attachment").hidden = !attachment;
    byId("turn-part").hidden = !canTurn;
    if (mark.ariaPressed !== String(input.isMarking)) mark.ariaPressed = String(input.isMarking);
  });
  signal.addEventListener("abort", () => {
    for (const id of ["release-left", "release-right", "change-attachment", "turn-part"]) byId(id).hidden = true;
  });
}
