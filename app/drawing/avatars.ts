import type { AvatarView } from "../../assembly/api.ts";
import {
  add,
  addScaled,
  compose,
  distance,
  EYE_HEIGHT,
  fromDegrees,
  mix,
  multiply,
  type Pose,
  raise,
  rotate,
  toWorld,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { type Body, HANDS, type Hand } from "../../peer/types.ts";
import { headingOf, sideOf } from "../input/stance.ts";
import { at, type Brush, type Piece } from "./brush.ts";
import type { Form } from "./forms.ts";
import type { Gait } from "./gait.ts";
import { drawHands, wristOf } from "./hands.ts";
import { drawLift } from "./lift.ts";
import type { Tags } from "./tags.ts";

const SKIN = "#ecdcc6";
const FEATURES = "#22262b";
const TROUSERS = "#39465a";
const LEATHER = "#5a4028";
const AWAY = "#6f7478";
/** Only head and hands are shared, so a head above anyone's height is taken to be on the lift. */
const TALLEST_EYES = 1.95;
/** How far below the eyes the shirt starts. */
const NECK = 0.15;
const ARM_LENGTH = 0.58;
const LEG_LENGTH = 0.84;
/** Nearer than this, an avatar would fill the view from inside. */
const PERSONAL_SPACE = 0.45;
const HALF_TURN = fromDegrees([0, 0, 180]);

const part = (shape: Form, size: Vec3, position: Vec3, colour?: string): Piece => ({
  shape,
  material: "paint",
  size,
  pose: at(position),
  colour,
});

const HEAD = [
  part("ball", [0.22, 0.25, 0.23], [0, -0.005, 0.04], SKIN),
  part("bead", [0.034, 0.036, 0.04], [0, -0.026, -0.072], SKIN),
];
const eyes = (height: number): Piece[] =>
  [-0.042, 0.042].map((x) => part("bead", [0.028, height, 0.02], [x, 0.004, -0.063], FEATURES));
const [OPEN_EYES, SHUT_EYES] = [eyes(0.04), eyes(0.008)];
const HARD_HAT = [part("helmet", [0.29, 0.125, 0.31], [0, 0.108, 0.032])];
/** The shirt has no colour of its own. */
const TRUNK = [
  part("torso", [0.39, 0.5, 0.25], [0, -0.4, 0.07]),
  part("tube", [0.09, 0.1, 0.09], [0, -0.13, 0.06], SKIN),
  part("tube", [0.35, 0.055, 0.24], [0, -0.63, 0.07], LEATHER),
  part("box", [0.055, 0.045, 0.02], [0, -0.63, -0.04], "#d4a843"),
  part("box", [0.11, 0.085, 0.02], [0, -0.34, -0.045], "#f6e7c8"),
  {
    ...part("helmet", [0.335, 0.15, 0.22], [0, -0.7, 0.07], TROUSERS),
    pose: { position: [0, -0.7, 0.07], orientation: HALF_TURN } satisfies Pose,
  },
];
const BOOT = [part("helmet", [0.14, 0.12, 0.27], [0, 0.06, -0.04], LEATHER)];

/** What is known of someone beyond their poses. */
export interface Presence {
  colour: string;
  gait: Gait;
  holding: Hand[];
  isSpeaking: boolean;
  /** Their latest line of chat, while it is fresh. */
  said: string | undefined;
}

const chestUnder = (head: Pose): Pose => ({ position: head.position, orientation: yaw(headingOf(head.orientation)) });

export function drawAvatar(
  brush: Brush,
  tags: Tags,
  avatar: AvatarView,
  presence: Presence,
  viewer: Pose,
  timeMs: number,
): void {
  const { id, head, name, away, pointing } = avatar;
  const { gait, holding, isSpeaking, said } = presence;
  const colour = away ? AWAY : presence.colour;
  const range = distance(head.position, viewer.position);
  drawHands(brush, avatar, { holding, pointing }, colour, viewer.position);
  if (range < PERSONAL_SPACE) return;

  const mouth = isSpeaking ? 0.03 + 0.012 * Math.sin(timeMs / 70) : 0.009;
  brush.drawAll(
    [...HEAD, ...(away ? SHUT_EYES : OPEN_EYES), part("bead", [0.056, mouth, 0.02], [0, -0.066, -0.054], "#7a3b34")],
    head,
  );
  brush.drawAll(HARD_HAT, head, { colour });
  drawFigure(brush, avatar, gait, colour);
  if (isSpeaking) drawSoundWaves(brush, { position: head.position, orientation: viewer.orientation }, range, timeMs);

  const height = Math.min(0.3, 0.04 + range * 0.028);
  const overhead = addScaled(head.position, UP, 0.24 + height / 2);
  tags.show(id, away ? `${name} (away)` : name, overhead, height, colour);
  if (said) tags.bubble(id, said, overhead, height);
}

function drawFigure(brush: Brush, body: Body, gait: Gait, colour: string): void {
  const chest = chestUnder(body.head);
  const [x, eyeHeight, z] = chest.position;
  const floor = eyeHeight > TALLEST_EYES ? eyeHeight - EYE_HEIGHT : 0;
  // Someone tall is longer in the body too, or they would seem to be on stilts.
  const stature = Math.max(1, (eyeHeight - floor) / EYE_HEIGHT);
  const taller = ([across, up, back]: Vec3): Vec3 => [across, up * stature, back];
  const trunk = raise(chest, NECK * (stature - 1));
  for (const piece of TRUNK) {
    const pose = compose(trunk, { ...piece.pose, position: taller(piece.pose.position) });
    brush.draw({ ...piece, size: taller(piece.size), pose, colour: piece.colour ?? colour });
  }
  brush.shade(chest, 0.8);
  drawLift(brush, [x, floor, z]);
  for (const hand of HANDS) {
    const side = sideOf(hand);
    const standing = toWorld(chest, [side * 0.1, floor - eyeHeight, 0.07]);
    const foot = floor > 0 ? standing : add(standing, gait.footOffset(side, chest.orientation));
    const hip = toWorld(trunk, taller([side * 0.078, -0.68, 0.07]));
    drawLimb(
      brush,
      [hip, addScaled(foot, UP, 0.06)],
      rotate([0, 0, -1], chest.orientation),
      LEG_LENGTH,
      0.135,
      TROUSERS,
    );
    brush.drawAll(BOOT, { ...chest, position: foot });

    const shoulder = toWorld(trunk, taller([side * 0.185, -0.245, 0.07]));
    const wrist = wristOf(body, hand);
    const cuff = wrist ? toWorld(wrist, [0, -0.005, 0.015]) : toWorld(chest, [side * 0.26, -0.8, 0.04]);
    drawLimb(brush, [shoulder, cuff], rotate([side * 0.4, -0.8, 0.45], chest.orientation), ARM_LENGTH, 0.088, colour);
    brush.ball(shoulder, 0.11, colour);
    if (!wrist) brush.ball(cuff, 0.09, SKIN);
  }
}

/** Arcs that spread from both sides of the head. */
function drawSoundWaves(brush: Brush, { position, orientation }: Pose, range: number, timeMs: number): void {
  for (const turned of [orientation, multiply(orientation, HALF_TURN)]) {
    for (const wave of [0, 1]) {
      const width = (0.4 + wave * 0.13 + 0.015 * Math.sin(timeMs / 160)) * Math.max(1, range / 6);
      brush.draw({
        shape: "arc",
        material: "marker",
        size: [width, width, width],
        pose: { position, orientation: turned },
      });
    }
  }
}

/** A forearm for each of your own hands, so that one reaching out is seen to be yours. */
export function drawOwnArms(brush: Brush, body: Body, eyes: Pose, colour: string): void {
  for (const hand of HANDS) {
    const wrist = wristOf(body, hand);
    const shoulder = toWorld(chestUnder(eyes), [sideOf(hand) * 0.3, -0.5, 0.15]);
    if (wrist) brush.rod(shoulder, toWorld(wrist, [0, -0.005, 0.02]), 0.055, colour);
  }
}

/** Two equal bones, with the joint pushed toward `bend` by whatever length is to spare. */
function drawLimb(
  brush: Brush,
  [root, end]: [Vec3, Vec3],
  bend: Vec3,
  length: number,
  width: number,
  colour: string,
): void {
  const spare = Math.sqrt(Math.max(0, length ** 2 - distance(root, end) ** 2)) / 2;
  const joint = addScaled(mix(root, end, 0.5), bend, spare);
  brush.span("limb", root, joint, width, colour);
  brush.span("limb", joint, end, width * 0.84, colour);
  brush.ball(joint, width * 0.92, colour);
}
