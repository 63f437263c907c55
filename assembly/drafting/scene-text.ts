import { mat3 } from "gl-matrix";
import {
  angleBetween,
  clamp,
  FORWARD,
  fromDegrees,
  invert,
  multiply,
  normalise,
  ORIGIN,
  type Quat,
  rotate,
  scale,
  shortWay,
  toWorld,
  turnBetween,
  UNTURNED,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";
import { turnedSize } from "../scene/boxes.ts";
import { isHeavy } from "../scene/kind.ts";
import { lying } from "../scene/scene.ts";
import { BY_HAND, SCENE_FORMAT } from "../scene/schema.ts";
import { BENCH_HEIGHT, type Standing } from "./assumptions.ts";
import { distinct } from "./naming.ts";
import type { NamedKind, Step } from "./order.ts";
import { type Stand, standsFor } from "./supplies.ts";

export interface Naming {
  name: string;
  title: string;
  /** The file that the assembly came from, and the one that its parts are written to. */
  source: string;
  model: string;
  schema?: string;
}

/** In metres. */
const TOOL: Vec3 = [0.03, 0.03, 0.14];
const TOOL_PITCH = 0.25;
const BENCH = { margin: 0.3, width: 1, depth: 0.6 };
const STANDING_BACK = 1;
const LEAST_KG = 0.001;

const rounded = (value: number, places: number): number => Number(value.toFixed(places)) + 0;
const mm = (vector: Vec3, places = 1): number[] => vector.map((metres) => rounded(1000 * metres, places));
const degrees = (radians: number): number => rounded((180 * radians) / Math.PI, 2);

/** The inverse of `fromDegrees`, or nothing for no turn. */
function rotationOf(orientation: Quat): number[] | undefined {
  if (angleBetween(orientation, UNTURNED) < 1e-4) return undefined;
  const [xx = 0, , , yx = 0, yy = 0, yz = 0, zx = 0, zy = 0, zz = 0] = mat3.fromQuat(Array<number>(9), orientation);
  const y = Math.asin(clamp(zx, -1, 1));
  const [x, z] = Math.abs(zx) < 0.999999 ? [Math.atan2(-zy, zz), Math.atan2(-yx, xx)] : [Math.atan2(yz, yy), 0];
  // Two half turns are one about Y.
  const isRoundabout = Math.abs(x) + Math.abs(z) > 1.5 * Math.PI;
  return (isRoundabout ? [x + Math.PI, Math.PI - y, z + Math.PI].map(shortWay) : [x, y, z]).map(degrees);
}

/** JSON on one line, spaced as people write it. */
function line(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(line).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{ ${entries.map(([key, inner]) => `${line(key)}: ${line(inner)}`).join(", ")} }`;
}

const block = (lines: string[], indent = "    "): string =>
  `${lines.map((each) => `\n${indent}${each}`).join(",")}\n${indent.slice(2)}`;

function kindLine({ name, size, volume, fastener }: NamedKind, model: string, density: number): string {
  const weight = Number(Math.max(LEAST_KG, volume * density).toPrecision(2));
  const end = withAxis(ORIGIN, size.indexOf(Math.max(...size)), 0.4 * Math.max(...size, 0.02));
  const grips = isHeavy(weight) ? [mm(scale(end, -1), 0), mm(end, 0)] : undefined;
  return `${line(name)}: ${line({ model, node: name, weight, grips, fastener: fastener && { drivenBy: fastener.drivenBy } })}`;
}

function toolLine(name: string, attachment: string): string {
  const shapes = [{ size: mm(TOOL), material: "paint", colour: "#f2a900" }];
  return `${line(name)}: ${line({ size: mm(TOOL), shapes, tool: { tip: [0, 0, -170], attachments: [attachment] } })}`;
}

function pointLine({ kind, pose: { position, orientation } }: Step["points"][number]): string {
  const direction = rotate(FORWARD, orientation).map((along) => rounded(along, 4)) as Vec3;
  const [, , z, w] = multiply(invert(turnBetween(FORWARD, normalise(direction))), orientation);
  return line({
    fastener: kind.name,
    position: mm(position),
    direction,
    turn: degrees(shortWay(2 * Math.atan2(z, w))) || undefined,
  });
}

function placeLines(steps: Step[]): string[] {
  const ids = distinct(steps.map(({ kind }) => `${kind.name}#`)).map((id) => id.replace(/#$/, "").replace("# ", "-"));
  return steps.map(({ kind, pose, needs, points }, index) => {
    const place = line({
      id: ids[index],
      kind: kind.name,
      position: mm(pose.position),
      rotation: rotationOf(pose.orientation),
      needs: needs.length > 0 ? needs.map((need) => ids[steps.indexOf(need)]) : undefined,
    });
    return points.length === 0
      ? place
      : `${place.slice(0, -2)}, "rests": true, "points": [${block(points.map(pointLine), "      ")}] }`;
  });
}

const placementOf = ({ size, position, facing }: Stand) => ({
  size: mm(size, 0),
  position: mm(position, 0),
  rotation: [0, rounded(facing, 0), 0],
});

/** The scene file for an assembly, with comments for whoever goes on to edit it. */
export function sceneText(
  { name, title, source, model, schema }: Naming,
  { size, assumed, said }: Standing,
  steps: Step[],
): string {
  const kinds = [...new Set(steps.flatMap(({ kind, points }) => [kind, ...points.map((point) => point.kind)]))];
  const attachments = [...new Set(kinds.flatMap(({ fastener }) => fastener?.drivenBy ?? []))].filter(
    (each) => each !== BY_HAND,
  );
  const toolFor = (attachment: string): string =>
    kinds.some((kind) => kind.name === attachment) ? `${attachment} (tool)` : attachment;
  const top: Vec3 = [
    Math.max(BENCH.width, size[0] + BENCH.margin),
    BENCH_HEIGHT,
    Math.max(BENCH.depth, size[2] + BENCH.margin),
  ];
  const [width, , depth] = assumed.on === "bench" ? top : size;
  const toolRow: Vec3[] = attachments.length > 0 ? [[attachments.length * TOOL_PITCH, 0, 0.3]] : [];
  const lain = kinds.map((kind) => turnedSize(kind.size, lying(kind.size, "flat")));
  const stands = standsFor([...lain, ...toolRow], Math.hypot(width, depth) / 2);
  const [rack] = stands.splice(kinds.length);
  const props = [...(assumed.on === "bench" ? [{ size: mm(top, 0) }] : []), ...(rack ? [placementOf(rack)] : [])];
  const tools = attachments.flatMap((attachment, index) => {
    if (!rack) return [];
    const across = (index - (attachments.length - 1) / 2) * TOOL_PITCH;
    const position = toWorld({ position: rack.position, orientation: fromDegrees([0, rack.facing, 0]) }, [
      across,
      rack.size[1] + TOOL[1] / 2,
      0,
    ]);
    return line({ kind: toolFor(attachment), position: mm(position, 0), rotation: placementOf(rack).rotation });
  });
  const stacks = stands.map((stand, index) =>
    line({ makes: kinds[index]?.name, count: kinds[index]?.poses.length, lies: "flat", ...placementOf(stand) }),
  );
  const list = (lines: string[]): string => (lines.length > 0 ? `[${block(lines)}]` : "[]");
  return `// Made by \`joinery init --from\` of ${line(source)}. The guide is docs/lessons.md. It assumed:
${said.map((sentence) => `//   ${sentence}`).join("\n")}
{${schema ? `\n  "$schema": ${line(schema)},` : ""}
  "format": ${SCENE_FORMAT},
  "name": ${line(name)},
  "title": ${line(title)},
  "description": "Put each part in its place.",
  "environment": "workshop",
  "units": "mm",
  "start": ${line(mm([0, 0, depth / 2 + STANDING_BACK], 0))},

  // The steps. Give a place or a point an "instruction", a "warning" or a "picture". "needs" sets the order.
  "plan": ${list(placeLines(steps))},

  // What there is, with weights in kg. Give a kind a "label" to be called by, or "oneWay": true.
  "kinds": {${block([...kinds.map((kind) => kindLine(kind, model, assumed.density)), ...attachments.map((each) => toolLine(toolFor(each), each))])}},

  // Where it all starts.
  "stacks": ${list(stacks)},
  "tools": ${list(tools)},
  "props": ${list(props.map((prop) => line({ bench: true, ...prop })))}
}
`;
}
