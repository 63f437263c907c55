import type { View } from "../../assembly/api.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import {
  addScaled,
  compose,
  distance,
  fromDegrees,
  normalise,
  type Pose,
  stepToward,
  subtract,
  toLocal,
  toWorld,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../peer/types.ts";
import { pointerOf } from "../input/pointing.ts";
import { sideOf } from "../input/stance.ts";
import { at, type Brush } from "./brush.ts";

const GLOVE = "#f6e7c8";
const FINGERS_SHOWN_WITHIN = 12;
const RAY_LENGTH = 8;
/** Where each digit's last four joints start among WebXR's 25, thumb first. */
const FIRST_JOINTS = [1, 6, 11, 16, 21];
const DIGIT_WIDTHS = [0.025, 0.021, 0.021, 0.02, 0.018];

/** Four joints each, in the wrist's frame. */
type Digits = Vec3[][];
type Gesture = "open" | "closed" | "trigger" | "pointing";

/** A right hand whose four fingers each bend by the given angle at every joint. */
function posed(thumbTip: Vec3, curls: number[]): Digits {
  const fingers = curls.map((curl, finger) => {
    const knuckle: Vec3 = [-0.027 + finger * 0.019, -0.006, -0.094 + Math.abs(finger - 1) * 0.006];
    let joint = knuckle;
    const bones = [0.04, 0.026, 0.022].map((length, bone) => {
      const angle = curl * (bone + 1);
      joint = addScaled(joint, [0, -Math.sin(angle), -Math.cos(angle)], finger === 3 ? length * 0.8 : length);
      return joint;
    });
    return [knuckle, ...bones];
  });
  const thumb: Vec3[] = [[-0.02, -0.014, -0.025], [-0.042, -0.028, -0.052], [-0.047, -0.04, -0.08], thumbTip];
  return [thumb, ...fingers];
}

const RIGHT_HAND: Record<Gesture, Digits> = {
  open: posed([-0.055, -0.046, -0.104], [0.18, 0.24, 0.3, 0.36]),
  closed: posed([-0.028, -0.056, -0.096], [1.1, 1.15, 1.15, 1.15]),
  trigger: posed([-0.045, -0.062, -0.085], [0.62, 1.05, 1.08, 1.1]),
  pointing: posed([-0.028, -0.052, -0.096], [0, 1.25, 1.25, 1.25]),
};

const GRASPS = { tool: "trigger", part: "closed" } as const;

/** What a person's hands are doing, beyond where they are. */
export interface Handiwork {
  holding: Partial<Record<Hand, "tool" | "part">>;
  pointing: Hand | undefined;
}

/** From a part's surface to the middle of the fist that holds it. */
const CLASP = 0.012;

/** A grip is often deep inside its part, so a hand that holds one is drawn on the side that faces its owner. */
export function handsAtWork(
  scene: Scene,
  view: View,
  id: string,
  body: Body,
): { body: Body; holding: Handiwork["holding"] } {
  const [shown, holding]: [Body, Handiwork["holding"]] = [{ ...body }, {}];
  for (const { holders, kind: name, pose } of view.entities) {
    for (const { peer, hand } of holders) {
      const [kind, palm] = [scene.kinds.get(name), body[hand]];
      if (peer !== id || !kind || !palm) continue;
      holding[hand] = kind.tool ? "tool" : "part";
      if (kind.tool || kind.fastener || body.fingers?.[hand]) continue;
      const [inside, eyes] = [toLocal(pose, palm.position), toLocal(pose, body.head.position)];
      if (inside.some((at, axis) => Math.abs(at) > (kind.size[axis] ?? 0) / 2 + CLASP)) continue;
      // Of the faces that the owner can see, the nearest.
      const faces = kind.size.map((extent, axis) => {
        const [from, toEyes] = [inside[axis] ?? 0, (eyes[axis] ?? 0) - (inside[axis] ?? 0)];
        const to = Math.sign(toEyes || 1) * (extent / 2 + CLASP);
        return { axis, to, cost: Math.abs((to - from) / (toEyes || 1e-6)) };
      });
      const { axis, to } = faces.reduce((a, b) => (b.cost < a.cost ? b : a));
      shown[hand] = { ...palm, position: toWorld(pose, withAxis(inside, axis, to)) };
    }
  }
  return { body: shown, holding };
}

/** A tracked hand's pose is its wrist's. Any other is the middle of a fist, held thumb up. */
export function wristOf(body: Body, hand: Hand): Pose | undefined {
  const pose = body[hand];
  if (!pose || body.fingers?.[hand]) return pose;
  const side = sideOf(hand);
  return compose(pose, { position: [side * 0.032, -0.01, 0.085], orientation: fromDegrees([0, 0, side * -90]) });
}

function digitsOf(body: Body, hand: Hand, { holding, pointing }: Handiwork): Digits {
  const joints = body.fingers?.[hand];
  // Fingers that work the tool by pinching would not look as if they held it.
  if (joints && holding[hand] !== "tool") return FIRST_JOINTS.map((first) => joints.slice(first, first + 4));
  const held = holding[hand];
  const gesture = held ? GRASPS[held] : pointing === hand ? "pointing" : "open";
  return RIGHT_HAND[gesture].map((digit) => digit.map(([x, y, z]) => [x * sideOf(hand), y, z]));
}

export function drawHands(brush: Brush, body: Body, work: Handiwork, colour: string, viewer: Vec3): void {
  for (const hand of HANDS) {
    const wrist = wristOf(body, hand);
    if (!wrist) continue;
    const palm = compose(wrist, at([0, -0.008, -0.054]));
    brush.draw({ shape: "palm", material: "paint", size: [0.088, 0.036, 0.11], pose: palm, colour: GLOVE });
    brush.rod(toWorld(wrist, [0, -0.005, -0.012]), toWorld(wrist, [0, -0.005, 0.05]), 0.06, colour);
    if (distance(wrist.position, viewer) > FINGERS_SHOWN_WITHIN) continue;
    for (const [index, digit] of digitsOf(body, hand, work).entries()) {
      const joints = digit.map((joint) => toWorld(wrist, joint));
      const width = DIGIT_WIDTHS[index] ?? 0;
      for (const [bone, end] of joints.slice(1).entries()) drawBone(brush, joints[bone] ?? end, end, width);
    }
  }
}

/** It runs past both joints, so that a bent finger has no gaps. */
function drawBone(brush: Brush, from: Vec3, to: Vec3, width: number): void {
  const along = normalise(subtract(to, from));
  brush.span("bone", addScaled(from, along, -width * 0.45), addScaled(to, along, width * 0.4), width, GLOVE);
}

/** White beads on the line keep it clear against grass and sky alike. It stops at the ground. */
export function drawRay(brush: Brush, body: Body, side: Hand, colour: string, hasBeads = true): void {
  const hand = pointerOf(body, side);
  if (!hand) return;
  const from = toWorld(hand, [0, 0, -0.12]);
  const far = toWorld(hand, [0, 0, -RAY_LENGTH]);
  const to = far[1] < 0 && from[1] > 0 ? addScaled(from, subtract(far, from), from[1] / (from[1] - far[1])) : far;
  brush.span("tube", from, to, 0.012, colour, "paper");
  const bead = (position: Vec3, width: number): void =>
    brush.draw({ shape: "bud", material: "paper", size: [width, width, width], pose: at(position) });
  for (let metres = 0.5; hasBeads && metres < distance(from, to); metres += 0.5)
    bead(stepToward(from, to, metres), 0.03);
  bead(to, 0.11);
}
