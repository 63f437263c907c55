import { max, mean } from "simple-statistics";
import type { Group } from "../study/summary.ts";
import { TRAFFIC_KINDS, type TrialResult } from "../trial-result.ts";
import { inLots, sayConditions } from "./conditions.ts";
import { MOST_SERIES } from "./figure.ts";
import type { Section } from "./report.ts";
import { plotOverTime, type Series } from "./time-plot.ts";

/** More would be noise at a plot's width. */
const MOST_POINTS = { course: 80, traffic: 24 };
const MOST_CONDITIONS = 12;

type Interval = TrialResult["timeline"][number];
type Reading = (interval: Interval, trial: TrialResult, lengthMs: number) => number | null;

export function timelineSections(allGroups: Group[]): Section[] {
  const groups = allGroups.slice(0, MOST_CONDITIONS);
  const trials = groups.flatMap((group) => group.trials).filter(({ timeline }) => timeline.length > 0);
  if (trials.length === 0) return [];
  // An interval ends with a frame, a little after its round time.
  const intervalMs = Number(max([1, ...trials.map(({ timeline }) => timeline[0]?.atMs ?? 0)]).toPrecision(1));
  const endMs = max(trials.map(({ timeline }) => timeline.at(-1)?.atMs ?? 0));
  const stepFor = (points: number): number => intervalMs * Math.max(1, Math.ceil(endMs / intervalMs / points));
  const stepMs = stepFor(MOST_POINTS.course);
  const hasSeeds = groups.some((group) => group.trials.length > 1);
  const note = hasSeeds ? "Mean over seeds" : undefined;

  const byCondition = (name: string, heading: string, pointsOf: (group: Group) => Series["points"], total?: number) => {
    const lots = inLots(groups, MOST_SERIES).map((lot) =>
      lot.map((group) => ({ name: sayConditions(group.conditions), points: pointsOf(group) })),
    );
    const beside = lots.flat();
    if (!beside.some(({ points }) => points.some(({ value }) => value))) return [];
    return lots.flatMap((series, index) =>
      plotOverTime({ name: index ? `${name}-${index + 1}` : name, heading, note, series, beside, total }),
    );
  };
  const course = [
    ...byCondition("progress", "Progress (%)", (group) => progressOf(group.trials, stepMs), 100),
    ...byCondition("pose-age", "Pose age (ms)", (group) => meanOf(group.trials, stepMs, (at) => at.poseAgeMs)),
    ...byCondition("drift", "Drift (cm)", (group) => meanOf(group.trials, stepMs, (at) => 100 * at.driftMetres)),
  ];

  const kinds = TRAFFIC_KINDS.filter((kind) => trials.some(({ traffic }) => traffic[kind].messages > 0));
  const traffic = (what: "bytes" | "messages", heading: string, perMs: number) => {
    const plots = groups.map((group) => ({
      heading: groups.length > 1 ? `${heading}: ${sayConditions(group.conditions)}` : heading,
      series: kinds.map((kind) => {
        const rate: Reading = (at, trial, lengthMs) =>
          (perMs * at.traffic[kind][what]) / lengthMs / (Number(trial.conditions.peers) || 1);
        return { name: kind, points: meanOf(group.trials, stepFor(MOST_POINTS.traffic), rate) };
      }),
    }));
    const beside = plots.flatMap(({ series }) => series);
    return plots.flatMap((plot, at) => plotOverTime({ name: `traffic-${what}-${at + 1}`, note, beside, ...plot }));
  };

  const paragraphs = [
    hasSeeds && "A trial that has ended keeps its last progress, and drops out of the other lines.",
    groups.length < allGroups.length && `The first ${groups.length} conditions are drawn. timeline.csv has them all.`,
  ].filter((text) => text !== false);
  const bytes = traffic("bytes", "Bytes from a peer (kB/s)", 1);
  const messages = traffic("messages", "Messages from a peer (/s)", 1000);
  const byKind =
    groups.length > 1
      ? [
          { heading: "Bytes by kind", figures: bytes },
          { heading: "Messages by kind", figures: messages },
        ]
      : [{ heading: "Traffic by kind", figures: [...bytes, ...messages] }];
  return [{ heading: "Over time", paragraphs, figures: course }, ...byKind].filter(({ figures }) => figures.length > 0);
}

function stepsOver(trials: TrialResult[], stepMs: number): number[] {
  const endMs = max(trials.map(({ timeline }) => timeline.at(-1)?.atMs ?? 0));
  return Array.from({ length: Math.ceil(endMs / stepMs) }, (_, step) => Math.min(endMs, (step + 1) * stepMs));
}

/** Each interval, with the step that its middle is in. */
const intervalsOf = ({ timeline }: TrialResult, stepMs: number) =>
  timeline.map((interval, index) => {
    const lengthMs = interval.atMs - (timeline[index - 1]?.atMs ?? 0);
    return { interval, lengthMs, step: Math.floor((interval.atMs - lengthMs / 2) / stepMs) };
  });

function progressOf(trials: TrialResult[], stepMs: number): Series["points"] {
  const courses = trials.map((trial) => ({ intervals: intervalsOf(trial, stepMs), total: trial.progress.total || 1 }));
  return [0, ...stepsOver(trials, stepMs)].map((atMs, ended) => {
    const shares = courses.map(
      ({ intervals, total }) => (intervals.findLast(({ step }) => step < ended)?.interval.done ?? 0) / total,
    );
    return { atMs, value: 100 * mean(shares) };
  });
}

function meanOf(trials: TrialResult[], stepMs: number, read: Reading): Series["points"] {
  const steps = stepsOver(trials, stepMs).map((atMs) => ({ atMs, values: [] as number[] }));
  for (const trial of trials) {
    const intervals = intervalsOf(trial, stepMs);
    // The last may be a sliver, whose rates are noise.
    const shortestMs = Math.max(0, intervals[0]?.lengthMs ?? 0) / 2;
    for (const { interval, lengthMs, step } of intervals) {
      const value = lengthMs > shortestMs ? read(interval, trial, lengthMs) : null;
      if (value !== null) steps[step]?.values.push(value);
    }
  }
  return steps.map(({ atMs, values }) => ({ atMs, value: values.length > 0 ? mean(values) : null }));
}
