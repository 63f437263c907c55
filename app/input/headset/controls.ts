import type { Controls, HowTo } from "../device.ts";

export const HEADSET_CONTROLS: Controls = [
  ["Grip", "hold; open to let go"],
  ["Trigger", "work the tool"],
  ["A or X", "change attachment"],
  ["Left stick", "walk"],
  ["Right stick forward", "aim, then release to teleport"],
  ["Right stick sideways", "turn"],
  ["B / Y", "lift up / down"],
];

export const WITH_CONTROLLERS: HowTo = {
  take: "Go to it with the sticks, put your hand in its ring, and hold the grip.",
  place: "Keep holding the grip, and bring it close. It snaps in.",
  carry: "Walk with the left stick, and keep pace with your partner.",
  letGo: "Open the grip.",
  work: "Put the tool's tip in the ring, and pull the trigger.",
  changeAttachment: "Press A or X.",
  menu: "Open the menu.",
};
