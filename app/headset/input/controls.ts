import type { Hand } from "../../../peer/types.ts";
import type { Controls, HowTo } from "../../input/device.ts";

export type InputKind = "controllers" | "hands" | "gaze" | "gaze and hands";

export interface Habits {
  mainHand: Hand;
  gripToggles: boolean;
  movement: "teleport" | "smooth";
}

const OPEN_THE_MENU = "Aim a hand at Menu, below, and pinch.";
const LOOK_AT_THE_MENU = "Look at Menu, below, and pinch.";

const sidesOf = (main: Hand) =>
  main === "right" ? { other: "left", up: "B", down: "Y" } : { other: "right", up: "Y", down: "B" };

const goingByHand = ({ movement }: Habits): string =>
  movement === "smooth" ? "Pinch the air and draw your hand the way to go" : "Hold a pinch to aim, and open it to jump";

export function howToWith(kind: InputKind, habits: Habits): HowTo {
  const { mainHand, gripToggles } = habits;
  const { other } = sidesOf(mainHand);
  const place = `${gripToggles ? "Bring" : "Keep hold, and bring"} it close. It snaps in.`;
  const raise = "Keep pressing, and raise your hand slowly. Draw it back to let go.";
  const lay = "Hold it flat against the other wood.";
  if (kind === "controllers") {
    return {
      lay,
      drill: "Put the tool's tip to the wood, and pull the trigger.",
      pin: "Put its point to the wood, and pull the trigger.",
      press: "Push a controller a little way into the side. It shakes more as you press harder.",
      raise,
      bear: `Walk with the ${other} stick, and keep your hand as high as your partner's.`,
      take: `Go to it with the sticks, put your hand in its ring, and ${gripToggles ? "press" : "hold"} the grip.`,
      place,
      carry: `Walk with the ${other} stick, and keep pace with your partner.`,
      letGo: gripToggles ? "Press the grip again." : "Open the grip.",
      work: "Put the tool's tip in the ring, and pull the trigger.",
      changeAttachment: "Press A or X.",
      menu: `Press the ${other} stick in.`,
    };
  }
  if (kind === "gaze") {
    return {
      take: "Look at it and pinch. You go there and take it.",
      press: "Look at it and pinch. You go there and press.",
      raise: "Look at Hand up, below, and hold a pinch.",
      bear: "Look at the path a little way ahead, and pinch.",
      place: "Look at the outline, and pinch.",
      carry: "Look at the end of the outline where yours should go, and pinch.",
      letGo: "Look at Let go, below, and pinch.",
      work: "Look at the ring, and pinch.",
      changeAttachment: "Look at Attachment, below, and pinch.",
      lay: "Look at the wood, and pinch. Turn it, below, turns it.",
      drill: "Look at the spot on the wood, and pinch.",
      pin: "Look at the spot on the wood, and pinch.",
      menu: LOOK_AT_THE_MENU,
    };
  }
  const byGaze = kind === "gaze and hands";
  const carry = byGaze
    ? "Look where to go, and pinch with your free hand."
    : "Pinch the air with your free hand, and draw it the way to walk.";
  return {
    take: `${byGaze ? "Look at it and pinch to go there" : goingByHand(habits)}. Then pinch or make a fist in its ring.`,
    place,
    carry,
    bear: `${carry} Keep level.`,
    press: "Lay your palm flat on the side, and push a little way in. The ring grows as you press.",
    raise,
    letGo: `${gripToggles ? "Close your hand and open it" : "Open your hand"}. For the tool, pinch Let go, below.`,
    work: "Put the tool's tip in the ring, and pinch with that hand.",
    changeAttachment: "Pinch the tool with your other hand, or pinch Attachment, below.",
    lay,
    drill: "Put the tool's tip to the wood, and pinch with that hand.",
    pin: "Keep it against the wood for a moment.",
    menu: byGaze ? LOOK_AT_THE_MENU : OPEN_THE_MENU,
  };
}

export function controlsOf(kind: InputKind, habits: Habits): Controls {
  const { mainHand } = habits;
  const { other, up, down } = sidesOf(mainHand);
  const byTouch: Controls = [
    ["Pinch or fist in a ring", "take hold"],
    ["Pinch with the tool at a ring", "work it"],
    ["Pinch the tool with the other hand", "change attachment"],
    ["Point a finger", "show the others; keep it still to mark the spot"],
  ];
  const controls: Record<InputKind, Controls> = {
    controllers: [
      ["Grip", "take hold"],
      ["Trigger", "work the tool; with an empty hand, point"],
      ["A or X", "change attachment; while pointing, mark the spot"],
      [`The ${other} stick`, "walk; press it in for the menu"],
      [`The ${mainHand} stick`, "forward to teleport, sideways to turn; press it in for the microphone"],
      [`${up} / ${down}`, "lift up / down"],
    ],
    hands: [...byTouch, ["To move", goingByHand(habits).toLowerCase()]],
    "gaze and hands": [...byTouch, ["Look and pinch", "go there"]],
    gaze: [["Look and pinch", "go there, and take, place or work"]],
  };
  return controls[kind];
}
