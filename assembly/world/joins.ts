import { digestOf } from "../../peer/digest.ts";
import { compareText } from "../../peer/log/record.ts";
import {
  compose,
  IDENTITY,
  length,
  ORIGIN,
  type Pose,
  relativeTo,
  toWorld,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";
import { isHeavy, type Kind, type PartShape } from "../scene/kind.ts";
import type { Join } from "./records.ts";

export interface Member {
  id: string;
  kind: Kind;
  /** In the frame of the compound body, which is that of its first member. */
  offset: Pose;
  /** Where its own grips begin among those of the compound body. */
  firstGrip: number;
}

/** Parts that are joined to each other and to nothing fixed, and so move as one. */
export interface CompoundBody {
  /** Changes with the joins that bear. */
  id: string;
  /** In order of id. */
  members: [Member, ...Member[]];
  massKg: number;
  shape: PartShape;
  /** The newest join that bears, and when the newest of any was made. */
  formedBy: Join;
  lastJoinAt: number;
}

/** What free building has made. */
export interface FreeStructure {
  compounds: CompoundBody[];
  /** Where each part is that is joined to something fixed. */
  anchored: Map<string, Pose>;
  /** The joins that constrain. They form a forest. */
  bearing: Set<Join>;
}

type Links = Map<string, Join[]>;

/**
 * W7: takes `joins` earliest first. One between parts that are already connected bears nothing, and all that is
 * `fixed` is connected by the ground.
 */
export function weighJoins(
  joins: Join[],
  fixed: ReadonlyMap<string, Pose>,
  kindOf: (id: string) => Kind | undefined,
): FreeStructure {
  const bearing = forestOf(joins, [...fixed.keys()]);
  const links: Links = new Map();
  for (const join of joins) for (const id of [join.part, join.onto]) links.set(id, [...(links.get(id) ?? []), join]);

  const anchored = spread(new Map(fixed), links, bearing);
  const placed = new Set(anchored.keys());
  for (const id of fixed.keys()) anchored.delete(id);
  const compounds: CompoundBody[] = [];
  for (const id of [...links.keys()].sort(compareText)) {
    if (placed.has(id)) continue;
    const offsets = spread(new Map([[id, IDENTITY]]), links, bearing);
    for (const member of offsets.keys()) placed.add(member);
    const own = joins.filter(({ part }) => offsets.has(part));
    const compound = compoundOf(membersOf(offsets, kindOf), own, bearing);
    if (compound) compounds.push(compound);
  }
  return { compounds, anchored, bearing };
}

function forestOf(joins: Join[], fixed: string[]): Set<Join> {
  const ground = new Set(fixed);
  const sets = new Map(fixed.map((id) => [id, ground]));
  const setOf = (id: string): Set<string> => sets.get(id) ?? new Set([id]);
  const bearing = new Set<Join>();
  for (const join of joins) {
    const [a, b] = [setOf(join.part), setOf(join.onto)];
    if (a === b) continue;
    const [small, large] = a.size < b.size ? [a, b] : [b, a];
    for (const id of small) large.add(id);
    for (const id of [...small, join.part, join.onto]) sets.set(id, large);
    bearing.add(join);
  }
  return bearing;
}

/** Adds to `poses` everything that is joined to what it has. */
function spread(poses: Map<string, Pose>, links: Links, bearing: Set<Join>): Map<string, Pose> {
  for (const [id, pose] of poses) {
    for (const join of links.get(id) ?? []) {
      if (!bearing.has(join)) continue;
      if (!poses.has(join.part)) poses.set(join.part, compose(pose, join.offset));
      if (!poses.has(join.onto)) poses.set(join.onto, frameOf(pose, join.offset));
    }
  }
  return poses;
}

/** The frame in which something at `pose` is at `offset`. */
export const frameOf = (pose: Pose, offset: Pose): Pose => compose(pose, relativeTo(offset, IDENTITY));

function membersOf(offsets: Map<string, Pose>, kindOf: (id: string) => Kind | undefined): Member[] {
  const members: Member[] = [];
  let firstGrip = 0;
  for (const [id, offset] of [...offsets].sort(([a], [b]) => compareText(a, b))) {
    const kind = kindOf(id);
    if (!kind) continue;
    members.push({ id, kind, offset, firstGrip });
    firstGrip += kind.grips.length;
  }
  return members;
}

function endsOf({ size }: Kind): Vec3[] {
  const longest = Math.max(...size);
  return [-1, 1].map((side) => withAxis(ORIGIN, size.indexOf(longest), (side * longest) / 2));
}

function compoundOf(members: Member[], joins: Join[], bearing: Set<Join>): CompoundBody | undefined {
  const borne = joins.filter((join) => bearing.has(join));
  const [[first, ...others], formedBy] = [members, borne.at(-1)];
  if (!first || !formedBy) return undefined;
  const massKg = members.reduce((sum, { kind }) => sum + kind.massKg, 0);
  const across = Math.max(...members.map(({ kind, offset }) => 2 * length(offset.position) + length(kind.size)));
  const each = (pointsOf: (kind: Kind) => Vec3[]): Vec3[] =>
    members.flatMap(({ kind, offset }) => pointsOf(kind).map((point) => toWorld(offset, point)));
  const shape: PartShape = {
    size: [across, across, across],
    // No hand takes the ends. They are what trails when the compound body is dragged.
    grips: [...each(({ grips }) => grips), ...each(endsOf)],
    heavy: isHeavy(massKg),
    boxes: members.map(({ kind, offset }) => ({ pose: offset, size: kind.size })),
  };
  const id = digestOf(borne.map((join) => join.id).join());
  return { id, members: [first, ...others], massKg, shape, formedBy, lastJoinAt: (joins.at(-1) ?? formedBy).at };
}
