import { groups, mean, median, sum } from "d3-array";
import { counted, withUnit } from "../../assembly/wording.ts";
import type { Measure } from "../study/measures.ts";
import { estimateOf, type Group, sayEstimate } from "../study/summary.ts";
import { sayConditions } from "./conditions.ts";
import { plotMeasure } from "./estimate-plots.ts";
import { driftBetween } from "./recorded-drift.ts";
import { PARTICIPANT, TASK } from "./recording-report.ts";
import { type Cell, type DataTable, inChunks, MOST_COLUMNS, type Report, type Section, sayNumber } from "./report.ts";
import { ownTally, STEP_COLUMNS, stepRows } from "./step-rows.ts";
import type { PersonalView, Run } from "./views.ts";

const KEYS = ["experiment", "group", "run", "condition", "scene", "view"];
const keysOf = ({ experiment, group, run, condition, scene }: Run, view: PersonalView): Cell[] => [
  experiment,
  group,
  run,
  condition,
  scene,
  view.participant,
];

const eventsIn = ({ parts }: PersonalView) => parts.flatMap(({ events = [] }) => events);
const ifLogged = (view: PersonalView, count: number): number | undefined =>
  view.parts.some(({ events }) => events) ? count : undefined;

const OF_A_VIEW: Measure<PersonalView>[] = [
  ...TASK.slice(0, 3).map(([name, label, unit, of]) => ({
    name,
    label,
    unit,
    of: ({ parts }: PersonalView) => parts.map(({ survey }) => of(survey)).at(-1),
  })),
  {
    name: "recorded_s",
    label: "Recorded",
    unit: "s",
    of: ({ parts }) => sum(parts, ({ recording }) => recording.durationMs) / 1000,
  },
  { name: "mistakes", label: "Mistakes", unit: "", of: (view) => ifLogged(view, ownTally(view).mistakes) },
  { name: "refusals", label: "Refusals", unit: "", of: (view) => ifLogged(view, ownTally(view).refusals) },
  { name: "drops", label: "Drops", unit: "", of: (view) => (view.parts.length > 0 ? ownTally(view).drops : undefined) },
  { name: "hints", label: "Hints", unit: "", of: (view) => ifLogged(view, ownTally(view).hints) },
  {
    name: "achieved_delay_ms",
    label: "Delay achieved",
    unit: "ms",
    of: (view) => median(eventsIn(view), (event) => (event.type === "delay" ? event.achievedMs : undefined)),
  },
];
const ON_THE_PAGE = ["places_done", "task_s", "mistakes", "drops", "hints"];

type Drifts = Map<Run, { view: PersonalView; other: PersonalView; cells: (number | null)[] }[]>;

const centimetres = (metres: number | null): number | null => (metres === null ? null : 100 * metres);

function driftsIn(runs: Run[]): Drifts {
  const pairsIn = ({ views }: Run) =>
    views.flatMap((view, at) =>
      views.slice(at + 1).flatMap((other) => {
        const drift = driftBetween(view, other);
        if (!drift) return [];
        const { sharedMs, driftMetres, inconsistencyMetreSeconds } = drift;
        return [
          {
            view,
            other,
            cells: [
              sharedMs / 1000,
              centimetres(driftMetres.p50),
              centimetres(driftMetres.p95),
              inconsistencyMetreSeconds,
            ],
          },
        ];
      }),
    );
  return new Map(runs.map((run) => [run, pairsIn(run)]));
}

/** The members of a group are not independent, so a run counts once, as their mean. */
function measuresOf(runs: Run[], drifts: Drifts): Measure<Run>[] {
  const scales = new Map(
    runs
      .flatMap(({ views }) => views.flatMap(({ answers }) => answers))
      .flatMap(({ question }) => (question.scale ? [[question.id, question.text] as const] : [])),
  );
  const answerTo = (id: string, { answers }: PersonalView): number | undefined =>
    mean(answers, ({ question, answer }) => (question.id === id && typeof answer === "number" ? answer : undefined));
  return [
    ...OF_A_VIEW.map((measure) => ({ ...measure, of: ({ views }: Run) => mean(views, (view) => measure.of(view)) })),
    {
      name: "drift_p95_cm",
      label: "Drift, p95",
      unit: "cm",
      of: (run) => mean(drifts.get(run) ?? [], ({ cells }) => cells[2]),
    },
    ...[...scales].map(([id, label], at) => ({
      name: `question_${at + 1}`,
      label,
      unit: id,
      of: ({ views }: Run) => mean(views, (view) => answerTo(id, view)),
    })),
  ];
}

function conditionsIn(runs: Run[], measures: Measure<Run>[]): Group<Run>[] {
  const varied = (["experiment", "scene", "condition"] as const).filter(
    (name) => new Set(runs.map((run) => run[name])).size > 1,
  );
  const factors = varied.length > 0 ? varied : [runs[0]?.condition ? ("condition" as const) : ("scene" as const)];
  const levelsOf = (run: Run) => Object.fromEntries(factors.map((name) => [name, run[name] ?? ""]));
  return groups(runs, (run) => JSON.stringify(levelsOf(run))).map(([levels, trials]) => {
    const estimates = measures.flatMap(({ name, of }) => {
      const values = trials.map(of).filter((value) => typeof value === "number");
      return values.length > 0 ? [[name, estimateOf(values)]] : [];
    });
    return { conditions: JSON.parse(levels), trials, estimates: Object.fromEntries(estimates) };
  });
}

/** One page and one set of tables, for any number of runs by people. `notes` say what was left out. */
export function peopleReport(runs: Run[], notes: string[]): Report {
  const drifts = driftsIn(runs);
  const measures = measuresOf(runs, drifts);
  const conditions = conditionsIn(runs, measures);
  const measured = measures.filter(({ name }) => conditions.some(({ estimates }) => estimates[name]));
  const views = runs.flatMap((run) => run.views.map((view) => ({ run, view })));
  const titles = [...new Set(runs.flatMap(({ experiment }) => experiment ?? []))];
  const shown = OF_A_VIEW.filter(({ name }) => ON_THE_PAGE.includes(name));
  const say = (value: number | null | undefined): string => (typeof value === "number" ? sayNumber(value) : "");
  const compared: Section = {
    heading: "Conditions",
    paragraphs: [
      "Each figure is a mean over runs, with its 95% confidence interval. A run counts once, as the mean of its people.",
    ],
    tables: inChunks(conditions, MOST_COLUMNS).map((lot, at) => ({
      caption: `Conditions, part ${at + 1}`,
      columns: ["Measure", ...lot.map((each) => sayConditions(each.conditions))],
      rows: [
        ["Runs", ...lot.map(({ trials }) => String(trials.length))],
        ...measured.map((measure) => [
          withUnit(measure),
          ...lot.map(({ estimates }) =>
            [estimates[measure.name]].map((each) => (each ? sayEstimate(each) : "")).join(),
          ),
        ]),
      ],
    })),
    figures: measured.flatMap((measure) => plotMeasure(measure, conditions)),
  };
  const each: Section = {
    heading: "Each person",
    tables: [
      {
        caption: "Each person's runs",
        columns: ["Who", ...shown.map(withUnit)],
        rows: views.map(({ run, view }) => [
          `${view.participant}${run.isBot(view.participant) ? " (bot)" : ""}, run ${run.run}: ${run.condition ?? run.scene}`,
          ...shown.map(({ of }) => say(of(view))),
        ]),
      },
    ],
  };
  return {
    title: titles.join(", ") || "Recordings",
    source: `${counted(runs.length, "run")}, from ${counted(views.length, "point of view", "points of view")}.`,
    sections: [compared, each, ...(notes.length > 0 ? [{ heading: "Left out", points: notes }] : [])],
    data: tablesOf(runs, drifts, conditions, measured),
  };
}

function tablesOf(runs: Run[], drifts: Drifts, conditions: Group<Run>[], measures: Measure<Run>[]): DataTable[] {
  const table = (
    name: string,
    row: string,
    columns: string[],
    rowsOf: (view: PersonalView, run: Run) => Cell[][],
  ): DataTable => ({
    ...{ name, row, columns: [...KEYS, ...columns] },
    rows: runs.flatMap((run) =>
      run.views.flatMap((view) => rowsOf(view, run).map((cells) => [...keysOf(run, view), ...cells])),
    ),
  });
  const peopleIn = ({ parts }: PersonalView) =>
    groups(
      parts.flatMap(({ recording, survey }) =>
        recording.people.map(({ id, name }) => ({ name, person: survey.people.get(id) })),
      ),
      ({ name }) => name,
    );
  return [
    table("runs", "run and point of view", ["is_bot", ...OF_A_VIEW.map(({ name }) => name)], (view, { isBot }) => [
      [Number(isBot(view.participant)), ...OF_A_VIEW.map(({ of }) => of(view) ?? null)],
    ]),
    table(
      "people",
      "point of view and person",
      ["participant", "is_bot", ...PARTICIPANT.map(([name]) => name)],
      (view, { isBot }) =>
        peopleIn(view).map(([name, visits]) => [
          name,
          Number(isBot(name)),
          ...PARTICIPANT.map(([, , , of]) => sum(visits, ({ person }) => person && of(person))),
        ]),
    ),
    table("steps", "point of view, step and person", STEP_COLUMNS, stepRows),
    table("answers", "answer", ["question", "text", "answer"], ({ answers }) =>
      answers.map(({ question, answer }) => [question.id, question.text, answer]),
    ),
    table("delays", "link and second", ["part", "time_s", "from", "route", "added_ms", "achieved_ms"], ({ parts }) =>
      parts.flatMap(({ events = [] }, part) =>
        events.flatMap((event) =>
          event.type === "delay"
            ? [[part + 1, event.atMs / 1000, event.from, event.route, event.addedMs, event.achievedMs]]
            : [],
        ),
      ),
    ),
    table(
      "drift",
      "pair of views",
      ["other_view", "shared_s", "drift_p50_cm", "drift_p95_cm", "inconsistency_m_s"],
      (view, run) =>
        (drifts.get(run) ?? []).flatMap((pair) =>
          pair.view === view ? [[pair.other.participant, ...pair.cells]] : [],
        ),
    ),
    {
      name: "summary",
      row: "condition and measure",
      columns: ["condition", "measure", "label", "n", "mean", "ci_low", "ci_high"],
      rows: conditions.flatMap(({ conditions: levels, estimates }) =>
        measures.flatMap(({ name, label }) => {
          const estimate = estimates[name];
          if (!estimate) return [];
          const { count, mean: middle, margin } = estimate;
          return [
            [
              sayConditions(levels),
              name,
              label,
              count,
              middle,
              ...[-1, 1].map((side) => (margin === null ? null : middle + side * margin)),
            ],
          ];
        }),
      ),
    },
  ];
}
