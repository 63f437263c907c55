import { byId, setText } from "../dom.ts";
import { isForTheGarden } from "../input/screen/keyboard.ts";
import type { Settings } from "../menu/settings.ts";
import type { SessionEvents } from "../session-events.ts";
import type { Voices } from "../sound/voices.ts";
import { onHold } from "./buttons.ts";

const TALK_KEY = "KeyV";

export interface MicrophoneButtonContext {
  voices: Voices;
  settings: Settings;
  events: SessionEvents;
  signal: AbortSignal;
}

/** The microphone's button, and push to talk. */
export function startMicrophoneButton({ voices, settings, events, signal }: MicrophoneButtonContext): void {
  const [button, talk] = [byId("microphone"), byId("talk")];
  const until = { signal };
  const show = (): void => {
    button.dataset.state = voices.microphone;
    setText(byId("microphone-state"), voices.microphone === "asking" ? "starting" : voices.microphone);
    talk.hidden = !(settings.values.pushToTalk && voices.microphone === "on");
  };
  const toggle = (): void => {
    voices.toggleMicrophone();
    show();
  };
  const push = (isDown: boolean): void => {
    voices.isPushing = isDown;
    talk.classList.toggle("held", isDown);
  };
  button.addEventListener("click", toggle, until);
  onHold(talk, signal, push);
  window.addEventListener("keydown", (event) => event.code === TALK_KEY && isForTheGarden(event) && push(true), until);
  window.addEventListener("keyup", ({ code }) => code === TALK_KEY && push(false), until);
  window.addEventListener("blur", () => push(false), until);
  events.on("company", show);
}
