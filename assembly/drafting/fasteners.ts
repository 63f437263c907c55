import { leastIndex, max } from "d3-array";
import { FORWARD, ORIGIN, toLocal, turnBetween, type Vec3, yaw } from "../../peer/math.ts";
import { AXES } from "../scene/boxes.ts";
import { BY_HAND } from "../scene/schema.ts";
import { type PartKind, turnKind } from "./parts.ts";

/** In the order that they go in. One with no head may face either way. */
const FASTENERS = [
  { name: "dowel", words: /\b(dowel|dübel|tourillon)s?\b/, drivenBy: BY_HAND, hasHead: false },
  { name: "bolt", words: /\b(bolt|bolzen|boulon|perno)s?\b/, drivenBy: "spanner", hasHead: true },
  { name: "screw", words: /\b(screw|vis|tornillo)s?\b|schraube/, drivenBy: "screwdriver", hasHead: true },
  { name: "nail", words: /\b(nail|rivet|nagel|clou)s?\b/, drivenBy: "hammer", hasHead: true },
  { name: "washer", words: /\b(washer|rondelle|arandela)s?\b/, drivenBy: BY_HAND, hasHead: false },
  { name: "nut", words: /\b(nut|ecrou|tuerca)s?\b|mutter/, drivenBy: "spanner", hasHead: false },
];

export type Fastener = (typeof FASTENERS)[number];
export const rankOf = (fastener: Fastener): number => FASTENERS.indexOf(fastener);

/** Of the assembly's length. A "bolt plate" is no bolt. */
const WIDEST = 0.2;
/** A head is so many times as wide as its shank. */
const HEAD = { least: 1.3, most: 2.3 };
/** A hexagon across its flats, for each unit across its corners. */
const HEXAGON = Math.sqrt(3) / 2;

const across = (vector: Vec3, axis: number): number[] => vector.filter((_, other) => other !== axis);

/** The axis about which a part is most nearly round. */
const axisOf = ([x, y, z]: Vec3): number =>
  leastIndex([y / z, z / x, x / y].map((ratio) => Math.abs(Math.log(ratio)))) ?? 0;

/** How far out it reaches in the first third of its length, and in the last. */
function endsOf({ vertices, poses: [pose], size }: PartKind, axis: number): [number, number] {
  const local = vertices.map((vertex) => toLocal(pose, vertex));
  const radiusAt = (side: number): number =>
    max(local, (spot) => (side * (spot[axis] ?? 0) > (size[axis] ?? 0) / 6 ? Math.hypot(...across(spot, axis)) : 0)) ??
    0;
  return [radiusAt(-1), radiusAt(1)];
}

function nameByShape(kind: PartKind): string {
  const axis = axisOf(kind.size);
  const [narrow = 0, wide = 0] = across(kind.size, axis).sort((a, b) => a - b);
  const [along, ends] = [kind.size[axis] ?? 0, endsOf(kind, axis)];
  const head = Math.max(...ends) / Math.min(...ends);
  if (kind.poses.length < 2 || narrow < 0.98 * HEXAGON * wide) return "";
  if (along > 1.3 * wide && head > HEAD.least && head < HEAD.most) return "bolt";
  return along < narrow && narrow < 1.02 * HEXAGON * wide ? "nut" : "";
}

/** Goes by its name, or by its shape if it has none. A fastener's axes are turned so that it points along -Z. */
export function takeForFastener(
  kind: PartKind,
  name: string | undefined,
  assemblyLength: number,
): Fastener | undefined {
  const said = name ?? nameByShape(kind);
  const fastener = FASTENERS.find(({ words }) => words.test(said));
  const isFlat = fastener?.name === "nut" || fastener?.name === "washer";
  const axis = isFlat ? (leastIndex(kind.size) ?? 0) : axisOf(kind.size);
  if (!fastener || Math.max(...across(kind.size, axis)) > WIDEST * assemblyLength) return undefined;
  turnKind(kind, turnBetween(FORWARD, AXES[axis] ?? ORIGIN));
  const [tip, head] = endsOf(kind, 2);
  if (fastener.hasHead && tip > head) turnKind(kind, yaw(Math.PI));
  return fastener;
}
