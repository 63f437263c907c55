import { HANDS } from "../../peer/api.ts";
import { part, setText } from "../dom.ts";
import type { Inbox } from "../input/screen/inbox.ts";
import type { Stay } from "../room/stay.ts";
import { onHold, onPress } from "./buttons.ts";

/** Of the stick's radius. A thumb at rest is never quite in the middle. */
const DEAD_ZONE = 0.15;

function startStick(inbox: Inbox, signal: AbortSignal): void {
  const [stick, knob] = [part("stick"), part("knob")];
  const tilt = (x: number, y: number): void => {
    inbox.stick = Math.hypot(x, y) < DEAD_ZONE ? { x: 0, y: 0 } : { x, y };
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

export function startWalkingPad(inbox: Inbox, signal: AbortSignal): void {
  startStick(inbox, signal);
  for (const hold of ["rise", "sink", "point"] as const) onHold(part(hold), signal, (down) => inbox.hold(hold, down));
}

/** The stick and the buttons that stand in for keys on a touch screen. */
export function startTouchControls({ events, messages, signal }: Stay, inbox: Inbox): void {
  startWalkingPad(inbox, signal);
  for (const command of ["release-left", "release-right", "change-attachment", "turn-part"] as const) {
    onPress(part(command), signal, () => inbox.give(command));
  }
  const mark = part("mark");
  onPress(mark, signal, () => {
    inbox.isMarking = !inbox.isMarking;
    if (inbox.isMarking) messages.say("tap the spot to mark", "news");
  });

  events.on("frame", ({ status: { hands, attachment, canTurn } }) => {
    if (!inbox.byTouch) return;
    for (const hand of HANDS) {
      const button = part(`release-${hand}`);
      button.hidden = !hands[hand];
      setText(button, `Let go of ${hands[hand] ?? "it"}`);
    }
    part("change-attachment").hidden = !attachment;
    part("turn-part").hidden = !canTurn;
    if (mark.ariaPressed !== String(inbox.isMarking)) mark.ariaPressed = String(inbox.isMarking);
  });
  signal.addEventListener("abort", () => {
    for (const id of ["release-left", "release-right", "change-attachment", "turn-part"]) part(id).hidden = true;
  });
}
