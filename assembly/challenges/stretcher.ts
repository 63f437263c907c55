import type { Solid } from "../../modules/physics/body-shape.ts";
import {
  type ActingHand,
  agreed,
  atRest,
  type Dynamics,
  isCount,
  isWithinBounds,
  type State,
  tick,
} from "../../modules/simulation/dynamics.ts";
import { lowestPoint, type Vec3 } from "../../peer/math.ts";
import { type Carry, FURTHEST_OFF_PATH_METRES } from "../scene/challenge.ts";
import { gripOf } from "../world/carry.ts";
import { boxOf, contactsOf, GROUND, Mover, type Obstacle, resolve } from "./rigid.ts";
import { addScaled, capLength, dot, length, rotate, scale, subtract, toLocal, toWorld } from "./vectors.ts";

const STEP_MS = 4;
const SECONDS = STEP_MS / 1000;
/** A hand pulls its handle through a spring. These are for each kilogram of the stretcher. */
const ARM_STIFFNESS = 110;
const ARM_DAMPING = 11;
const STRONGEST = 30;
/** Two points cannot keep it from rolling, so wrists do. */
const WRIST_STIFFNESS = 8;
const WRIST_DAMPING = 0.7;
const ARRIVAL_MS = 1_000;
/** Unheld, and this still for this long, nothing moves until a hand takes hold. Else a leaning box would creep. */
const STILL = { speed: 0.01, spin: 0.06 };
const SLEEP_MS = 500;

interface StretcherState extends State {
  /** 1 for each loose thing that has left the stretcher, even if it has bounced back. */
  fell: number[];
  /** Metres travelled, and the sum of each one's distance from the path. Standing on the path earns nothing. */
  travelled: number;
  strayed: number;
  arrivedMs: number;
  stillMs: number;
}

/** A stretcher on springs from the hands, with loose boxes on it. */
export function stretcherDynamics({ bodies, path, goal, limitMs }: Carry, props: Solid[]): Dynamics<StretcherState> {
  const [{ kind, massKg }, ...load] = bodies;
  const parts = bodies.map((body) => ({ box: boxOf(body.kind.size, body.massKg), start: atRest(body.pose) }));
  const scenery = [
    GROUND,
    ...props.map(({ pose, size }): Obstacle => ({ pose: agreed(pose), half: scale(size, 0.5) })),
  ];
  const moversOf = (state: State): Mover[] =>
    parts.map(({ box, start }, index) => new Mover(box, state.bodies[index] ?? start, SECONDS));

  function pullOf(bed: Mover, { position, velocity, grip = 0 }: ActingHand): { at: Vec3; force: Vec3 } {
    const at = toWorld(bed.pose, gripOf(kind, grip));
    const pull = addScaled(
      scale(subtract(position, at), ARM_STIFFNESS),
      subtract(velocity, bed.velocityAt(at)),
      ARM_DAMPING,
    );
    return { at, force: scale(capLength(pull, STRONGEST), massKg) };
  }

  function bear(bed: Mover, holders: ActingHand[]): void {
    for (const holder of holders) {
      const { at, force } = pullOf(bed, holder);
      bed.push(at, scale(force, SECONDS));
    }
    if (holders.length === 0) return;
    const lengthwise = rotate([1, 0, 0], bed.pose.orientation);
    const roll = -rotate([0, 0, 1], bed.pose.orientation)[1];
    bed.twist(
      scale(lengthwise, -(WRIST_STIFFNESS * roll + WRIST_DAMPING * dot(bed.spin, lengthwise)) * massKg * SECONDS),
    );
  }

  function isOff(bed: Mover, { pose, box }: Mover): boolean {
    const [x, y, z] = toLocal(bed.pose, pose.position);
    const margin = length(box.half);
    return y < 0 || Math.abs(x) > bed.box.half[0] + margin || Math.abs(z) > bed.box.half[2] + margin;
  }

  const holding = (hands: ActingHand[]): ActingHand[] => hands.filter(({ grip }) => grip !== undefined);

  const first: StretcherState = {
    bodies: parts.map(({ start }) => start),
    workedMs: 0,
    elapsedMs: 0,
    verdict: 0,
    fell: load.map(() => 0),
    travelled: 0,
    strayed: 0,
    arrivedMs: 0,
    stillMs: 0,
  };
  /** Nothing lies higher than on all the rest, piled on the highest prop. */
  const highestRest = bodies.reduce(
    (height, body) => height + length(body.kind.size),
    props.reduce((top, { pose, size }) => Math.max(top, 2 * pose.position[1] - lowestPoint(pose, size)), 0),
  );

  return {
    stepMs: STEP_MS,
    start: first,

    step(state, hands) {
      const holders = holding(hands);
      if (holders.length === 0 && state.stillMs >= SLEEP_MS)
        return { ...state, ...tick(state, STEP_MS, false, false, limitMs) };
      const movers = moversOf(state);
      const [bed, ...loose] = movers;
      if (!bed) return state;
      bear(bed, holders);
      const solids = scenery.concat(movers.map((mover) => ({ pose: mover.pose, half: mover.box.half, mover })));
      resolve(contactsOf(bed, scenery).concat(...loose.map((mover) => contactsOf(mover, solids))), SECONDS);

      const bodies = movers.map((mover) => mover.moved());
      let { fell, travelled, strayed, arrivedMs } = state;
      if (state.verdict === 0) {
        const [x, , z] = subtract(bed.pose.position, goal.position);
        const metres = holders.length > 0 ? length([bed.velocity[0], 0, bed.velocity[2]]) * SECONDS : 0;
        fell = loose.map((mover, index) => Number(fell[index] === 1 || isOff(bed, mover)));
        travelled += metres;
        strayed += metres * path.nearest(bed.pose.position).away;
        const isCarried = holders.some(({ peer }) => peer !== holders[0]?.peer);
        arrivedMs = isCarried && Math.max(Math.abs(x), Math.abs(z)) < goal.size / 2 ? arrivedMs + STEP_MS : 0;
      }
      const { workedMs, elapsedMs, verdict } = tick(
        state,
        STEP_MS,
        holders.length > 0,
        arrivedMs >= ARRIVAL_MS,
        limitMs,
      );
      const isStill =
        holders.length === 0 &&
        bodies.every(({ velocity, spin }) => length(velocity) < STILL.speed && length(spin) < STILL.spin);
      const stillMs = isStill ? state.stillMs + STEP_MS : 0;
      return {
        bodies: stillMs >= SLEEP_MS ? bodies.map(atRest) : bodies,
        stillMs,
        workedMs,
        elapsedMs,
        verdict,
        fell,
        travelled,
        strayed,
        arrivedMs,
      };
    },

    minds: () => false,

    forces(state, hands) {
      const [bed] = moversOf(state);
      return holding(hands).map((by) => ({
        peer: by.peer,
        hand: by.hand,
        newtons: bed ? length(pullOf(bed, by).force) : 0,
      }));
    },

    score: ({ fell, travelled, strayed }) => ({
      aloftMs: 0,
      offPathMetres: travelled > 0 ? Math.min(strayed / travelled, FURTHEST_OFF_PATH_METRES) : 0,
      dropped: load.filter((_, index) => fell[index]).map(({ id }) => id),
    }),

    isPossible: (state) =>
      isWithinBounds(state, first, limitMs + STEP_MS, path.metres) &&
      // A metre in each millisecond is far more than it can travel.
      state.travelled <= state.elapsedMs &&
      state.strayed >= 0 &&
      state.strayed <= state.travelled * FURTHEST_OFF_PATH_METRES &&
      isCount(state.arrivedMs, ARRIVAL_MS) &&
      isCount(state.stillMs, SLEEP_MS) &&
      (state.stillMs < SLEEP_MS || state.bodies.every(({ position }) => position[1] <= highestRest)),
  };
}
