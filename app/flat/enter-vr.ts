import { byId } from "../dom.ts";
import type { Stage } from "../drawing/stage.ts";
import type { Messages } from "../guide/messages.ts";
import type { SessionEvents } from "../session-events.ts";
import type { Voices } from "../sound/voices.ts";

interface EnterVrContext {
  stage: Stage;
  messages: Messages;
  /** A replay has neither of these. */
  voices?: Voices;
  events?: SessionEvents;
  signal: AbortSignal;
}

/** Shows the way into a headset, if there is one. Some cannot ask for the microphone inside, so it is offered first. */
export async function offerHeadset({ stage, messages, voices, events, signal }: EnterVrContext): Promise<void> {
  const isSupported = await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false);
  if (!isSupported || signal.aborted) return;
  const [plain, withVoice] = [byId("enter-vr"), byId("enter-vr-talking")];
  const enter = async (failure: string): Promise<void> => {
    try {
      await stage.element.enterVR();
    } catch {
      messages.say(failure);
    }
  };
  const askThenEnter = async (): Promise<void> => {
    await voices?.ask();
    // A slow answer uses up the press that would have allowed it.
    if (voices?.microphone === "on") await enter("your microphone is on. Now press Enter VR");
  };
  const failure = "the headset did not start: check that it is on, and that this page may use it";
  plain.hidden = false;
  plain.addEventListener("click", () => enter(failure), { signal });
  withVoice.addEventListener("click", askThenEnter, { signal });
  events?.on("company", () => {
    withVoice.hidden = voices?.microphone !== "off";
  });
  signal.addEventListener("abort", () => {
    plain.hidden = withVoice.hidden = true;
  });
}
