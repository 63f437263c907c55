import type { Company } from "../../guide/company.ts";
import { comfortSections } from "../../headset/comfort.ts";
import type { Stay } from "../../room/stay.ts";
import type { Device } from "../device.ts";
import { HeadsetSession } from "./session.ts";

/** The page inside a headset: what it shows there, and the device that its hands, controllers and gaze make. */
export function startHeadset(stay: Stay): Device {
  const { peer, stance, messages, settings, menu, voices, chat, events } = stay;
  const session = new HeadsetSession(stay, { peer, stance, messages, settings, menu, voices }, () =>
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
