import { addScaled, FORWARD, type Pose, relativeTo, rotate } from "../../peer/math.ts";

/** In pixels from the panel's top left. */
export type Box = [x: number, y: number, width: number, height: number];

export interface Cell {
  kind: "text" | "heading" | "reading" | "button" | "field" | "level" | "plot";
  box: Box;
  text: string;
  /** On a button: it is the one chosen. */
  isOn?: boolean;
  /** From 0 to 1: a level's one value, or a plot's many. */
  values?: number[];
  /** `across` is from 0 at the cell's left to 1 at its right. */
  press?(across: number): void;
  /** Called in every frame for as long as the press lasts. */
  hold?(): void;
}

export interface PanelSize {
  metres: number;
  pixels: [width: number, height: number];
}

/** A flat thing to aim at. It faces along its +Z. */
export interface Panel {
  size: PanelSize;
  /** Of its middle, in the play area. */
  pose: Pose;
  cells: Cell[];
}

export interface Hit {
  metres: number;
  /** Only one that can be pressed. */
  cell: Cell | undefined;
  across: number;
}

/** Measures text as the panels will paint it. */
export interface Ruler {
  widthOf(text: string): number;
  wrap(text: string, width: number): string[];
}

/** Half the gap between buttons, so that no ray falls between two. */
const SLOP = 5;

export function hitOn({ size, pose, cells }: Panel, ray: Pose): Hit | undefined {
  const { position, orientation } = relativeTo(pose, ray);
  const direction = rotate(FORWARD, orientation);
  if (position[2] <= 0 || direction[2] >= 0) return undefined;
  const metres = position[2] / -direction[2];
  const [right, up] = addScaled(position, direction, metres);
  const [width, height] = size.pixels;
  const [x, y] = [width / 2 + (right * width) / size.metres, height / 2 - (up * width) / size.metres];
  const covers = ([left, top, wide, high]: Box): boolean =>
    x >= left - SLOP && x <= left + wide + SLOP && y >= top - SLOP && y <= top + high + SLOP;
  if (!covers([0, 0, width, height])) return undefined;
  const cell = cells.find(({ box, press, hold }) => (press ?? hold) && covers(box));
  return { metres, cell, across: cell ? (x - cell.box[0]) / cell.box[2] : 0 };
}
