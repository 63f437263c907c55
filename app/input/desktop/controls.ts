import type { Controls, HowTo } from "../device.ts";

export const DESKTOP_CONTROLS: Controls = [
  ["Click or Space", "go there and take, place or work"],
  ["Drag or arrows", "look around"],
  ["W A S D", "walk"],
  ["Q / E", "let go, left / right"],
  ["T", "change attachment"],
  ["R / F", "lift up / down"],
  ["M", "capture the mouse"],
];

export const WITH_A_MOUSE: HowTo = {
  take: "Click it, and you walk there and take it. Drag to look around.",
  place: "Click the outline.",
  carry: "Click the end of the outline where yours should go.",
  letGo: "Q lets go with the left hand, and E with the right.",
  work: "Click the ring.",
  changeAttachment: "Press T.",
  menu: "Open the menu.",
};
