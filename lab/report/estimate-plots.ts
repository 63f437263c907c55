import * as Plot from "@observablehq/plot";
import { max, min } from "simple-statistics";
import { withUnit } from "../../assembly/wording.ts";
import type { Measure as MeasureOf } from "../study/measures.ts";
import { type Estimate, type Group as GroupOf, sayEstimate } from "../study/summary.ts";
import { blocksOf, factorsOf, sayOnly, splitBy } from "./conditions.ts";
import { axisBelow, EDGE, figureOf, MOST_SERIES, sayTick, scaleFor, styleOf, WIDTH, widthOf, wrap } from "./figure.ts";
import type { Figure } from "./report.ts";

/** More rows than this make a plot too tall to take in. */
const MOST_ROWS = 12;
const AXIS_WIDTH = 300;

type Group = GroupOf<unknown>;
type Measure = Omit<MeasureOf, "of">;

const isShare = ({ unit }: Measure): boolean => unit === "%";

type Point = Estimate & { group: Group; values: number[]; low: number; high: number };

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** Nothing when every condition gives the same, which the table says as well. */
export function plotMeasure<Trial>(measure: MeasureOf<Trial>, groups: GroupOf<Trial>[]): Figure[] {
  const points = groups.flatMap((group): Point[] => {
    const estimate = group.estimates[measure.name];
    if (!estimate) return [];
    const { mean, margin } = estimate;
    const high = Math.min(mean + (margin ?? 0), isShare(measure) ? Math.max(100, mean) : Number.POSITIVE_INFINITY);
    const values = group.trials.flatMap((trial) => measure.of(trial) ?? []);
    return [{ ...estimate, group, values, low: Math.max(Math.min(0, mean), mean - (margin ?? 0)), high }];
  });
  if (unique(points.map(sayEstimate)).length < 2) return [];
  const layout = layoutOf(groups);
  if (!layout) return [inRows(measure, groups, points)];
  return [...splitBy<unknown>(layout.facets, groups).values()]
    .filter((members) => points.some(({ group }) => members.includes(group)))
    .map((members, index) => {
      const figure = alongAxis(measure, groups, points, layout, members);
      return index === 0 ? figure : { ...figure, name: `${figure.name}-${index + 1}` };
    });
}

/** Which factor goes on the axis, which make the series, and which make separate plots. */
interface Layout {
  axis: string;
  series: string[];
  facets: string[];
}

const levelsOf = (factor: string, groups: Group[]) => unique(groups.map(({ conditions }) => conditions[factor] ?? ""));

/** Nothing when rows serve better. */
function layoutOf(groups: Group[]): Layout | undefined {
  const factors = factorsOf(groups);
  const numeric = factors
    .filter((name) => levelsOf(name, groups).every((level) => typeof level === "number"))
    .sort((a, b) => levelsOf(b, groups).length - levelsOf(a, groups).length);
  const fitsAxis = (name: string): boolean => {
    const widths = levelsOf(name, groups).map((level) => widthOf(`${level}`));
    const room = AXIS_WIDTH / widths.length;
    return widths.every((width, at) => width > 0 && (width + (widths[at + 1] ?? 0)) / 2 < room);
  };
  const axis = numeric[0] ?? (groups.length > MOST_ROWS ? factors.findLast(fitsAxis) : undefined);
  if (axis === undefined) return undefined;
  const others = factors.filter((name) => name !== axis);
  if (splitBy(others, groups).size === groups.length) return undefined;
  const series = [others, ...others.map((name) => [name]).reverse()].find(
    (names) => splitBy(names, groups).size <= MOST_SERIES,
  );
  return series && { axis, series, facets: others.filter((name) => !series.includes(name)) };
}

function noteOn(points: Point[], legend: string, isLog: boolean): string {
  const hasIntervals = points.some(({ margin }) => margin !== null);
  return (hasIntervals ? legend : "One trial each") + (isLog ? "; log scale" : "");
}

function axisFor(factor: string, levels: (string | number)[]): Plot.ScaleOptions {
  if (!levels.every((level) => typeof level === "number")) {
    return { ...axisBelow(factor), type: "point", domain: levels, tickFormat: String };
  }
  const { options, isLog } = scaleFor(levels);
  if (isLog) return { ...options, ...axisBelow(`${factor}, log scale`), grid: false, inset: 18 };
  const gaps = levels.toSorted((a, b) => a - b).flatMap((level, at, all) => (at ? [level - Number(all[at - 1])] : []));
  const ticks = min(gaps) >= (max(levels) - min(levels)) / 11 ? levels : 5;
  return { ...axisBelow(factor), domain: [min(levels), max(levels)], ticks, tickFormat: sayTick, inset: 18 };
}

/** Draws `members`, on scales that suit all the groups. */
function alongAxis(measure: Measure, groups: Group[], points: Point[], layout: Layout, members: Group[]): Figure {
  const levels = levelsOf(layout.axis, groups);
  const x = ({ group }: Point) => group.conditions[layout.axis] ?? "";
  const order = (point: Point): number =>
    levels.every((level) => typeof level === "number") ? Number(x(point)) : levels.indexOf(x(point));
  const names = [...splitBy(layout.series, groups).keys()];
  const [facet] = splitBy(layout.facets, members).keys();
  const up = scaleFor(
    points.map(({ mean }) => mean),
    points.map(({ high }) => high),
  );
  return figureOf({
    name: measure.name,
    heading: withUnit(measure) + (facet ? `: ${facet}` : ""),
    note: noteOn(points, "Mean and 95% interval", up.isLog),
    legend: names.length > 1 ? names : [],
    frameHeight: 180,
    marginLeft: 56,
    x: axisFor(layout.axis, levels),
    y: { ...up.options, label: null },
    marks: names.map((name, index) => {
      const own = points
        .filter(({ group }) => members.includes(group) && sayOnly(layout.series, group) === name)
        .sort((a, b) => order(a) - order(b));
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
  const nameOf = (group: Group): string => sayOnly(factorsOf(groups).slice(-1), group);
  const names = unique(groups.map(nameOf));
  const values = points.flatMap((point) => point.values);
  const scale = scaleFor(values, [...values, ...points.map(({ high }) => high)]);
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
      const middle = frameHeight + 16 * lines.length + 9;
      const y = [middle];
      frameHeight += 16 * lines.length + 20;
      if (!point) continue;
      const { colour, symbol } = styleOf(names.length > MOST_SERIES ? 0 : names.indexOf(nameOf(group)));
      marks.push(
        Plot.ruleY(y, { stroke: "#ddd" }),
        Plot.ruleY([point], { y, x1: "low", x2: "high", stroke: colour, strokeWidth: 2.5 }),
        Plot.ruleX(point.values, { y1: middle - 5, y2: middle + 5, stroke: "#555" }),
        Plot.dot([point], { y, x: "mean", fill: colour, symbol, r: 4.5 }),
      );
    }
  }
  return figureOf({
    name: measure.name,
    heading: withUnit(measure),
    note: noteOn(points, "Mean, 95% interval, a tick for each trial", scale.isLog),
    frameHeight,
    marginLeft: margin,
    marginRight: margin,
    marginBottom: 30,
    x: { ...scale.options, label: null },
    y: { domain: [frameHeight, 0], axis: null },
    marks,
  });
}
