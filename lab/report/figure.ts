import * as Plot from "@observablehq/plot";
import { max, min, sum } from "simple-statistics";
import type { Figure } from "./report.ts";
import { svgOf } from "./svg.ts";

/** Narrow enough that a phone shows its text at nearly full size. */
export const WIDTH = 380;
const LINE = 19;
export const EDGE = 8;

/** After Okabe and Ito's colours, each with a shape of its own. */
const STYLES = [
  { colour: "#0072b2", symbol: "circle" },
  { colour: "#d55e00", symbol: "square" },
  { colour: "#009e73", symbol: "triangle" },
  { colour: "#b8578f", symbol: "diamond" },
  { colour: "#333333", symbol: "cross" },
  { colour: "#b37c00", symbol: "star" },
  { colour: "#3f9fd6", symbol: "wye" },
] as const;

export const MOST_SERIES = STYLES.length;
export const styleOf = (index: number) => STYLES[index % STYLES.length] ?? STYLES[0];

/** In pixels, and on the wide side, since no font can be measured here. */
export const widthOf = (text: string): number =>
  sum([...text].map((sign) => (/[ ,.:;'ijlft-]/.test(sign) ? 4.5 : /[^ -\u04ff]|[MWmw%@]/u.test(sign) ? 13 : 8.3)));

/** Breaks between words where it can. */
export function wrap(text: string, width: number): string[] {
  const lines = [""];
  for (const word of text.trim().split(/(?=\s)/)) {
    for (const piece of widthOf(word) > width ? [...word] : [word]) {
      const longer = lines.at(-1) + piece.replace(/\s/, " ");
      if (widthOf(longer) > width) lines.push(piece.trim());
      else lines[lines.length - 1] = longer;
    }
  }
  return lines;
}

export const sayTick = (value: number): string => value.toLocaleString("en-GB", { maximumSignificantDigits: 6 });

/** A scale for these values: from zero, or by powers of ten when they span decades. */
export function scaleFor(values: number[], reach: number[] = values): { options: Plot.ScaleOptions; isLog: boolean } {
  const positive = values.filter((value) => value > 0);
  const [least, most] = [min([0, ...values]), max([0, ...reach])];
  const shared = { tickFormat: sayTick, grid: true, clamp: true, labelArrow: false } as const;
  // Past the lowest tenth, since a few dips are no reason for a log scale.
  const small = positive.toSorted((a, b) => a - b)[Math.floor(positive.length / 10)];
  if (least < 0 || small === undefined || max(positive) < 20 * small) {
    return { options: { ...shared, type: "linear", domain: [least, most || 1], nice: 4, ticks: 4 }, isLog: false };
  }
  const high = Math.floor(Math.log10(1.25 * most));
  const low = Math.max(high - 5, Math.floor(Math.log10(min(positive))));
  const powers = Array.from({ length: high - low + 1 }, (_, at) => 10 ** (high - at));
  const top = 1.25 * most;
  const options: Plot.ScaleOptions = values.every((value) => value >= 0.999 * 10 ** low)
    ? { ...shared, type: "log", domain: [10 ** low, top], ticks: powers }
    : // Linear below the lowest power, so that zero has a place.
      { ...shared, type: "symlog", constant: 10 ** low / 5, domain: [0, top], ticks: [...powers, 0] };
  return { options, isLog: true };
}

export interface FigureOptions extends Omit<Plot.PlotOptions, "legend"> {
  name: string;
  heading: string;
  /** A line under the heading. */
  note?: string;
  /** The name of each series, in the order of `styleOf`. */
  legend?: string[];
  /** Of the area that holds the data. */
  frameHeight: number;
  marginLeft: number;
}

/** Draws the heading and the legend inside the picture, so that its file can stand alone. */
export function figureOf({ name, heading, note, legend = [], frameHeight, ...options }: FigureOptions): Figure {
  const { marginLeft, marginBottom = 44, marks = [] } = options;
  const room = WIDTH - 2 * EDGE;
  const header: { text: string; x: number; line: number; style?: Plot.TextOptions; series?: number }[] = [];
  for (const text of wrap(heading, room / 1.15)) {
    header.push({ text, x: EDGE, line: header.length, style: { fontWeight: 600, fontSize: 14 } });
  }
  for (const text of note ? wrap(note, room) : []) {
    header.push({ text, x: EDGE, line: header.length, style: { fill: "#555" } });
  }
  let [x, line] = [WIDTH, header.length - 1];
  for (const [series, label] of legend.entries()) {
    for (const [part, text] of wrap(label, room - 16).entries()) {
      const width = 26 + widthOf(text);
      if (part > 0 || x + width > WIDTH) [x, line] = [EDGE, line + 1];
      header.push({ text, x: x + 16, line, series: part === 0 ? series : undefined });
      x += width;
    }
  }
  const marginTop = (line + 2) * LINE + 4;
  const headerMarks = header.map(({ text, x, line, style, series }) => {
    const at = { frameAnchor: "top-left", dx: x - marginLeft, dy: (line + 0.8) * LINE - marginTop } as const;
    const words = Plot.text([0], { ...at, text: () => text, lineAnchor: "middle", ...style });
    if (series === undefined) return words;
    const { colour, symbol } = styleOf(series);
    return [words, Plot.dot([0], { ...at, dx: at.dx - 10, fill: colour, symbol, r: 4 })];
  });
  const svg = svgOf({
    marginRight: 20,
    ...options,
    className: "joinery-plot",
    ariaLabel: note ? `${heading}: ${note}` : heading,
    width: WIDTH,
    height: marginTop + frameHeight + marginBottom,
    marginTop,
    marginBottom,
    marks: [...marks, headerMarks],
  });
  return { name, svg };
}

export const axisBelow = (label: string | null) =>
  ({ label, labelAnchor: "center", labelArrow: false, labelOffset: 38 }) as const;
