import { mayTouch, type Solid } from "../../modules/physics/body-shape.ts";
import {
  addScaled,
  clamp,
  compose,
  distance,
  dot,
  FORWARD,
  invert,
  ORIGIN,
  type Pose,
  rotate,
  toLocal,
  toWorld,
  turnBetween,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";
import type { Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";

/** A wooden part or prop, where it is now. */
export interface Wood extends Solid {
  id: string;
}

/** On the surface of some wood, in its frame, with -Z pointing into it. */
export interface WoodSpot {
  wood: Wood;
  pose: Pose;
}

const AXES = [0, 1, 2] as const;
/** Of two faces that are as near, this many metres go to the one that is squarely aimed at. */
const AIM_FAVOUR = 0.02;
/** A fastener goes through this much wood at most, and then across this much air. */
const DEEPEST = 0.2;
const WIDEST_GAP = 0.05;

/** Scenery that parts can be fastened to. */
export const woodenProps = ({ props }: Scene): Wood[] =>
  props.flatMap(({ pose, size, shapes }, index) =>
    shapes.some(({ material }) => material === "wood") ? [{ id: `prop-${index + 1}`, pose, size }] : [],
  );

/** The working end of a tool or a fastener, in its own frame. */
export const tipOf = ({ tool, size }: Kind): Vec3 => tool?.tip ?? [0, 0, -size[2] / 2];

function contains({ pose, size }: Solid, point: Vec3): boolean {
  const local = toLocal(pose, point);
  return AXES.every((axis) => Math.abs(local[axis]) < size[axis] / 2);
}

/** The spot nearest to `tip` on a face that is not turned away from `direction`, nor covered by other wood. */
export function spotNear(woods: Wood[], tip: Vec3, direction: Vec3, within: number): WoodSpot | undefined {
  let best: (WoodSpot & { score: number }) | undefined;
  for (const wood of woods) {
    const local = toLocal(wood.pose, tip);
    const aim = rotate(direction, invert(wood.pose.orientation));
    const inside = AXES.map((axis) => clamp(local[axis], -wood.size[axis] / 2, wood.size[axis] / 2)) as Vec3;
    if (distance(inside, local) > within) continue;
    for (const [axis, side] of AXES.flatMap((each) => [[each, 1] as const, [each, -1] as const])) {
      const position = withAxis(inside, axis, (side * wood.size[axis]) / 2);
      const inward = withAxis(ORIGIN, axis, -side);
      const [away, squareness] = [distance(position, local), dot(inward, aim)];
      const score = away - AIM_FAVOUR * squareness;
      if (away > within || squareness < -0.5 || (best && score >= best.score)) continue;
      const above = toWorld(wood.pose, addScaled(position, inward, -0.01));
      if (woods.some((other) => contains(other, above))) continue;
      best = { wood, pose: { position, orientation: turnBetween(FORWARD, inward) }, score };
    }
  }
  return best;
}

/** The first other wood that a fastener would go into, if it were driven through `part` at `spot`, in the garden. */
export function woodBehind(woods: Wood[], part: Wood, spot: Pose): Wood | undefined {
  const step = 0.005;
  for (let depth = step, gap = 0; depth <= DEEPEST + gap && gap <= WIDEST_GAP; depth += step) {
    const point = toWorld(spot, [0, 0, -depth]);
    const other = woods.find((wood) => wood.id !== part.id && contains(wood, point));
    if (other) return other;
    if (!contains(part, point)) gap += step;
  }
  return undefined;
}

/** How far in from a face's edges a fastener goes, and how closely the face is searched. */
const EDGE = 0.02;
const SEARCH_STEP = 0.04;

/** Where a fastener would go through `part` into one of `others`, in the garden: the middle of the best face's overlap. */
export function spotToJoin(part: Wood, others: Wood[], from: Vec3): Pose | undefined {
  const near = others.filter((other) => mayTouch(part, other, WIDEST_GAP));
  const faces = near.length === 0 ? [] : AXES.filter((axis) => part.size[axis] <= DEEPEST);
  const spots = faces.flatMap((axis) =>
    [1, -1].flatMap((side) => {
      const orientation = turnBetween(FORWARD, withAxis(ORIGIN, axis, -side));
      const isOver = (position: Vec3, depth: number): boolean =>
        near.some((other) => contains(other, toWorld(part.pose, withAxis(position, axis, -side * depth))));
      const half = part.size[axis] / 2;
      const over = gridOn(part.size, axis, side).filter(
        (at) => isOver(at, half + WIDEST_GAP / 2) && !isOver(at, -half - 0.01),
      );
      const position = over[Math.floor(over.length / 2)];
      return position ? [compose(part.pose, { position, orientation })] : [];
    }),
  );
  return spots.sort((a, b) => distance(a.position, from) - distance(b.position, from))[0];
}

function gridOn(size: Vec3, axis: number, side: number): Vec3[] {
  const [xs = [], ys = [], zs = []] = size.map((extent, each) => {
    if (each === axis) return [(side * extent) / 2];
    const steps = Math.max(0, Math.floor((extent / 2 - EDGE) / SEARCH_STEP));
    return Array.from({ length: 2 * steps + 1 }, (_, step) => (step - steps) * SEARCH_STEP);
  });
  return xs.flatMap((x) => ys.flatMap((y) => zs.map((z): Vec3 => [x, y, z])));
}
