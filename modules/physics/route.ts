import TinyQueue from "tinyqueue";
import {
  addScaled,
  distance,
  flat,
  headingAlong,
  ORIGIN,
  rotate,
  toWorld,
  type Vec3,
  withAxis,
  yaw,
} from "../../peer/math.ts";
import type { Solid } from "./body-shape.ts";
import { type Colliders, WALKER } from "./engine.ts";

const CORNER_CLEARANCE = WALKER.radius + 0.05;
/** A way that takes more tries than this to find is taken not to exist. */
const MOST_SWEEPS = 600;
const SIDES = [-0.5, 0.5];

interface Waypoint {
  at: Vec3;
  metres: number;
  before?: Waypoint;
}

/** On the ground, just clear of the rectangle that bounds the solid from above. */
function cornersOf({ pose, size }: Solid): Vec3[] {
  const [along, across] = [rotate([1, 0, 0], pose.orientation), rotate([0, 0, 1], pose.orientation)];
  const heading = headingAlong(Math.abs(along[1]) < Math.abs(across[1]) ? along : across);
  const edges = [0, 1, 2].map((axis) => {
    const edge = withAxis(ORIGIN, axis, size[axis] ?? 0);
    return rotate(rotate(edge, pose.orientation), yaw(-heading));
  });
  const spanOn = (axis: 0 | 2): number => edges.reduce((sum, edge) => sum + Math.abs(edge[axis]), 2 * CORNER_CLEARANCE);
  const frame = { position: flat(pose.position), orientation: yaw(heading) };
  return SIDES.flatMap((x) => SIDES.map((z) => toWorld(frame, [x * spanOn(0), 0, z * spanOn(2)])));
}

/**
 * The shortest walk from `start` to any of `goals`, as its corners and then that goal. It is A* on a visibility graph
 * that gains a solid's corners only once the solid is in the way, so a clear line costs one sweep.
 */
export function findRoute<Fixed extends Solid>(
  colliders: Colliders<Fixed>,
  start: Vec3,
  goals: Vec3[],
): Vec3[] | undefined {
  const inside = colliders.standingIn(start);
  const spots = [...goals];
  const reached = new Map<Vec3, Waypoint>();
  const met = new Set<Fixed>();
  const edges = new TinyQueue<Waypoint & { before: Waypoint; estimate: number }>([], (a, b) => a.estimate - b.estimate);
  const link = (before: Waypoint, at: Vec3): void => {
    const metres = before.metres + distance(before.at, at);
    edges.push({ at, metres, before, estimate: metres + Math.min(...goals.map((goal) => distance(goal, at))) });
  };
  const reach = (waypoint: Waypoint): void => {
    reached.set(waypoint.at, waypoint);
    for (const spot of spots) if (!reached.has(spot)) link(waypoint, spot);
  };

  reach({ at: start, metres: 0 });
  for (let sweeps = 0, edge = edges.pop(); edge && sweeps < MOST_SWEEPS; edge = edges.pop()) {
    if (reached.has(edge.at)) continue;
    sweeps++;
    const isFirst = edge.before.at === start;
    const blocker = colliders.firstInTheWay(edge.before.at, edge.at, (solid) => !isFirst || !inside.includes(solid));
    if (!blocker && goals.includes(edge.at)) return pathTo(edge);
    if (!blocker) reach(edge);
    else if (!met.has(blocker)) {
      met.add(blocker);
      for (const corner of cornersOf(blocker)) {
        spots.push(corner);
        for (const waypoint of reached.values()) link(waypoint, corner);
      }
    }
  }
  return undefined;
}

const pathTo = ({ at, before }: Waypoint): Vec3[] => (before ? [...pathTo(before), at] : []);

/** Spots on a circle round `centre`, starting with the one that faces `from`. */
export function spotsAround(centre: Vec3, radius: number, from: Vec3, count: number): Vec3[] {
  const heading = headingAlong(addScaled(from, centre, -1));
  return Array.from({ length: count }, (_, index) =>
    addScaled(flat(centre), rotate([0, 0, -1], yaw(heading + (2 * Math.PI * index) / count)), radius),
  );
}
