import { byId, element, make, setText } from "../dom.ts";
import type { Controls, Device } from "../input/device.ts";
import { listenToScreen } from "../input/screen/listen.ts";
import { type Aim, ScreenDevice } from "../input/screen/screen-device.ts";
import type { Stance } from "../input/stance.ts";
import { type ChatLineContext, startChatLine } from "./chat-line.ts";
import { CloserView } from "./closer-view.ts";
import { type CompanyPanelContext, startCompanyPanel } from "./company-panel.ts";
import { offerHeadset } from "./enter-vr.ts";
import { fitLens } from "./lens.ts";
import { type MenuDialogContext, startMenuDialog } from "./menu-dialog.ts";
import { type MicrophoneButtonContext, startMicrophoneButton } from "./microphone-button.ts";
import { showSignpost } from "./signpost.ts";
import { startTaskPanel, type TaskPanelContext } from "./task-panel.ts";
import { startTouchControls, type TouchControlsContext } from "./touch-controls.ts";

interface FlatContext
  extends MicrophoneButtonContext,
    TaskPanelContext,
    CompanyPanelContext,
    TouchControlsContext,
    MenuDialogContext,
    ChatLineContext {
  stance: Stance;
}

/** The page outside a headset: its panels, and the device that a keyboard, mouse or touch screen makes. */
export function startFlat(context: FlatContext): Device {
  const { peer, stage, stance, messages, settings, menu, events, signal } = context;
  const input = listenToScreen(context);

  const device = new ScreenDevice(peer, stance, messages, settings, input, stage.camera);
  startTaskPanel(context);
  startCompanyPanel(context);
  startMenuDialog(context);
  startMicrophoneButton(context);
  startChatLine(context);
  startTouchControls(context, input);
  keepKeysForTheGarden(signal);
  void offerHeadset(context);
  menu.add("Comfort", () =>
    stage.inHeadset
      ? []
      : [
          {
            items: [
              settings.choice("mainHand", "Main hand", { right: "Right", left: "Left" }),
              settings.toggle("looksCloser", "Look closer at small work"),
            ],
          },
        ],
  );

  const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");
  const closer = new CloserView();
  byId("stage").addEventListener("wheel", ({ deltaY }) => closer.roll(deltaY), { signal, passive: true });
  let { byTouch } = input;
  layOut(byTouch, device.wording.controls);
  const stopFolding = events.on("frame", ({ status: { hands } }) => {
    if (!hands.left && !hands.right) return;
    // The list of controls would cover what is carried.
    element("help", HTMLDetailsElement).open = false;
    stopFolding();
  });
  events.on("frame", (frame) => {
    if (byTouch !== input.byTouch) layOut(input.byTouch, device.wording.controls);
    byTouch = input.byTouch;
    device.reducesMotion = lessMotion.matches;
    showAim(stage.inHeadset ? undefined : device.aim);
    if (stage.inHeadset) return;
    closer.follow(frame, settings.values.looksCloser && !lessMotion.matches);
    fitLens(stage.camera, closer.zoom);
    showSignpost(settings.values.hints && !menu.page ? frame.way : undefined);
  });
  signal.addEventListener("abort", () => {
    showAim(undefined);
    showSignpost(undefined);
  });
  return device;
}

/** A touch screen has no room for the invitation and the list of controls, so there they move into the menu. */
function layOut(byTouch: boolean, controls: Controls): void {
  byId("room").classList.toggle("touch", byTouch);
  byId(byTouch ? "menu-page" : "company").prepend(byId("sharing"));
  listControls(byId(byTouch ? "menu-page" : "guide"), controls);
}

export function listControls(parent: HTMLElement, controls: Controls): void {
  const help = element("help", HTMLDetailsElement);
  parent.append(help);
  help.open = matchMedia("(min-width: 60em) and (min-height: 36em)").matches;
  byId("controls").replaceChildren(
    ...controls.flatMap(([control, action]) => [
      make("dt", { textContent: control }),
      make("dd", { textContent: action }),
    ]),
  );
}

/** Space and Enter would otherwise go on pressing whichever button was last clicked. */
export function keepKeysForTheGarden(signal: AbortSignal): void {
  const dropFocus = ({ target, detail }: MouseEvent): void => {
    const button = target instanceof Element && target.closest<HTMLElement>("button, summary");
    if (button && detail > 0 && !button.closest("dialog")) button.blur();
  };
  byId("room").addEventListener("click", dropFocus, { signal, capture: true });
  byId("stage").tabIndex = 0;
}

function showAim(aim: Aim | undefined): void {
  const label = byId("aim");
  byId("crosshair").hidden = !aim?.atCentre;
  byId("stage").classList.toggle("aiming", Boolean(aim?.label));
  label.hidden = !aim?.label;
  if (!aim?.label) return;
  setText(label, aim.label);
  label.style.left = `${(1 + aim.pointer.x) * 50}%`;
  label.style.top = `${(1 - aim.pointer.y) * 50}%`;
}
