import * as Plot from "@observablehq/plot";
import { max } from "simple-statistics";
import { axisBelow, figureOf, sayTick, scaleFor, styleOf } from "./figure.ts";
import type { Figure } from "./report.ts";

/** Shapes along each line, which tell it from the others without colour. */
const SHAPES_PER_LINE = 5;

export interface Series {
  name: string;
  /** Null leaves a gap. */
  points: { atMs: number; value: number | null }[];
}

export interface TimePlot {
  name: string;
  heading: string;
  note?: string;
  series: Series[];
  /** For a count, which rises in steps to this. */
  total?: number;
  /** Other plots' series, to share their scales. */
  beside?: Series[];
}

const valuesOf = (series: Series[]): number[] =>
  series.flatMap(({ points }) => points.flatMap(({ value }) => value ?? []));

/** Nothing when there is nothing to draw. */
export function plotOverTime({ name, heading, note, series, total, beside = series }: TimePlot): Figure[] {
  if (valuesOf(series).length === 0) return [];
  const endMs = max(beside.flatMap(({ points }) => points.map(({ atMs }) => atMs)));
  const [unit, unitMs] = endMs > 300_000 ? ["min", 60_000] : ["s", 1000];
  const { options, isLog } = scaleFor(total === undefined ? valuesOf(beside) : [total]);
  const place = { x: ({ atMs }: { atMs: number }) => atMs / unitMs, y: "value" };
  const figure = figureOf({
    name,
    heading,
    note: [note, isLog && (note ? "log scale" : "Log scale")].filter(Boolean).join("; "),
    legend: series.some(({ name }) => name) ? series.map(({ name }) => name) : [],
    frameHeight: 180,
    marginLeft: 56,
    x: { ...axisBelow(`Time (${unit})`), domain: [0, endMs / unitMs || 1], ticks: 5, tickFormat: sayTick },
    y: { ...options, label: null },
    marks: series.map(({ name, points }, index) => {
      const { colour, symbol } = styleOf(index);
      const known = points.filter(({ value }) => value !== null);
      const shaped = Array.from({ length: name || known.length === 1 ? SHAPES_PER_LINE : 0 }, (_, at) => {
        const along = (at + (index + 1) / (series.length + 1)) / SHAPES_PER_LINE;
        return known[Math.floor(along * known.length)];
      });
      const curve = total === undefined ? "linear" : "step-after";
      return [
        Plot.line(points, { ...place, stroke: colour, strokeWidth: 1.5, curve }),
        Plot.dot(
          [...new Set(shaped)].filter((point) => point !== undefined),
          { ...place, fill: colour, symbol, r: 4 },
        ),
      ];
    }),
  });
  return [figure];
}
