import { Desktop } from "../input/desktop/desktop.ts";
import { KeyboardAndMouse } from "../input/desktop/keyboard-and-mouse.ts";
import type { Device } from "../input/device.ts";
import type { Stay } from "../room/stay.ts";
import { download } from "../storage/files.ts";
import { startMenuDialog } from "./menu-dialog.ts";
import { Panels } from "./panels.ts";

/** The page outside a headset: its panels, and the device that a keyboard, mouse or touch screen makes. */
export function startFlat(stay: Stay): Device {
  const { peer, stage, stance, visit, invitation, messages, events, signal } = stay;
  const panels = new Panels(visit.code, invitation, signal, {
    copied: (copied) =>
      copied ? messages.say("invitation copied", "news") : messages.say("copy the selected link by hand"),
    save: () => peer.scene && download(peer.save(), peer.scene.name),
  });
  const input = new KeyboardAndMouse(stage.element.canvas, signal, () =>
    messages.say("the browser kept the mouse: drag to look around"),
  );
  const desktop = new Desktop(peer, stance, messages, input, stage.camera);
  events.on("company", (company) => panels.showCompany(company));
  events.on("frame", ({ status }) => {
    panels.show(status);
    panels.showAim(stage.inHeadset ? undefined : desktop.aim);
  });
  startMenuDialog(stay);
  void offerHeadset(stay, panels);
  return desktop;
}

async function offerHeadset({ stage, messages }: Stay, panels: Panels): Promise<void> {
  if (!(await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false))) return;
  panels.offerHeadset(async () => {
    try {
      await stage.element.enterVR();
    } catch {
      messages.say("the headset did not start: check that it is on, and that this page may use it");
    }
  });
}
