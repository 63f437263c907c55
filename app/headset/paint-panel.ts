import { fillRounded, font, INK, wrap } from "../drawing/text.ts";
import { canvasOf } from "../drawing/textures.ts";
import type { Box, Cell, Ruler } from "./panel.ts";

export const DARK = "#1b2621";
export const GOLD = "#ffd166";
export const GREEN = "#9be37a";
const BUTTON = "#3b5547";
const WELL = "#101814";
const TEXT_PIXELS = 32;

type Pen = CanvasRenderingContext2D;

export interface PanelContent {
  cells: Cell[];
  /** Indexes into `cells`. */
  aimedAt: number[];
}

export function canvasRuler(): Ruler {
  const pen = canvasOf(1, 1);
  pen.font = font(TEXT_PIXELS);
  return { widthOf: (text) => pen.measureText(text).width, wrap: (text, width) => wrap(pen, text, width) };
}

function write(pen: Pen, text: string, [x, y, width, height]: Box, colour: string, inset: number | "centre"): void {
  Object.assign(pen, { fillStyle: colour, textAlign: inset === "centre" ? "center" : "left" });
  if (inset === "centre") pen.fillText(text, x + width / 2, y + height / 2 + 2, width - 16);
  else pen.fillText(text, x + inset, y + height / 2 + 2, width - 2 * inset);
}

function paintPlot(pen: Pen, [x, y, width, height]: Box, values: number[]): void {
  Object.assign(pen, { strokeStyle: GREEN, lineWidth: 4, lineJoin: "round" });
  pen.beginPath();
  for (const [index, value] of values.entries())
    pen.lineTo(
      x + 10 + ((width - 20) * index) / Math.max(1, values.length - 1),
      y + height - 8 - (height - 16) * value,
    );
  pen.stroke();
}

function paintCell(pen: Pen, { kind, box, text, isOn, values = [] }: Cell): void {
  const [x, y, width, height] = box;
  pen.font = font(TEXT_PIXELS, kind === "heading" || isOn ? 700 : 500);
  if (kind === "text" || kind === "heading" || kind === "reading") {
    write(pen, text, box, { text: INK, heading: GOLD, reading: GREEN }[kind], 0);
    return;
  }
  fillRounded(pen, kind === "button" ? (isOn ? GREEN : BUTTON) : WELL, box, 14);
  // The bar says "chosen" to someone who cannot tell the colours apart.
  if (isOn) fillRounded(pen, DARK, [x + 20, y + height - 10, width - 40, 5], 2);
  if (kind === "level") fillRounded(pen, "#4d7f3a", [x, y, width * (values[0] ?? 0), height], 14);
  if (kind === "plot") paintPlot(pen, box, values);
  write(pen, text, box, isOn ? DARK : INK, kind === "field" ? 20 : "centre");
}

export function paintCells(pen: Pen, { cells, aimedAt }: PanelContent): void {
  pen.textBaseline = "middle";
  for (const cell of cells) paintCell(pen, cell);
  Object.assign(pen, { strokeStyle: GOLD, lineWidth: 5 });
  pen.beginPath();
  for (const [index, { box }] of cells.entries()) if (aimedAt.includes(index)) pen.roundRect(...box, 14);
  pen.stroke();
}

export function paintMenu(pen: Pen, content: PanelContent): void {
  fillRounded(pen, DARK, [0, 0, pen.canvas.width, pen.canvas.height], 36);
  paintCells(pen, content);
}
