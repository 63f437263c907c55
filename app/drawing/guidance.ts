import {
  addScaled,
  clamp,
  compose,
  distance,
  fromDegrees,
  type Pose,
  toWorld,
  UP,
  type Vec3,
} from "../../peer/math.ts";
import { type Body, HANDS } from "../../peer/types.ts";
import type { Arc, ControlCue } from "../input/device.ts";
import { sideOf } from "../input/stance.ts";
import { at, type Brush } from "./brush.ts";
import { wristOf } from "./hands.ts";
import type { Tags } from "./tags.ts";

const GOLD = "#ffe14d";
const AIM = "#8ff3ff";
const NOWHERE = "#ff6b6b";
const FACING_UP = fromDegrees([90, 0, 0]);
/** Before the eyes, and out from the middle of the view. */
const POINTER = { metres: 1, out: 0.2 };

function arrow(brush: Brush, tail: Vec3, tip: Vec3): void {
  const length = distance(tail, tip);
  const neck = addScaled(tail, addScaled(tip, tail, -1), 0.45);
  brush.span("cone", neck, tip, length * 0.5, GOLD, "marker");
  brush.span("tube", tail, neck, length * 0.18, GOLD, "marker");
}

/** It shows through anything, and keeps its size in the view. */
export function drawArrowOn(brush: Brush, target: Vec3, eyes: Pose, timeMs: number): void {
  const length = clamp(0.085 * distance(target, eyes.position), 0.07, 1.2);
  // Down the view, and not the world, so that it is never seen end on.
  const above = (share: number): Vec3 => toWorld({ ...eyes, position: target }, [0, length * share, 0]);
  const gap = 0.6 + 0.12 * Math.sin(timeMs / 220);
  arrow(brush, above(gap + 1), above(gap));
}

/** For a headset, which has no edge of the screen to put a sign at. `way` is in radians from the right. */
export function drawPointer(brush: Brush, eyes: Pose, way: number, timeMs: number): void {
  const out = (metres: number): Vec3 =>
    toWorld(eyes, [metres * Math.cos(way), metres * Math.sin(way), -POINTER.metres]);
  const start = POINTER.out + 0.01 * Math.sin(timeMs / 220);
  arrow(brush, out(start), out(start + 0.1));
}

export function drawArc(brush: Brush, { points, landing }: Arc): void {
  for (const dot of points) brush.ball(dot, 0.03, landing ? AIM : NOWHERE, "marker");
  const pose = landing && { position: landing, orientation: FACING_UP };
  if (pose) brush.draw({ shape: "ring", material: "marker", size: [0.6, 0.6, 0.2], pose, colour: AIM });
}

/** On a right controller, from the middle of its handle. */
const CONTROLS: Record<ControlCue["control"], Vec3> = {
  trigger: [0, 0.022, -0.062],
  grip: [-0.022, -0.002, -0.005],
  stick: [0.012, 0.072, -0.04],
  upper: [-0.017, 0.06, -0.042],
  lower: [-0.011, 0.06, -0.018],
};

/** A controller in the hand, with one of its controls lit and named. */
export function drawControl(
  brush: Brush,
  tags: Tags,
  body: Body,
  { hand, control, label }: ControlCue,
  timeMs: number,
): void {
  const palm = body[hand];
  if (!palm) return;
  const on = ([x, y, z]: Vec3): Vec3 => toWorld(palm, [x * sideOf(hand), y, z]);
  brush.rod(on([0, -0.05, 0.02]), on([0, 0.04, -0.02]), 0.034, "#30363d");
  const face = compose(palm, at([0, 0.048, -0.032]));
  brush.draw({ shape: "cylinder", material: "paint", size: [0.068, 0.02, 0.068], pose: face, colour: "#30363d" });
  for (const each of ["stick", "upper", "lower"] as const) brush.ball(on(CONTROLS[each]), 0.015, "#c9d0d6");
  const [spot, words] = [on(CONTROLS[control]), addScaled(on([0, 0.05, -0.05]), UP, 0.09)];
  brush.ball(spot, 0.024 + 0.004 * Math.sin(timeMs / 160), GOLD, "marker");
  brush.span("tube", spot, addScaled(words, UP, -0.012), 0.002, GOLD, "marker");
  tags.show("control", label, words, 0.026);
}

/** A watch on the inside of each wrist shows where the buttons are. Its face is gold while chat is unread. */
export function drawWatches(brush: Brush, body: Body, hasNews: boolean): void {
  for (const hand of HANDS) {
    const wrist = wristOf(body, hand);
    const pose = wrist && compose(wrist, at([0, -0.036, 0.02]));
    const colour = hasNews ? GOLD : "#f6f1e4";
    if (pose) brush.draw({ shape: "cylinder", material: "paint", size: [0.036, 0.008, 0.036], pose, colour });
  }
}
