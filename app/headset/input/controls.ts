import { HANDS, type Hand } from "../../../peer/types.ts";
import type { Action } from "../../guide/next-step.ts";
import type { Holding } from "../../guide/situation.ts";
import type { ControlCue, Controls, Hint, HowTo } from "../../input/device.ts";

export type InputKind = "controllers" | "hands" | "gaze" | "gaze and hands";
/** A step's action, or what must come first: to `go` there, to `step` nearer, to `walk` there with a load, or to ride the lift. */
export type Move = Action | "go" | "step" | "walk" | "rise" | "sink";

export interface Habits {
  mainHand: Hand;
  gripToggles: boolean;
  movement: "teleport" | "smooth";
}

interface HandState extends Habits {
  /** The one that the step is about. */
  hand: Hand | undefined;
  held: Holding[];
  isLatched(hand: Hand): boolean;
}

const otherThan = (hand: Hand): Hand => (hand === "left" ? "right" : "left");
const UPPER = { left: "Y", right: "B" };
const LOWER = { left: "X", right: "A" };
const PALM_UP = "Turn a palm toward you, and touch";
const RAISE = "Keep pressing, and raise your hand slowly. Draw it back to let go.";
const LAY = "Hold it flat against the other wood.";
const TURN = "Turn your hand until it lies as its outline does, or pass it to your other hand.";
const PLACE = "Hold it at the arrow, or above one that is low down. It goes in by itself.";

const goingByHand = ({ movement }: Habits): string =>
  movement === "smooth"
    ? "Pinch the air and draw your hand the way to go"
    : "Hold a pinch still to aim at the ground, and open it to jump";

const BY_GAZE: HowTo = {
  take: "Look at it and pinch. You go there and take it.",
  press: "Look at it and pinch. You go there and press.",
  raise: "Look at Hand up, below, and hold a pinch.",
  bear: "Look at the path a little way ahead, and pinch.",
  place: "Look at the outline, and pinch.",
  carry: "Look at the ring under the arrow, and pinch.",
  letGo: "Look at Let go, below, and pinch.",
  turn: "Look at Turn it, below, and pinch.",
  work: "Look at the ring, and pinch.",
  changeAttachment: "Look at Attachment, below, and pinch.",
  lay: "Look at the wood, and pinch. Turn it, below, turns it.",
  drill: "Look at the spot on the wood, and pinch.",
  pin: "Look at the spot on the wood, and pinch.",
  menu: "Look at Menu, below, and pinch.",
};

function withControllers({ mainHand, gripToggles, held, isLatched, hand = mainHand }: HandState): Record<Move, Hint> {
  const other = otherThan(mainHand);
  const free = [other, mainHand].find((each) => held.every((holding) => holding.hand !== each)) ?? other;
  const tool = held.find(({ kind }) => kind.tool)?.hand ?? mainHand;
  const on = (side: Hand, control: ControlCue["control"], label: string, text: string): Hint => ({
    text,
    control: { hand: side, control, label },
  });
  const walk = (more: string): Hint => on(other, "stick", "Push to walk", `Walk with the ${other} stick${more}.`);
  const go = `Push the ${mainHand} stick forward, aim at the ground, and let it go to jump. Sideways turns you.`;
  const letGo = isLatched(hand) ? `Squeeze the ${hand} grip, then open it.` : `Open the ${hand} grip.`;
  return {
    go: on(mainHand, "stick", "Forward to jump", go),
    step: walk(", a step nearer"),
    walk: walk(", and keep pace with your partner"),
    rise: on(mainHand, "upper", "Lift up", `It is too high. Hold ${UPPER[mainHand]} to ride the lift up.`),
    sink: on(other, "upper", "Lift down", `Hold ${UPPER[other]} to bring the lift down.`),
    take: on(free, "grip", "Squeeze to take", `Point at its ring, and ${gripToggles ? "press" : "hold"} the grip.`),
    place: { text: PLACE },
    carry: { text: PLACE },
    turn: { text: TURN },
    letGo: on(hand, "grip", "Let go", letGo),
    work: on(tool, "trigger", "Pull to work", "Point the tool at the ring, and pull the trigger."),
    changeAttachment: on(tool, "lower", "Attachment", `Press ${LOWER[tool]}.`),
    menu: on(other, "stick", "Press for the menu", `Press the ${other} stick in.`),
    lay: { text: LAY },
    drill: { text: "Put the tool's tip to the wood, and pull the trigger." },
    pin: { text: "Put its point to the wood, and pull the trigger." },
    press: { text: "Push a controller a little way into the side. It shakes more as you press harder." },
    raise: { text: RAISE },
    bear: walk(", and keep your hand as high as your partner's"),
  };
}

function withHands(state: HandState, byGaze: boolean): Record<Move, string> {
  const { held, isLatched, hand = state.mainHand } = state;
  const isTool = held.some((holding) => holding.hand === hand && holding.kind.tool);
  const opening = isLatched(hand) ? `Close your ${hand} hand, then open it.` : `Open your ${hand} hand.`;
  const walk = byGaze
    ? "Look where to go, and pinch with your free hand."
    : "Pinch the air with your free hand, and draw it the way to walk.";
  const go = byGaze ? "Look at it and pinch, to go there." : `${goingByHand(state)}.`;
  return {
    go,
    step: go,
    walk,
    rise: "It is too high. Stretch a hand up toward it, and the lift takes you.",
    sink: "Stretch a hand down, and the lift comes down.",
    take: "Point your hand at its ring and pinch, or make a fist in it. Keep your hand closed.",
    place: PLACE,
    carry: PLACE,
    turn: TURN,
    letGo: isTool ? `${PALM_UP} Let go.` : opening,
    work: "Point the tool at the ring, and pinch with that hand.",
    changeAttachment: held.length < HANDS.length ? "Pinch the tool with your other hand." : `${PALM_UP} Attachment.`,
    menu: `${PALM_UP} Menu.`,
    lay: LAY,
    drill: "Put the tool's tip to the wood, and pinch with that hand.",
    pin: "Keep it against the wood for a moment.",
    press: "Lay your palm flat on the side, and push a little way in. The ring grows as you press.",
    raise: RAISE,
    bear: `${walk} Keep level.`,
  };
}

export function hintOn(kind: InputKind, move: Move, state: HandState): Hint | undefined {
  if (kind === "controllers") return withControllers(state)[move];
  const texts: Partial<Record<Move, string>> = kind === "gaze" ? BY_GAZE : withHands(state, kind !== "hands");
  const text = texts[move];
  return text === undefined ? undefined : { text };
}

export function controlsOf(kind: InputKind, habits: Habits): Controls {
  const { mainHand } = habits;
  const other = otherThan(mainHand);
  const wrist = ["Turn a palm toward you", "show the buttons on that wrist"] as const;
  const byTouch: Controls = [
    wrist,
    ["Pinch at a ring, from up to two metres", "take hold, or work the tool"],
    ["Pinch the tool with the other hand", "change attachment"],
    ["Point a finger", "show the others; keep it still to mark the spot"],
  ];
  const controls: Record<InputKind, Controls> = {
    controllers: [
      wrist,
      ["Grip", "take hold, from up to two metres; the tool stays until the next squeeze"],
      ["Trigger", "work the tool; with an empty hand, point"],
      ["A or X", "change attachment; while pointing, mark the spot"],
      [`The ${other} stick`, "walk; press it in for the menu"],
      [`The ${mainHand} stick`, "forward to teleport, which the trigger cancels; sideways to turn"],
      [`${UPPER[mainHand]} / ${UPPER[other]}`, "lift up / down"],
    ],
    hands: [...byTouch, ["To move", `${goingByHand(habits).toLowerCase()}; a fist cancels`]],
    "gaze and hands": [...byTouch, ["Look and pinch", "go there"]],
    gaze: [["Look and pinch", "go there, and take, place or work"]],
  };
  return controls[kind];
}
