import { byId, setText } from "../dom.ts";
import { isForTheGarden } from "../input/screen/keyboard.ts";
import type { Stay } from "../room/stay.ts";
import { onHold } from "./buttons.ts";

const TALK_KEY = "KeyV";

/** The microphone's button, and push to talk. */
export function startMicrophoneButton({ voices, settings, events, signal }: Stay): void {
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
