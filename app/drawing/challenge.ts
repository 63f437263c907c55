import type { Carry, Lift } from "../../assembly/scene/challenge.ts";
import {
  add,
  addScaled,
  distance,
  flat,
  headingAlong,
  mix,
  normalise,
  rotate,
  stepToward,
  subtract,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { type Attempt, attemptIn, effortsIn } from "../guide/challenge.ts";
import { nameOf, type Situation } from "../guide/situation.ts";
import { sideOf } from "../input/stance.ts";
import { at, type Brush } from "./brush.ts";
import { tagHeightAt } from "./stack-labels.ts";
import type { Tags } from "./tags.ts";

const BLUE = "#1f63d6";
const RED = "#d42a20";
const WHITE = "#ffffff";
const GREEN = "#1f6b3a";
const PATH_WIDTH = 0.5;
const ARROW_SPACING = 1;
/** Each layer of paint lies this far above the last, so that they do not flicker. */
const COAT = 0.008;
const LINE_MARGIN = 0.45;
const SQUARE: Vec3[] = [
  [-1, 0, -1],
  [1, 0, -1],
  [1, 0, 1],
  [-1, 0, 1],
];

const sidesOf = (middle: Vec3, half: number): [Vec3, Vec3][] =>
  SQUARE.map(([x, , z]) => [addScaled(middle, [x, 0, z], half), addScaled(middle, [-z, 0, x], half)]);

export interface Showing {
  /** Of each participant who is not hidden. */
  colours: ReadonlyMap<string, string>;
  showsGhosts: boolean;
}

/** The path and its goal, or the line and who is pressing; and where the others see what is shared. */
export function drawChallenge(brush: Brush, tags: Tags, situation: Situation, { colours, showsGhosts }: Showing): void {
  const attempt = attemptIn(situation);
  if (!attempt) return;
  const { rules, body, ghosts } = attempt;
  if (rules.type === "carry") drawRoute(brush, tags, attempt, rules);
  else {
    drawLine(brush, tags, attempt, rules);
    drawEfforts(brush, tags, situation, colours);
  }
  for (const { peer, position } of showsGhosts ? ghosts : []) {
    const colour = colours.get(peer);
    // A little larger, or it would flicker where the two agree.
    const size = add(rules.bodies[0].kind.size, [0.01, 0.01, 0.01]);
    if (colour) brush.draw({ shape: "box", material: "ghost", size, pose: { ...body.pose, position }, colour });
  }
}

function stripe(brush: Brush, from: Vec3, to: Vec3, width: number, coat: number, colour: string): void {
  const position = addScaled(flat(mix(from, to, 0.5)), UP, coat * COAT);
  const pose = { position, orientation: yaw(headingAlong(subtract(to, from))) };
  brush.draw({ shape: "box", material: "paint", size: [width, COAT, distance(from, to)], pose, colour });
}

/** The path has arrows and the goal has a cross and a name, so that neither is known by its colour alone. */
function drawRoute(brush: Brush, tags: Tags, { ending }: Attempt, { path, goal }: Carry): void {
  for (const [index, corner] of path.corners.entries()) {
    const pose = at(addScaled(corner, UP, 2 * COAT));
    brush.draw({ shape: "cylinder", material: "paint", size: [PATH_WIDTH, COAT, PATH_WIDTH], pose, colour: BLUE });
    const next = path.corners[index + 1];
    if (next) stripe(brush, corner, next, PATH_WIDTH, 2, BLUE);
  }
  for (let along = ARROW_SPACING * 0.7; along < path.metres - goal.size / 2; along += ARROW_SPACING) {
    const tip = path.at(along);
    const [x, , z] = normalise(subtract(path.at(along - 0.01), tip));
    for (const side of [-1, 1])
      stripe(brush, tip, addScaled(tip, [x + side * z, 0, z - side * x], 0.15), 0.05, 3, WHITE);
  }
  const half = goal.size / 2;
  stripe(brush, add(goal.position, [0, 0, half]), add(goal.position, [0, 0, -half]), goal.size, 4, RED);
  for (const [from, to] of sidesOf(goal.position, half)) {
    stripe(brush, from, to, 0.07, 5, WHITE);
    stripe(brush, from, goal.position, 0.07, 5, WHITE);
  }
  if (!ending) tags.show("goal", "Finish here", addScaled(goal.position, UP, 1.9), 0.2, RED);
}

/** A striped tape on four posts. Its white turns green, all the way round, as the seconds pass. */
function drawLine(
  brush: Brush,
  tags: Tags,
  { aloftMs, ending, body, forces }: Attempt,
  { bodies, line, holdMs }: Lift,
): void {
  const [{ pose, kind }] = bodies;
  const dashes = 10;
  const sides = sidesOf(addScaled(flat(pose.position), UP, line), kind.size[0] / 2 + LINE_MARGIN / 2);
  for (const [side, [from, to]] of sides.entries()) {
    brush.rod(flat(from), addScaled(from, UP, 0.02), 0.025, "#30363d");
    for (let dash = 0; dash < dashes; dash++) {
      const isCounted = (side * dashes + dash) / (sides.length * dashes) < aloftMs / holdMs;
      const colour = isCounted ? "#35d46a" : dash % 2 ? WHITE : RED;
      brush.span("tube", mix(from, to, dash / dashes), mix(from, to, (dash + 1) / dashes), 0.014, colour, "paper");
    }
  }
  if (ending) return;
  const above = addScaled(body.pose.position, UP, kind.size[1] / 2 + 0.35);
  if (aloftMs > 0) tags.show("line", `${Math.floor(aloftMs / 1000)} of ${holdMs / 1000} s`, above, 0.1, GREEN);
  else if (forces.length < 2) tags.show("line", "Lift above the tape", above, 0.12);
}

/** A ring that grows with the force, which shows through the cube, and the force in words. */
function drawEfforts(brush: Brush, tags: Tags, situation: Situation, colours: Showing["colours"]): void {
  const { head } = situation.body;
  for (const { peer, hand, position, newtons, share } of effortsIn(situation)) {
    const colour = colours.get(peer);
    if (!colour) continue;
    const width = 0.1 + 0.2 * share;
    const pose = { position, orientation: head.orientation };
    brush.draw({ shape: "ring", material: "marker", size: [width, width, width], pose, colour });
    const isMine = peer === situation.me;
    // In fives, or the words would be painted again on every frame.
    const words = `${isMine ? "You" : nameOf(situation, peer)}: ${5 * Math.round(newtons / 5)} N`;
    // One's own goes beside the hand, where the arm does not cross it.
    const spot = add(position, isMine ? rotate([-0.27 * sideOf(hand), 0, 0], head.orientation) : [0, 0.25, 0]);
    // Brought along the line of sight, or the cube or its owner's body would cut it short.
    const clear = stepToward(spot, head.position, Math.min(1, distance(spot, head.position) / 3));
    tags.show(`effort ${peer}`, words, clear, 1.2 * tagHeightAt(distance(clear, head.position)));
  }
}
