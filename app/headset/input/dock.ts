import { canTurn } from "../../guide/situation.ts";
import type { DockButton } from "../boards.ts";
import type { AutoReach } from "./auto-reach.ts";
import type { InputKind } from "./controls.ts";
import { changeAttachment, type HeadsetInputContext, type InputFrame, pressMicrophone, toolOf } from "./frame.ts";
import type { Gaze } from "./gaze.ts";

const MICROPHONE = {
  off: "Mic: off",
  asking: "Mic: asking",
  on: "Mic: on",
  muted: "Mic: muted",
  denied: "Mic: denied",
};

function microphoneLabel(
  voices: NonNullable<HeadsetInputContext["voices"]>,
  { settings }: HeadsetInputContext,
): string {
  if (voices.microphone !== "on" || !settings.values.pushToTalk) return MICROPHONE[voices.microphone];
  return voices.isPushing ? "Talking" : "Hold to talk";
}

/**
 * The groups of buttons on the wrist: all that this kind of input has no button or gesture for.
 * A button may be held over many frames, so it acts on the `latest` turn.
 */
export function dockOf(
  frame: InputFrame,
  latest: () => InputFrame,
  kind: InputKind,
  gaze: Gaze,
  autoReach: AutoReach,
): DockButton[][] {
  const { peer, messages, menu, voices, chat, held } = frame;
  const asks = (wish: Partial<InputFrame["asked"]>) => () => void Object.assign(latest().asked, wish);
  const opener = { text: "Menu", press: () => menu.toggle() };
  const own = frame.buttons?.() ?? [];
  const openChat = (): void => {
    menu.page = "Chat";
  };
  if (chat)
    own.push({ text: chat.unread > 0 ? `Chat (${chat.unread})` : "Chat", isOn: chat.unread > 0, press: openChat });
  if (voices) {
    const [text, isOn] = [microphoneLabel(voices, frame), voices.microphone === "on"];
    own.push({ text, isOn, press: () => pressMicrophone(frame), hold: asks({ isTalking: true }) });
  }
  if (kind === "controllers") return [[opener, ...own]];
  const rising = autoReach.isPressing ? "Hand" : "Lift";
  const turning = [
    { text: "Turn left", hold: asks({ turn: 1 }) },
    { text: "Turn right", hold: asks({ turn: -1 }) },
  ];
  const lifting = [
    { text: `${rising} up`, hold: asks({ rise: 1 }) },
    { text: `${rising} down`, hold: asks({ rise: -1 }) },
  ];
  const marking = { text: "Mark a spot", isOn: gaze.isMarking, press: () => gaze.toggleMarking() };
  const handling = [
    ...(kind === "gaze" && held.some(canTurn) ? [{ text: "Turn it", press: () => autoReach.turnPart() }] : []),
    ...(autoReach.isPressing ? [{ text: "Stop pressing", press: () => autoReach.stopPressing() }] : []),
    ...held.map(({ hand, kind }) => ({
      text: `Let go: ${kind.name}`,
      press: () => messages.report(peer.release(hand)),
    })),
  ];
  return [
    [opener, ...own],
    [...turning, ...(kind === "hands" || frame.buttons ? [] : [marking])],
    [...lifting, ...(toolOf(frame) ? [{ text: "Attachment", press: () => changeAttachment(frame) }] : [])],
    handling,
  ];
}
