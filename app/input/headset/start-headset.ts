import type { Company } from "../../guide/company.ts";
import type { Stay } from "../../room/stay.ts";
import type { Device } from "../device.ts";
import { Headset } from "./headset.ts";

/** The page inside a headset: what it shows there, and the device that its hands and controllers make. */
export function startHeadset({ peer, stage, stance, display, messages, events, signal }: Stay): Device {
  let company: Company | undefined;
  events.on("company", (seen) => {
    company = seen;
  });
  events.on("frame", ({ status, cues, situation, elapsedMs }) => {
    if (stage.inHeadset && company) display.show(status, company, cues.eyes, situation.scene.start, elapsedMs);
    else display.hide();
  });
  signal.addEventListener("abort", () => display.hide());
  return new Headset(peer, stance, messages, stage.element.renderer.xr);
}
