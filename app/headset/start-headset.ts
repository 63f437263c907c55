import type { Peer } from "../../assembly/api.ts";
import type { Chat } from "../guide/chat.ts";
import type { Company } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import type { Device } from "../input/device.ts";
import type { Stance } from "../input/stance.ts";
import type { Menu } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import type { SessionEvents } from "../session-events.ts";
import type { Voices } from "../sound/voices.ts";
import { comfortSections } from "./comfort.ts";
import { type DisplayContext, HeadsetSession } from "./input/session.ts";

interface HeadsetContext extends DisplayContext {
  peer: Peer;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  voices: Voices;
  chat: Chat;
  events: SessionEvents;
}

/** The page inside a headset: what it shows there, and the device that its hands, controllers and gaze make. */
export function startHeadset(context: HeadsetContext): Device {
  const { peer, stance, messages, settings, menu, voices, chat, events } = context;
  const session = new HeadsetSession(context, { peer, stance, messages, settings, menu, voices, chat }, () =>
    voices.ears.wake(),
  );
  let warnings: Company["warnings"] = [];
  let recording: Company["recording"];

  menu.add("Comfort", () => (session.headset ? comfortSections(settings, session.headset.kind) : []));
  menu.add("Room", () => {
    // The menu hides the caption, and the notice of a recording with it.
    const texts = [...(recording ? [`${recording}.`] : []), ...warnings.map(({ text }) => text)];
    return session.headset && texts.length > 0
      ? [{ heading: "Warnings", items: texts.map((text) => ({ type: "note", text })) }]
      : [];
  });
  events.on("company", (company) => {
    ({ warnings, recording } = company);
  });
  events.on("frame", ({ status, cues, elapsedMs }) =>
    session.show({ status, said: chat.fresh, warnings, recording, eyes: cues.eyes }, elapsedMs),
  );
  return session;
}
