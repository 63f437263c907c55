import { type AvatarView, type Body, HANDS, type Hand } from "../../peer/api.ts";
import { add, addScaled, distance, mix, type Pose, rotate, toWorld, UP, type Vec3, yaw } from "../../peer/pose.ts";
import { EYE_HEIGHT, headingOf, sideOf } from "../input/stance.ts";
import { at, type Brush, type Piece } from "./brush.ts";
import type { Tags } from "./text.ts";

const GLOVE = "#f3e3c3";
const TROUSERS = "#39465a";
const AWAY = "#6f7478";
/** Only head and hands are shared, so a head above anyone's height is taken to be on the lift. */
const TALLEST_EYES = 1.95;
const ARM_LENGTH = 0.66;
/** Nearer than this, an avatar would fill the view from inside. */
const PERSONAL_SPACE = 0.45;

const blob = (size: Vec3, position: Vec3, colour?: string): Piece => ({
  shape: "ball",
  material: "paint",
  size,
  pose: at(position),
  colour,
});

const FACE = [
  blob([0.22, 0.25, 0.23], [0, 0, 0.04], "#ece4d8"),
  ...[-0.042, 0.042].map((x) => blob([0.028, 0.04, 0.02], [x, 0, -0.066], "#22262b")),
];
const HARD_HAT = [blob([0.245, 0.19, 0.255], [0, 0.085, 0.04]), blob([0.28, 0.03, 0.34], [0, 0.06, 0.015])];
const SHIRT: Piece[] = [
  blob([0.38, 0.24, 0.23], [0, -0.25, 0.07]),
  { ...blob([0.33, 0.36, 0.22], [0, -0.44, 0.07]), shape: "cylinder" },
];
const HIPS = [blob([0.32, 0.26, 0.21], [0, -0.63, 0.07], TROUSERS)];
const mitten = (hand: Hand): Piece[] => [
  blob([0.06, 0.085, 0.11], [0, -0.01, 0.025], GLOVE),
  blob([0.03, 0.03, 0.055], [sideOf(hand) * -0.028, 0.008, 0.02], GLOVE),
];
const MITTENS = { left: mitten("left"), right: mitten("right") };

export function drawAvatar(brush: Brush, tags: Tags, avatar: AvatarView, ownColour: string, viewer: Vec3): void {
  const { head, name, away } = avatar;
  const colour = away ? AWAY : ownColour;
  const range = distance(head.position, viewer);
  drawHands(brush, avatar, colour);
  if (range < PERSONAL_SPACE) return;

  const floor = head.position[1] > TALLEST_EYES ? head.position[1] - EYE_HEIGHT : 0;
  const chest: Pose = { position: head.position, orientation: yaw(headingOf(head.orientation)) };
  brush.drawAll(FACE, head);
  brush.drawAll(HARD_HAT, head, { colour });
  brush.drawAll(SHIRT, chest, { colour });
  brush.drawAll(HIPS, chest);
  for (const hand of HANDS) {
    const side = sideOf(hand);
    const hip = toWorld(chest, [side * 0.075, -0.66, 0.07]);
    const [x, , z] = toWorld(chest, [side * 0.11, 0, 0.07]);
    drawLimb(brush, hip, [x, floor + 0.05, z], rotate([0, 0, -1], chest.orientation), 0.86, 0.125, TROUSERS);
    brush.drawAll([blob([0.13, 0.11, 0.26], [0, 0.04, -0.05], "#4a3624")], { ...chest, position: [x, floor, z] });

    const held = avatar[hand];
    const wrist = held ? toWorld(held, [0, -0.01, 0.09]) : toWorld(chest, [side * 0.25, -0.85, 0.05]);
    const outAndDown = rotate([side * 0.4, -0.8, 0.45], chest.orientation);
    drawLimb(brush, toWorld(chest, [side * 0.18, -0.25, 0.07]), wrist, outAndDown, ARM_LENGTH, 0.08, colour);
  }
  drawLift(brush, [head.position[0], floor, head.position[2]]);
  const height = Math.min(0.22, 0.04 + range * 0.025);
  tags.show(avatar.id, away ? `${name} (away)` : name, addScaled(head.position, UP, 0.24 + height / 2), height, colour);
}

export function drawHands(brush: Brush, body: Body, colour: string): void {
  for (const hand of HANDS) {
    const pose = body[hand];
    if (!pose) continue;
    brush.drawAll(MITTENS[hand], pose);
    brush.rod(toWorld(pose, [0, -0.01, 0.065]), toWorld(pose, [0, -0.01, 0.11]), 0.066, colour);
  }
}

/** A forearm for each of your own hands, so that one reaching out is seen to be yours. */
export function drawOwnArms(brush: Brush, body: Body, eyes: Pose, colour: string): void {
  const chest: Pose = { position: eyes.position, orientation: yaw(headingOf(eyes.orientation)) };
  for (const hand of HANDS) {
    const pose = body[hand];
    if (pose)
      brush.rod(toWorld(chest, [sideOf(hand) * 0.3, -0.5, 0.15]), toWorld(pose, [0, -0.01, 0.1]), 0.055, colour);
  }
}

/** Two equal bones, with the joint pushed toward `bend` by whatever length is to spare. */
function drawLimb(
  brush: Brush,
  root: Vec3,
  end: Vec3,
  bend: Vec3,
  length: number,
  width: number,
  colour: string,
): void {
  const spare = Math.sqrt(Math.max(0, length ** 2 - distance(root, end) ** 2)) / 2;
  const joint = addScaled(mix(root, end, 0.5), bend, spare);
  brush.rod(root, joint, width, colour);
  brush.rod(joint, end, width * 0.88, colour);
  brush.ball(root, width * 1.1, colour);
  brush.ball(joint, width, colour);
}

/** A scissor lift whose deck is at `feet`. There is none on the ground. */
export function drawLift(brush: Brush, feet: Vec3): void {
  const height = feet[1];
  if (height < 0.05) return;
  const base: Vec3 = [feet[0], 0.03, feet[2]];
  const slab = { shape: "box", material: "paint", size: [0.7, 0.05, 0.7] } satisfies Partial<Piece>;
  brush.draw({ ...slab, pose: at(addScaled(feet, UP, -0.025)), colour: "#f2a900" });
  brush.draw({ ...slab, pose: at(base), colour: "#3b4148" });
  const stages = 3;
  const rise = (height - 0.06) / stages;
  for (let stage = 0; stage < stages; stage++) {
    for (const x of [-0.28, 0.28]) {
      for (const z of [-0.28, 0.28])
        brush.rod(add(base, [x, stage * rise, z]), add(base, [-x, (stage + 1) * rise, z]), 0.03, "#59616b");
    }
  }
}
