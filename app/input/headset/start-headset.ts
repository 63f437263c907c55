import type { Company } from "../../guide/company.ts";
import { Boards } from "../../headset/boards.ts";
import { comfortSections } from "../../headset/comfort.ts";
import { canvasRuler } from "../../headset/paint-panel.ts";
import type { Stay } from "../../room/stay.ts";
import type { Device } from "../device.ts";
import { Headset } from "./headset.ts";
import { readSenses } from "./senses.ts";

/** The page inside a headset: what it shows there, and the device that its hands, controllers and gaze make. */
export function startHeadset(stay: Stay): Device {
  const { peer, stage, stance, display, messages, settings, menu, voices, chat, events, signal } = stay;
  const { xr } = stage.element.renderer;
  const boards = new Boards(menu, canvasRuler());
  let headset: Headset | undefined;
  let warnings: Company["warnings"] = [];

  const enter = (space: XRReferenceSpace): Headset => {
    const entered = new Headset({ peer, stance, messages, settings, menu, voices }, boards);
    voices.ears.wake();
    space.addEventListener("reset", () => entered.recentre(), { signal });
    return entered;
  };
  const leave = (): void => {
    headset?.leave();
    headset = undefined;
    display.hide();
  };
  xr.addEventListener("sessionend", leave);
  signal.addEventListener("abort", () => {
    xr.removeEventListener("sessionend", leave);
    display.hide();
  });

  menu.add("Comfort", () => (headset ? comfortSections(settings, headset.kind) : []));
  menu.add("Room", () =>
    headset && warnings.length > 0
      ? [{ heading: "Warnings", items: warnings.map(({ text }) => ({ type: "note", text })) }]
      : [],
  );
  events.on("company", (company) => {
    warnings = company.warnings;
  });
  events.on("frame", ({ status, cues, elapsedMs }) => {
    if (!headset) return;
    const isSliding = headset.legs.hasSlid && settings.values.vignette;
    const { rays } = headset.asked;
    const [floor, said] = [stance.pose, chat.fresh];
    display.show({ status, said, warnings, boards, rays, isSliding, floor, eyes: cues.eyes }, elapsedMs);
  });

  return {
    update(situation, elapsedMs) {
      const frame: XRFrame | null = xr.getFrame();
      const space = xr.getReferenceSpace();
      const senses = frame && space && readSenses(frame, space);
      if (!space || !senses) return undefined;
      headset ??= enter(space);
      return headset.update(senses, situation, elapsedMs);
    },
  };
}
