import { greatest, least } from "d3-array";
import type { Solid } from "../../modules/physics/body-shape.ts";
import {
  compose,
  distance,
  length,
  lowestPoint,
  ORIGIN,
  type Pose,
  relativeTo,
  toLocal,
  UNTURNED,
  yaw,
} from "../../peer/math.ts";
import { gapBetween } from "../scene/boxes.ts";
import { DRIVEN_DEPTH, SAME_SPOT } from "../scene/places.ts";
import { type Fastener, rankOf } from "./fasteners.ts";
import type { PartKind } from "./parts.ts";

export interface NamedKind extends PartKind {
  name: string;
  fastener?: Fastener;
}

interface Copy extends Solid {
  kind: NamedKind;
}

export interface Step extends Copy {
  needs: Step[];
  /** In the frame of the part. */
  points: { kind: NamedKind; pose: Pose }[];
}

const MOST_NEEDS = 2;
/** So that rounding in the file cannot bring two points too near. */
const POINTS_APART = 1.05 * SAME_SPOT;

const bottomOf = ({ pose, size }: Solid): number => lowestPoint(pose, size);
const bulkOf = ({ size }: Solid): number => length(size);

/** An order in which each part rests on the floor or on earlier ones. A fastener that no part can take becomes a part. */
export function proposeOrder(kinds: NamedKind[], tolerance: number): Step[] {
  const copies = kinds.flatMap((kind) => kind.poses.map((pose): Copy => ({ kind, pose, size: kind.size })));
  const touches = (a: Copy, b: Copy): boolean =>
    a !== b &&
    distance(a.pose.position, b.pose.position) <= (bulkOf(a) + bulkOf(b)) / 2 + tolerance &&
    gapBetween(a, b) <= tolerance;
  const touching = new Map(copies.map((copy) => [copy, copies.filter((other) => touches(copy, other))]));
  for (;;) {
    const steps = orderParts(touching, tolerance);
    const unplaced = placeFasteners(touching, steps);
    if (!unplaced) return [...steps.values()];
    unplaced.fastener = undefined;
  }
}

function orderParts(touching: Map<Copy, Copy[]>, tolerance: number): Map<Copy, Step> {
  // Of those that are level, the largest comes first.
  const level = (copy: Copy): number => Math.round(bottomOf(copy) / (10 * tolerance));
  const left = [...touching.keys()]
    .filter(({ kind }) => !kind.fastener)
    .sort((a, b) => level(a) - level(b) || bulkOf(b) - bulkOf(a));
  const floor = Math.min(...left.map(bottomOf)) + tolerance;
  const steps = new Map<Copy, Step>();
  const supportsOf = (copy: Copy): Step[] => touching.get(copy)?.flatMap((other) => steps.get(other) ?? []) ?? [];
  while (left.length > 0) {
    const ready = left.findIndex((copy) => bottomOf(copy) <= floor || supportsOf(copy).length > 0);
    for (const copy of left.splice(Math.max(0, ready), 1)) {
      const supports = supportsOf(copy).sort((a, b) => gapBetween(a, copy) - gapBetween(b, copy));
      const nearest = ready < 0 && least(steps.values(), (step) => gapBetween(step, copy));
      steps.set(copy, { ...copy, needs: nearest ? [nearest] : supports.slice(0, MOST_NEEDS), points: [] });
    }
  }
  return steps;
}

/** Each goes in with the last part that it joins, as a nut does with its bolt. Returns a kind that cannot. */
function placeFasteners(touching: Map<Copy, Copy[]>, steps: Map<Copy, Step>): NamedKind | undefined {
  const order = new Map([...steps.values()].map((step, index) => [step, index]));
  const rank = ({ kind }: Copy): number => (kind.fastener ? rankOf(kind.fastener) : 0);
  for (const copy of [...touching.keys()].filter(({ kind }) => kind.fastener).sort((a, b) => rank(a) - rank(b))) {
    const { kind } = copy;
    const mates = [copy, ...(touching.get(copy)?.filter((other) => other.kind.fastener) ?? [])];
    const joined = [
      ...new Set(mates.flatMap((mate) => touching.get(mate)?.flatMap((other) => steps.get(other) ?? []) ?? [])),
    ];
    const host = greatest(joined, (step) => order.get(step));
    if (!host) return kind;
    const facesAway = !kind.fastener?.hasHead && toLocal(copy.pose, host.pose.position)[2] > 0;
    const facing = compose(copy.pose, { position: ORIGIN, orientation: facesAway ? yaw(Math.PI) : UNTURNED });
    const pose = relativeTo(
      host.pose,
      compose(facing, { position: [0, 0, DRIVEN_DEPTH * kind.size[2]], orientation: UNTURNED }),
    );
    if (host.points.some((other) => distance(other.pose.position, pose.position) < POINTS_APART)) return kind;
    host.points.push({ kind, pose });
    host.needs = [...new Set([...host.needs, ...joined.filter((step) => step !== host)])];
  }
  return undefined;
}
