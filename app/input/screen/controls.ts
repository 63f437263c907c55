import type { Hand } from "../../../peer/types.ts";
import type { Step } from "../../guide/next-step.ts";
import { type Holding, heldBy, type Situation } from "../../guide/situation.ts";
import type { Controls, Hint, HowTo } from "../device.ts";

/** How one kind of input is spoken of. */
export interface Wording {
  controls: Controls;
  howTo: Omit<HowTo, "letGo">;
  /** What to do to let go, of one thing or of either. */
  letGo(holding?: Holding): string;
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
    ["Wheel", "look closer"],
    ["Enter", "chat"],
    ["M", "capture the mouse"],
  ],
  howTo: {
    take: "Click it, and you walk there and take it. Drag to look around.",
    place: "Click under the arrow.",
    carry: "Click the ring under the arrow.",
    turn: "Press Z.",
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
  letGo: (holding) => `press ${holding ? LET_GO_KEYS[holding.hand] : "Q or E"} to let go`,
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
    place: "Tap under the arrow.",
    carry: "Tap the ring under the arrow.",
    turn: "Tap “Turn it”, below.",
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
  letGo: (holding) => `tap “Let go${holding ? ` of ${holding.entity.attachment ?? holding.kind.label}` : ""}”, below`,
};

export function hintIn({ howTo, letGo }: Wording, { action, hand }: Step, situation: Situation): Hint | undefined {
  if (action !== "letGo") return action && { text: howTo[action] };
  const phrase = letGo(heldBy(situation).find((holding) => holding.hand === hand));
  return { text: `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}.` };
}
