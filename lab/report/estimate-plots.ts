import * as Plot from "@observablehq/plot";
import { max, min } from "simple-statistics";
import { type Estimate, type Group, type Measure, sayEstimate } from "../study/summary.ts";
import { blocksOf, factorsOf, sayAllBut, sayConditions } from "./conditions.ts";
import { axisBelow, EDGE, figureOf, MOST_SERIES, sayTick, scaleFor, styleOf, WIDTH, widthOf, wrap } from "./figure.ts";
import { type Figure, withUnit } from "./report.ts";

/** These are shares of a whole. */
const isShare = ({ unit }: Measure): boolean => unit === "%";

type Point = Estimate & { group: Group; low: number; high: number };

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** Nothing when every condition gives the same, which the table says as well. */
export function plotMeasure(measure: Measure, groups: Group[]): Figure | undefined {
  const points = groups.flatMap((group): Point[] => {
    const estimate = group.estimates[measure.name];
    if (!estimate) return [];
    const { mean, margin } = estimate;
    const high = Math.min(mean + (margin ?? 0), isShare(measure) ? Math.max(100, mean) : Number.POSITIVE_INFINITY);
    return [{ ...estimate, group, low: Math.max(Math.min(0, mean), mean - (margin ?? 0)), high }];
  });
  if (unique(points.map(sayEstimate)).length < 2) return undefined;
  const factor = numericFactor(groups);
  return factor ? alongAxis(measure, groups, points, factor) : inRows(measure, groups, points);
}

/** The factor with the most numeric levels, if the others make few enough series. */
function numericFactor(groups: Group[]): string | undefined {
  const levels = (name: string) => unique(groups.map(({ conditions }) => conditions[name]));
  const [factor] = factorsOf(groups)
    .filter((name) => levels(name).every((level) => typeof level === "number"))
    .sort((a, b) => levels(b).length - levels(a).length);
  if (factor === undefined) return undefined;
  const series = unique(groups.map((group) => sayAllBut(factor, group))).length;
  return series <= MOST_SERIES && series < groups.length ? factor : undefined;
}

const scaleOf = (points: Point[]) =>
  scaleFor(
    points.map(({ mean }) => mean),
    points.map(({ high }) => high),
  );

function noteOn(points: Point[], isLog: boolean): string {
  const hasIntervals = points.some(({ margin }) => margin !== null);
  return [hasIntervals ? "Mean and 95% interval" : "One trial each", ...(isLog ? ["log scale"] : [])].join(", ");
}

function alongAxis(measure: Measure, groups: Group[], points: Point[], factor: string): Figure {
  const levelOf = ({ conditions }: Group): number => Number(conditions[factor]);
  const x = ({ group }: Point): number => levelOf(group);
  const levels = unique(groups.map(levelOf));
  const names = unique(groups.map((group) => sayAllBut(factor, group)));
  const [across, up] = [scaleFor(levels), scaleOf(points)];
  const gaps = levels.toSorted((a, b) => a - b).flatMap((level, at, all) => (at ? [level - Number(all[at - 1])] : []));
  const ticks = min(gaps) >= (max(levels) - min(levels)) / 11 ? levels : 5;
  return figureOf({
    name: measure.name,
    heading: withUnit(measure),
    note: noteOn(points, up.isLog),
    legend: names.length > 1 ? names : [],
    frameHeight: 180,
    marginLeft: 56,
    x: {
      ...(across.isLog ? across.options : { domain: [min(levels), max(levels)], ticks, tickFormat: sayTick }),
      ...axisBelow(across.isLog ? `${factor}, log scale` : factor),
      grid: false,
      inset: 18,
    },
    y: { ...up.options, label: null },
    marks: names.map((name, index) => {
      const own = points.filter(({ group }) => sayAllBut(factor, group) === name).sort((a, b) => x(a) - x(b));
      const { colour, symbol } = styleOf(index);
      // Side by side, so that one interval does not hide another.
      const dx = 4 * (index - (names.length - 1) / 2);
      return [
        Plot.line(own, { x, y: "mean", dx, stroke: colour, strokeWidth: 1.2 }),
        Plot.ruleX(own, { x, y1: "low", y2: "high", dx, stroke: colour, strokeWidth: 1.5 }),
        Plot.dot(own, { x, y: "mean", dx, fill: colour, symbol, r: 4 }),
      ];
    }),
  });
}

/** A row for each condition. The last factor names the row, and any others name the block that it is in. */
function inRows(measure: Measure, groups: Group[], points: Point[]): Figure {
  const factor = factorsOf(groups).at(-1) ?? "";
  const nameOf = ({ conditions }: Group): string => sayConditions({ [factor]: conditions[factor] ?? "" });
  const names = unique(groups.map(nameOf));
  const scale = scaleOf(points);
  const margin = 26;
  const marks: Plot.Markish[] = [];
  let frameHeight = 0;
  const write = (lines: string[], side: "left" | "right", style: Plot.TextOptions = {}): void => {
    const top = frameHeight + 9;
    const dx = side === "left" ? EDGE - margin : margin - EDGE;
    marks.push(Plot.text(lines, { y: (_, line) => top + 16 * line, text: lines, frameAnchor: side, dx, ...style }));
  };
  for (const [block, members] of blocksOf(groups)) {
    if (block) {
      const lines = wrap(block, (WIDTH - 2 * EDGE) / 1.1);
      frameHeight += 4;
      write(lines, "left", { fontWeight: 600 });
      frameHeight += 16 * lines.length + 4;
    }
    for (const group of members) {
      const point = points.find((other) => other.group === group);
      const reading = point ? sayEstimate(point) : "nothing to measure";
      const lines = wrap(nameOf(group), WIDTH - 4 * EDGE - widthOf(reading));
      write(lines, "left");
      write([reading], "right", { fill: "#555" });
      const y = [frameHeight + 16 * lines.length + 9];
      frameHeight += 16 * lines.length + 20;
      if (!point) continue;
      const { colour, symbol } = styleOf(names.length > MOST_SERIES ? 0 : names.indexOf(nameOf(group)));
      marks.push(
        Plot.ruleY(y, { stroke: "#ddd" }),
        Plot.ruleY([point], { y, x1: "low", x2: "high", stroke: colour, strokeWidth: 2.5 }),
        Plot.dot([point], { y, x: "mean", fill: colour, symbol, r: 4.5 }),
      );
    }
  }
  return figureOf({
    name: measure.name,
    heading: withUnit(measure),
    note: noteOn(points, scale.isLog),
    frameHeight,
    marginLeft: margin,
    marginRight: margin,
    marginBottom: 30,
    x: { ...scale.options, label: null },
    y: { domain: [frameHeight, 0], axis: null },
    marks,
  });
}
