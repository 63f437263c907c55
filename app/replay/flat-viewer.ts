import { byId } from "../dom.ts";
import { offerHeadset } from "../flat/enter-vr.ts";
import { keepKeysForTheGarden, listControls } from "../flat/flat.ts";
import { fitLens } from "../flat/lens.ts";
import { clearStatus, showStatus } from "../flat/task-panel.ts";
import { startWalkingPad } from "../flat/touch-controls.ts";
import type { Controls } from "../input/device.ts";
import { listenToScreen } from "../input/screen/listen.ts";
import { fieldOf } from "../input/screen/sight-line.ts";
import { Walker } from "../input/screen/walker.ts";
import { OPEN_GROUND, paceWith } from "../input/stance.ts";
import { startPlayerBar } from "./player-bar.ts";
import type { Viewer, Viewing } from "./viewing.ts";

const CONTROLS: Controls = [
  ["Click or Space", "pause or play"],
  ["Drag or arrows", "look around"],
  ["W A S D", "walk"],
  ["R / F", "lift up / down"],
  ["M", "capture the mouse"],
];

/** Watching with a keyboard, mouse or touch screen. */
export function startFlatViewer(viewing: Viewing): Viewer {
  const { stage, stance, playhead, signal } = viewing;
  const [input, walker, room] = [listenToScreen(viewing), new Walker(stance, OPEN_GROUND), byId("room")];

  startWalkingPad(input, signal);
  keepKeysForTheGarden(signal);
  void offerHeadset(viewing);
  listControls(byId("guide"), CONTROLS);
  const showBar = startPlayerBar(viewing);
  room.classList.add("replaying");
  signal.addEventListener("abort", () => {
    room.classList.remove("replaying");
    clearStatus();
  });

  return {
    move({ elapsedMs }) {
      const intent = input.read();
      walker.steer(intent, paceWith([], false), elapsedMs / 1000);
      for (const { command } of intent.commands) if (command === "act") playhead.toggle();
      const { eyes } = walker;
      return {
        body: { head: eyes },
        cues: { eyes, field: fieldOf(stage.camera), hintFor: () => undefined, chosen: [] },
      };
    },
    show({ status }) {
      room.classList.toggle("touch", input.byTouch);
      fitLens(stage.camera);
      showStatus(status);
      showBar();
    },
  };
}
