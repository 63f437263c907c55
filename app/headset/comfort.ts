import type { Item, Section } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import { controlsOf, type InputKind } from "./input/controls.ts";

export const movementItems = (settings: Settings): Item[] => [
  settings.choice("movement", "Movement", { teleport: "Teleport", smooth: "Smooth" }),
  settings.choice("turning", "Turning", { snap: "Snap", smooth: "Smooth" }),
  settings.toggle("vignette", "Narrow the view while it slides"),
  settings.toggle("seated", "Seated"),
  settings.choice("mainHand", "Main hand", { left: "Left", right: "Right" }),
];

export function comfortSections(settings: Settings, kind: InputKind): Section[] {
  return [
    {
      heading: "In the headset",
      items: [...movementItems(settings), settings.toggle("gripToggles", "Keep hold until the next squeeze")],
    },
    {
      heading: "Controls",
      items: controlsOf(kind, settings.values).map(([control, action]) => ({
        type: "note",
        text: `${control}: ${action}.`,
      })),
    },
  ];
}
