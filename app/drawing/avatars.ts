import type { AvatarView } from "../../assembly/api.ts";
import {
  add,
  addScaled,
  compose,
  distance,
  fromDegrees,
  mix,
  multiply,
  type Pose,
  raise,
  rotate,
  scale,
  stepToward,
  toWorld,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { type Body, HANDS } from "../../peer/types.ts";
import { shownName } from "../guide/situation.ts";
import { headingOf, sideOf } from "../input/stance.ts";
import { at, type Brush, type Piece } from "./brush.ts";
import type { Form } from "./forms.ts";
import type { Gait } from "./gait.ts";
import { drawHands, drawRay, type Handiwork, wristOf } from "./hands.ts";
import { drawLift } from "./lift.ts";
import type { Stature } from "./stature.ts";
import type { Tags } from "./tags.ts";

const SKIN = "#ecdcc6";
const FEATURES = "#22262b";
const TROUSERS = "#39465a";
const LEATHER = "#5a4028";
const AWAY = "#6f7478";
/** How far below the eyes the shirt starts. */
const NECK = 0.15;
const ARM_LENGTH = 0.58;
/** Past this a hand has been sent out to something far off, and leaves its arm behind. */
const LONGEST_ARM = 0.9;
const LEG_LENGTH = 0.88;
/** Nearer than this, an avatar would fill the view from inside. */
const PERSONAL_SPACE = 0.6;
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
const PLAIN_HEAD = [
  part("bead", [0.22, 0.25, 0.23], [0, -0.005, 0.04], SKIN),
  ...[-0.042, 0.042].map((x) => part("bud", [0.035, 0.05, 0.03], [x, 0.004, -0.058], FEATURES)),
];
const PLAIN_HAT = [part("cap", [0.29, 0.125, 0.31], [0, 0.108, 0.032])];
const BOOT = [part("helmet", [0.14, 0.12, 0.27], [0, 0.06, -0.04], LEATHER)];

/** What is known of someone beyond their poses. */
export interface Presence {
  colour: string;
  gait: Gait;
  stature: Stature;
  holding: Handiwork["holding"];
  /** Otherwise it is drawn at a tenth of the cost. */
  isDetailed: boolean;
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
  const { id, head, away, pointing } = avatar;
  const name = shownName(avatar);
  const { holding, isSpeaking, said, isDetailed } = presence;
  const colour = away ? AWAY : presence.colour;
  const range = distance(head.position, viewer.position);
  if (isDetailed) drawHands(brush, avatar, { holding, pointing }, colour, viewer.position);
  if (pointing) drawRay(brush, avatar, pointing, colour, isDetailed);
  if (range < PERSONAL_SPACE) return;

  if (isDetailed) {
    const mouth = isSpeaking ? 0.03 + 0.012 * Math.sin(timeMs / 70) : 0.009;
    const lips = part("bead", [0.056, mouth, 0.02], [0, -0.066, -0.054], "#7a3b34");
    brush.drawAll([...HEAD, ...(away ? SHUT_EYES : OPEN_EYES), lips], head);
    drawFigure(brush, avatar, presence, colour);
  } else {
    brush.drawAll(PLAIN_HEAD, head);
    drawPlainFigure(brush, avatar, presence, colour);
  }
  brush.drawAll(isDetailed ? HARD_HAT : PLAIN_HAT, head, { colour });
  if (isSpeaking) drawSoundWaves(brush, { ...viewer, position: head.position }, range, timeMs, isDetailed ? 2 : 1);
  const height = Math.min(0.3, 0.04 + range * 0.028);
  const overhead = addScaled(head.position, UP, 0.24 + height / 2);
  tags.show(id, away ? `${name} (away)` : name, overhead, height, colour);
  if (said) tags.bubble(id, said, overhead, height);
}

/** Where the joints are, for a figure of one size under a head. */
function skeletonOf(body: Body, { gait, stature }: Presence) {
  const chest = chestUnder(body.head);
  const trunk = raise(chest, NECK * (stature.scale - 1));
  const sized = (local: Vec3): Vec3 => scale(local, stature.scale);
  const sides = HANDS.map((hand) => {
    const side = sideOf(hand);
    const standing = toWorld(chest, [side * 0.1, stature.floor - chest.position[1], 0.07]);
    const foot = stature.floor > 0 ? standing : add(standing, gait.footOffset(side, chest.orientation));
    const hip = toWorld(trunk, sized([side * 0.078, -0.68, 0.07]));
    const shoulder = toWorld(trunk, sized([side * 0.185, -0.245, 0.07]));
    const wrist = wristOf(body, hand);
    const hanging = toWorld(trunk, sized([side * 0.26, -0.8, 0.04]));
    const cuff = wrist ? toWorld(wrist, [0, -0.005, 0.015]) : hanging;
    const ankle = stepToward(hip, addScaled(foot, UP, 0.06), LEG_LENGTH * stature.scale);
    return { side, hip, ankle, shoulder, wrist, cuff: stepToward(shoulder, cuff, LONGEST_ARM) };
  });
  return { chest, trunk, sized, sides };
}

function drawFigure(brush: Brush, body: Body, presence: Presence, colour: string): void {
  const { chest, trunk, sized, sides } = skeletonOf(body, presence);
  const { floor, scale: size } = presence.stature;
  for (const piece of TRUNK) {
    const pose = compose(trunk, { ...piece.pose, position: sized(piece.pose.position) });
    brush.draw({ ...piece, size: sized(piece.size), pose, colour: piece.colour ?? colour });
  }
  brush.shade(chest, 0.8);
  drawLift(brush, [chest.position[0], floor, chest.position[2]]);

  for (const { side, hip, ankle, shoulder, wrist, cuff } of sides) {
    drawLimb(brush, [hip, ankle], rotate([0, 0, -1], chest.orientation), LEG_LENGTH * size, 0.135, TROUSERS);
    brush.drawAll(BOOT, { ...chest, position: addScaled(ankle, UP, -0.06) });
    drawLimb(brush, [shoulder, cuff], rotate([side * 0.4, -0.8, 0.45], chest.orientation), ARM_LENGTH, 0.088, colour);
    brush.ball(shoulder, 0.11, colour);
    if (!wrist) brush.ball(cuff, 0.09, SKIN);
  }
}

function drawPlainFigure(brush: Brush, body: Body, presence: Presence, colour: string): void {
  const { chest, trunk, sized, sides } = skeletonOf(body, presence);
  brush.draw({
    ...part("cap", sized([0.42, 0.62, 0.27]), [0, 0, 0], colour),
    pose: compose(trunk, at(sized([0, -0.43, 0.07]))),
  });
  brush.shade(chest, 0.8);
  drawLift(brush, [chest.position[0], presence.stature.floor, chest.position[2]], false);
  for (const { hip, ankle, shoulder, wrist, cuff } of sides) {
    brush.span("limb", hip, addScaled(ankle, UP, -0.06), 0.14, TROUSERS);
    brush.span("limb", shoulder, cuff, 0.09, colour);
    brush.draw(part("bud", [0.12, 0.12, 0.12], wrist ? toWorld(wrist, [0, 0, -0.05]) : cuff, SKIN));
  }
}

/** Arcs that spread from both sides of the head. */
function drawSoundWaves(
  brush: Brush,
  { position, orientation }: Pose,
  range: number,
  timeMs: number,
  waves: number,
): void {
  for (const turned of [orientation, multiply(orientation, HALF_TURN)]) {
    for (let wave = 0; wave < waves; wave++) {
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
