type Controls = readonly (readonly [control: string, action: string])[];

export const DESKTOP_CONTROLS: Controls = [
  ["Click or Space", "go there and take, place or work"],
  ["Drag or arrows", "look around"],
  ["W A S D", "walk"],
  ["Q / E", "let go, left / right"],
  ["T", "change attachment"],
  ["R / F", "lift up / down"],
  ["M", "capture the mouse"],
];

export const HEADSET_CONTROLS: Controls = [
  ["Grip", "hold; open to let go"],
  ["Trigger", "work the tool"],
  ["A or X", "change attachment"],
  ["Left stick", "walk"],
  ["Right stick forward", "aim, then release to teleport"],
  ["Right stick sideways", "turn"],
  ["B / Y", "lift up / down"],
];
