import type { Solid } from "../../modules/physics/body-shape.ts";
import {
  type ActingHand,
  atRest,
  type Dynamics,
  GRAVITY,
  isCount,
  isWithinBounds,
  type Motion,
  type State,
  tick,
} from "../../modules/simulation/dynamics.ts";
import { clamp, ORIGIN, UP, type Vec3 } from "../../peer/math.ts";
import type { Lift } from "../scene/challenge.ts";
import { add, addScaled, capLength, dot, length, scale, subtract } from "./vectors.ts";

const STEP_MS = 1;
const SECONDS = STEP_MS / 1000;
/** A hand presses once its middle is this near to a face. */
export const PALM_RADIUS = 0.03;
/** These are for each kilogram of the cube, so that it feels the same whatever it weighs. A centimetre holds it. */
const PRESS_STIFFNESS = 600;
const PRESS_DAMPING = 22;
/** Skin gives before it slips. Without that, the cube would creep down whenever one hand moved before the other. */
const SKIN_STIFFNESS = 170;
const SKIN_DAMPING = 11;
const SKIN_FRICTION = 0.9;
const FLOOR_FRICTION = 0.6;
const FASTEST = 4;
const MINDED_WITHIN = 0.5;

/** Outward. The top and bottom cannot be pressed, or one hand underneath could bear it. */
export const FACES: Vec3[] = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 0, 1],
  [0, 0, -1],
];

interface CubeState extends State {
  /** For each face: whether it is pressed, and the spot that the skin is stuck to, from the cube's middle. */
  holds: { isPressed: number; spot: Vec3 }[];
  aloftMs: number;
}

interface Press {
  by: ActingHand;
  face: number;
  normal: Vec3;
  depth: number;
}

const FREE = { isPressed: 0, spot: ORIGIN };
const across = (vector: Vec3, normal: Vec3): Vec3 => addScaled(vector, normal, -dot(vector, normal));

/** A box that does not turn, lifted by the friction of hands that press on its sides. */
export function cubeDynamics({ bodies: [cube], line, holdMs, limitMs }: Lift, props: Solid[]): Dynamics<CubeState> {
  const half = scale(cube.kind.size, 0.5);
  const start = atRest(cube.pose);

  function pressOf(by: ActingHand, { position }: Motion): Press | undefined {
    const [x, y, z] = subtract(by.position, position);
    const [inX, inZ] = [half[0] + PALM_RADIUS - Math.abs(x), half[2] + PALM_RADIUS - Math.abs(z)];
    const depth = Math.min(inX, inZ);
    if (depth <= 0 || Math.abs(y) > half[1] + PALM_RADIUS) return undefined;
    const face = inX <= inZ ? Number(x < 0) : 2 + Number(z < 0);
    return { by, face, normal: FACES[face] ?? UP, depth };
  }

  /** Only the deepest hand of each person, and on each face, counts. So one person cannot squeeze it. */
  function pressesOn(body: Motion, hands: ActingHand[]): Press[] {
    const presses: Press[] = [];
    for (const press of hands.flatMap((hand) => pressOf(hand, body) ?? []).sort((a, b) => b.depth - a.depth)) {
      if (presses.every(({ by, face }) => by.peer !== press.by.peer && face !== press.face)) presses.push(press);
    }
    return presses;
  }

  /** Stops the cube at the ground and at props, which it takes to stand square. */
  function land(position: Vec3, velocity: Vec3): Motion {
    const stop = (axis: 0 | 1 | 2, at: number, outward: number): void => {
      position[axis] = at;
      if (velocity[axis] * outward >= 0) return;
      const braking = FLOOR_FRICTION * Math.abs(velocity[axis]);
      velocity[axis] = 0;
      const braked = capLength(velocity, braking);
      velocity = subtract(velocity, braked);
      // Or a touch too light to slide it would still creep it along.
      position = addScaled(position, braked, -SECONDS);
    };
    for (const { pose, size } of props) {
      const away = subtract(position, pose.position);
      const inside = (axis: 0 | 1 | 2): number => half[axis] + size[axis] / 2 - Math.abs(away[axis]);
      const least = Math.min(inside(0), inside(1), inside(2));
      const axis = least === inside(1) ? 1 : least === inside(0) ? 0 : 2;
      const outward = away[axis] < 0 ? -1 : 1;
      if (least > 0) stop(axis, pose.position[axis] + outward * (half[axis] + size[axis] / 2), outward);
    }
    if (position[1] < half[1]) stop(1, half[1], 1);
    return { ...start, position, velocity };
  }

  const first = { bodies: [start], workedMs: 0, elapsedMs: 0, verdict: 0, holds: FACES.map(() => FREE), aloftMs: 0 };
  return {
    stepMs: STEP_MS,
    start: first,

    step(state, hands) {
      const [body = start] = state.bodies;
      const presses = pressesOn(body, hands);
      const holds = FACES.map(() => FREE);
      let acceleration: Vec3 = [0, -GRAVITY, 0];
      for (const { by, face, normal, depth } of presses) {
        const closing = subtract(by.velocity, body.velocity);
        const push = PRESS_STIFFNESS * depth;
        const pressure = push + clamp(-PRESS_DAMPING * dot(closing, normal), -push, push);
        const at = across(subtract(by.position, body.position), normal);
        const held = state.holds[face] ?? FREE;
        const stretch = capLength(
          held.isPressed ? subtract(at, held.spot) : ORIGIN,
          (SKIN_FRICTION * push) / SKIN_STIFFNESS,
        );
        holds[face] = { isPressed: 1, spot: subtract(at, stretch) };
        const drag = addScaled(scale(stretch, SKIN_STIFFNESS), across(closing, normal), SKIN_DAMPING);
        acceleration = add(addScaled(acceleration, normal, -pressure), capLength(drag, SKIN_FRICTION * pressure));
      }
      const velocity = capLength(addScaled(body.velocity, acceleration, SECONDS), FASTEST);
      const moved = land(addScaled(body.position, velocity, SECONDS), velocity);
      const isAloft = moved.position[1] - half[1] > line;
      const aloftMs = state.verdict !== 0 ? state.aloftMs : isAloft ? state.aloftMs + STEP_MS : 0;
      const { workedMs, elapsedMs, verdict } = tick(state, STEP_MS, presses.length > 0, aloftMs >= holdMs, limitMs);
      return { bodies: [moved], workedMs, elapsedMs, verdict, holds, aloftMs };
    },

    minds: ({ bodies: [body = start] }, position) =>
      length(subtract(position, body.position)) < length(half) + MINDED_WITHIN,

    forces: ({ bodies: [body = start] }, hands) =>
      pressesOn(body, hands).map(({ by: { peer, hand }, depth }) => ({
        peer,
        hand,
        newtons: PRESS_STIFFNESS * cube.massKg * depth,
      })),

    score: ({ aloftMs }) => ({ aloftMs, offPathMetres: 0, dropped: [] }),

    isPossible: (state) =>
      isWithinBounds(state, first, limitMs + STEP_MS, line) && isCount(state.aloftMs, holdMs + STEP_MS),
  };
}
