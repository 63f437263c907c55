import type { EntityView, View } from "../../assembly/api.ts";
import type { Kind } from "../../assembly/scene/kind.ts";
import type { Scene, Stack } from "../../assembly/scene/scene.ts";
import { angleBetween, compose, fromDegrees, lowestPoint, type Pose, toWorld, type Vec3 } from "../../peer/math.ts";
import { at, type Brush, type Piece } from "./brush.ts";

const ALONG_Z = fromDegrees([-90, 0, 0]);
const HANDFUL = 10;
const STEEL = "#c9d0d6";
const DARK = "#2b2f34";

const alongTool = (shape: Piece["shape"], width: number, from: number, to: number, colour: string): Piece => ({
  shape,
  material: "metal",
  size: [width, from - to, width],
  pose: { position: [0, 0, (from + to) / 2], orientation: ALONG_Z },
  colour,
});

/** In a frame at the tool's tip. Each has its own outline and colour, to be told apart from across the site. */
const ATTACHMENT_PIECES: Record<string, Piece[]> = {
  drill: [alongTool("cylinder", 0.04, 0.11, 0.075, DARK), alongTool("cone", 0.02, 0.08, -0.02, STEEL)],
  screwdriver: [
    alongTool("cylinder", 0.036, 0.11, 0.055, "#d8452f"),
    alongTool("cylinder", 0.009, 0.06, 0.01, STEEL),
    { shape: "box", material: "metal", size: [0.004, 0.018, 0.022], pose: at([0, 0, 0.005]), colour: STEEL },
  ],
  hammer: [alongTool("cylinder", 0.02, 0.11, 0.05, "#2f74d8"), alongTool("cylinder", 0.062, 0.055, 0, "#7d868f")],
};

const OTHER_ATTACHMENT = [
  alongTool("cylinder", 0.012, 0.11, 0.012, STEEL),
  alongTool("cylinder", 0.02, 0.018, 0, DARK),
];

/** The tool of the built-in scenes. Their files keep its three boxes, since a scene that changed would be another scene. */
const isStandardTool = ({ tool, size, shapes }: Kind): boolean =>
  tool?.tip.join() === "0,0.06,-0.22" && size.join() === "0.08,0.2,0.26" && shapes.length === 3 && !shapes[0]?.model;

const moulding = (shape: Piece["shape"], size: Vec3, position: Vec3, degrees: Vec3, colour?: string): Piece => ({
  ...{ shape, size, colour },
  material: "paint",
  pose: { position, orientation: fromDegrees(degrees) },
});

/** A cordless drill. What has no colour takes that of the tool's first shape. */
const DRILL = [
  moulding("cylinder", [0.066, 0.125, 0.07], [0, 0.06, -0.005], [90, 0, 0]),
  moulding("ball", [0.068, 0.072, 0.06], [0, 0.06, 0.057], [0, 0, 0], DARK),
  moulding("limb", [0.064, 0.03, 0.064], [0, 0.06, -0.081], [-90, 0, 0], STEEL),
  moulding("cylinder", [0.053, 0.022, 0.053], [0, 0.06, -0.104], [90, 0, 0], DARK),
  moulding("cylinder", [0.036, 0.125, 0.05], [0, -0.015, 0.012], [-10, 0, 0], DARK),
  moulding("box", [0.016, 0.03, 0.02], [0, 0.012, -0.022], [-10, 0, 0], "#d8452f"),
  moulding("box", [0.054, 0.016, 0.082], [0, -0.07, 0.004], [0, 0, 0]),
  moulding("box", [0.066, 0.024, 0.104], [0, -0.088, -0.002], [0, 0, 0], DARK),
];

/** Everything solid: scenery, stacks, parts, tools and holes. */
export function drawSite(brush: Brush, scene: Scene, view: View): void {
  for (const prop of scene.props) brush.drawAll(prop.shapes, prop.pose);
  for (const { pose, size } of [...scene.props, ...scene.stacks])
    if (lowestPoint(pose, size) < 0.05) brush.shade(pose, size[0] * 1.3 + 0.4, size[2] * 1.3 + 0.4);
  for (const [index, stack] of scene.stacks.entries()) drawStack(brush, stack, view.entities[index]?.left);
  for (const entity of view.entities) {
    const kind = scene.kinds.get(entity.kind);
    if (kind && !entity.makes) drawEntity(brush, kind, entity);
  }
  for (const hole of view.holes) {
    const pose = compose(hole.pose, { position: [0, 0, 0], orientation: ALONG_Z });
    brush.draw({ shape: "bead", material: "paint", size: [0.026, 0.005, 0.026], pose, colour: "#120c06" });
  }
}

const cutOf = (id: string): number => [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);

function drawEntity(brush: Brush, kind: Kind, { id, pose, attachment }: EntityView): void {
  const pieces = isStandardTool(kind)
    ? DRILL.map((piece) => ({ ...piece, colour: piece.colour ?? kind.shapes[0]?.colour }))
    : kind.shapes;
  brush.drawAll(pieces, pose, { cut: cutOf(id) });
  if (!kind.tool || !attachment) return;
  const known = Object.hasOwn(ATTACHMENT_PIECES, attachment) ? ATTACHMENT_PIECES[attachment] : undefined;
  // A tool that does one thing, and is drawn as far as its tip, is complete.
  const isWhole = kind.tool.attachments.length === 1 && -kind.tool.tip[2] <= kind.size[2] / 2;
  if (!isWhole) brush.drawAll(known ?? OTHER_ATTACHMENT, compose(pose, at(kind.tool.tip)));
}

function drawStack(brush: Brush, stack: Stack, left = Number.POSITIVE_INFINITY): void {
  const { size, makes, count, pose, offered } = stack;
  const isEndless = !count && angleBetween(pose.orientation, offered.orientation) < 0.01;
  const isTimber = isEndless && makes.size[0] > 3 * Math.max(makes.size[1], makes.size[2]);
  if (isTimber) drawPile(brush, stack);
  else drawCrate(brush, stack.pose, size);
  if (makes.fastener) drawHandful(brush, stack, Math.min(HANDFUL, left - 1));
  if (left > 0) brush.drawAll(makes.shapes, stack.offered);
}

function drawPile(brush: Brush, { pose, size, makes }: Stack): void {
  const fitting = (axis: 1 | 2): number => Math.min(10, Math.max(1, Math.floor(size[axis] / makes.size[axis] + 0.01)));
  const [layers, abreast] = [fitting(1), fitting(2)];
  for (let layer = 0; layer < layers; layer++) {
    for (let row = 0; row < abreast; row++) {
      const untidiness = Math.sin(layer * 5 + row * 2.4) * 0.04;
      const position: Vec3 = [
        untidiness,
        ((layer + 0.5) / layers - 0.5) * size[1],
        ((row + 0.5) / abreast - 0.5) * size[2],
      ];
      brush.drawAll(makes.shapes, compose(pose, { position, orientation: fromDegrees([0, (layer % 2) * 180, 0]) }), {
        cut: layer * 10 + row,
      });
    }
  }
}

function drawCrate(brush: Brush, pose: Pose, [width, height, depth]: Vec3): void {
  const boards = Math.max(1, Math.round(height / 0.15));
  const wood = { shape: "box", material: "wood" } as const;
  const pieces: Piece[] = [];
  const slat = (size: Vec3, position: Vec3): void => {
    pieces.push({ ...wood, size, pose: at(position), colour: "#c9a572", cut: pieces.length });
  };
  slat([width - 0.04, 0.02, depth - 0.04], [0, height / 2 - 0.01, 0]);
  for (let board = 0; board < boards; board++) {
    const y = ((board + 0.5) / boards - 0.5) * height;
    for (const side of [-1, 1]) {
      slat([width - 0.02, height / boards, 0.016], [0, y, side * (depth / 2 - 0.016)]);
      slat([0.016, height / boards, depth - 0.02], [side * (width / 2 - 0.016), y, 0]);
    }
  }
  for (const x of [-1, 1]) {
    for (const z of [-1, 1]) {
      const corner = at([x * (width / 2 - 0.02), 0.005, z * (depth / 2 - 0.02)]);
      pieces.push({ ...wood, size: [0.045, height + 0.01, 0.045], pose: corner, colour: "#8a673f" });
    }
  }
  brush.drawAll(pieces, pose);
}

/** One screw is too small to say what a box holds, so more lie round it. */
function drawHandful(brush: Brush, { pose, size, makes }: Stack, count: number): void {
  for (let index = 0; index < count; index++) {
    const spot: Vec3 = [
      Math.sin(index * 0.63) * size[0] * 0.28,
      size[1] / 2 + 0.008,
      Math.cos(index * 0.63) * size[2] * 0.28,
    ];
    brush.drawAll(makes.shapes, { position: toWorld(pose, spot), orientation: fromDegrees([0, index * 77, 0]) });
  }
}
