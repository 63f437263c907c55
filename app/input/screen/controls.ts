import type { Hand } from "../../../peer/types.ts";
import type { Controls, HowTo } from "../device.ts";

/** How one kind of input is spoken of. */
export interface Wording {
  controls: Controls;
  howTo: HowTo;
  /** What to do to let go, with one hand or with either. */
  letGo(hand?: Hand): string;
}

export const LET_GO_KEYS: Record<Hand, string> = { left: "Q", right: "E" };

export const AT_A_DESK: Wording = {
  controls: [
    ["Click or Space", "go there and take, place or work"],
    ["Drag or arrows", "look around"],
    ["W A S D", "walk"],
    ["Q / E", "let go, left / right"],
    ["T / Z", "change attachment / turn a part"],
    ["R / F", "lift, or pressing hand, up / down"],
    ["G / X", "point (hold) / mark a spot"],
    ["Enter", "chat"],
    ["M", "capture the mouse"],
  ],
  howTo: {
    take: "Click it, and you walk there and take it. Drag to look around.",
    place: "Click the outline.",
    carry: "Click the end of the outline where yours should go.",
    letGo: "Q lets go with the left hand, and E with the right.",
    work: "Click the ring.",
    changeAttachment: "Press T.",
    lay: "Click the wood to hold it there. Z turns it, and Q or E lets go.",
    drill: "Click the spot on the wood.",
    pin: "Click the spot on the wood.",
    menu: "Open the menu.",
    press: "Click it, and you walk round and press. Q or E lets go.",
    raise: "Hold R to raise your hand, and F to lower it.",
    bear: "Walk with W A S D, and drag to look around. Your hand keeps it level.",
  },
  letGo: (hand) => `let go with ${hand ? LET_GO_KEYS[hand] : "Q or E"}`,
};

export const BY_TOUCH: Wording = {
  controls: [
    ["Tap", "go there and take, place or work"],
    ["Drag", "look around"],
    ["Stick", "walk"],
    ["Up / Down", "ride the lift, or move a pressing hand"],
    ["Point", "hold it to point at the dot"],
    ["Mark", "then tap a spot, to say “here”"],
  ],
  howTo: {
    take: "Tap it, and you walk there and take it. Drag to look around.",
    place: "Tap the outline.",
    carry: "Tap the end of the outline where yours should go.",
    letGo: "Tap “Let go”, below.",
    work: "Tap the ring.",
    changeAttachment: "Tap “Change attachment”, below.",
    lay: "Tap the wood to hold it there. Then tap “Turn it” or “Let go”, below.",
    drill: "Tap the spot on the wood.",
    pin: "Tap the spot on the wood.",
    menu: "Tap “Menu”.",
    press: "Tap it, and you walk round and press.",
    raise: "Hold “Up” to raise your hand, and “Down” to lower it.",
    bear: "Walk with the stick, and drag to look around. Your hand keeps it level.",
  },
  letGo: () => "tap “Let go” first",
};
