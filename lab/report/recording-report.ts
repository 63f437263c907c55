import type { Recording } from "../../assembly/recording/recording.ts";
import { counted, withUnit } from "../../assembly/wording.ts";
import { planViews } from "./plan-view.ts";
import { recordedLinks } from "./recorded-links.ts";
import { type DataTable, inChunks, MOST_COLUMNS, type Report, type Section, sayNumber } from "./report.ts";
import { STEP_COLUMNS, stepRows } from "./step-rows.ts";
import { type Participant, Survey } from "./survey.ts";
import { plotOverTime } from "./time-plot.ts";
import { runsInRecordings } from "./views.ts";

type Column<Subject> = [name: string, label: string, unit: string, of: (subject: Subject) => number | undefined];

export const PARTICIPANT: Column<Participant>[] = [
  ["present_s", "Present", "s", (person) => person.presentMs / 1000],
  ["away_s", "Away", "s", (person) => person.awayMs / 1000],
  ["walked_m", "Walked", "m", (person) => person.walkedMetres],
  ["grabs", "Grabs", "", (person) => person.grabs],
  ["holding_s", "Held a part", "s", (person) => person.holdingMs / 1000],
  ["together_s", "Held with another", "s", (person) => person.togetherMs / 1000],
  ["tool_s", "Held the tool", "s", (person) => person.toolMs / 1000],
  ["holes", "Holes drilled", "", (person) => person.holes],
  ["fasteners", "Fasteners driven", "", (person) => person.fasteners],
];

function sharingColumns(way: "carry" | "fix" | "pass", plural: string, label: string): Column<Survey>[] {
  const of = ({ sharing }: Survey) => sharing.result[way];
  return [
    [plural, label, "", (survey) => (survey.last.places.length > 0 || of(survey).count ? of(survey).count : undefined)],
    [
      `${way}_s`,
      `A ${way}`,
      "s",
      (survey) => (of(survey).count ? of(survey).totalMs / of(survey).count / 1000 : undefined),
    ],
  ];
}

export const TASK: Column<Survey>[] = [
  ["places_done", "Places built", "", ({ last }) => (last.places.length > 0 ? last.progress.done : undefined)],
  ["places", "Places in the plan", "", ({ last }) => last.places.length || undefined],
  [
    "task_s",
    "Time to finish",
    "s",
    ({ last: { progress, challenge, elapsedMs } }) =>
      progress.total > 0 && progress.done === progress.total
        ? (challenge?.ending?.durationMs ?? elapsedMs) / 1000
        : undefined,
  ],
  ...sharingColumns("carry", "carries", "Carries"),
  ...sharingColumns("fix", "fixes", "Fixes"),
  ...sharingColumns("pass", "passes", "Passes"),
];

const NEEDS_A_TRIAL =
  "A recording holds one participant's view. Event delay and loss, causality violations, pose age, hand error, drift, " +
  "inconsistency, divergence, rollbacks and traffic by kind need every peer's, so only joinery trial measures them all. Two recordings of one run give the drift.";

export function recordingReport(recording: Recording): Report {
  const { durationMs, recorder, isCutShort } = recording;
  const scene = recording.sceneAt(durationMs);
  const [run] = runsInRecordings([recording]);
  const [view] = run?.views ?? [];
  const survey = view?.parts[0]?.survey ?? new Survey(recording);
  const steps = {
    name: "steps",
    row: "step and person",
    columns: STEP_COLUMNS,
    rows: run && view ? stepRows(view, run) : [],
  };
  const people = [...survey.people.values()];
  const [links, linkData] = recordedLinks(recording, survey.people);
  const cut = isCutShort ? " The recording was cut short, and this covers it up to the cut." : "";
  return {
    title: `A recording of ${scene.name}`,
    source: `${counted(people.length, "participant")} over ${sayNumber(durationMs / 1000)} s, recorded by ${recorder.name}.${cut}`,
    sections: [
      ...taskSections(survey),
      {
        heading: "Who did what",
        paragraphs: ["A hole or a fastener goes to whoever held the nearest tool. Teleports do not count as walking."],
        tables: inChunks(people, MOST_COLUMNS).map((shown, index) => ({
          caption: `Who did what, part ${index + 1}`,
          columns: ["Measure", ...shown.map(({ name }) => name)],
          rows: PARTICIPANT.map(([, label, unit, of]) => [
            withUnit({ label, unit }),
            ...shown.map((person) => sayNumber(of(person) ?? 0)),
          ]),
        })),
      },
      {
        heading: "Where people went",
        paragraphs: [
          "Each head, from above: from the white dot to the black, with teleports dotted. The plan is grey, and the stacks are outlined.",
        ],
        figures: planViews(scene, people),
      },
      links,
      { heading: "What needs a trial", paragraphs: [NEEDS_A_TRIAL] },
    ],
    data: [...surveyData(survey, people), steps, linkData],
  };
}

function taskSections(survey: Survey): Section[] {
  const { progress, elapsedMs, challenge } = survey.last;
  if (progress.total === 0) return [];
  const rows = TASK.flatMap(([, label, unit, of]) => {
    const value = of(survey);
    return value === undefined ? [] : [[withUnit({ label, unit }), sayNumber(value)]];
  });
  const unfinished = challenge?.ending
    ? "The time ran out."
    : `It was not finished when the recording ended${elapsedMs > 0 ? `, ${sayNumber(elapsedMs / 1000)} s after work began` : ""}.`;
  const points = survey.progress.map(({ atMs, done }) => ({ atMs, value: (100 * done) / progress.total }));
  return [
    {
      heading: "The task",
      paragraphs: [
        progress.done < progress.total
          ? unfinished
          : "It was finished. Its time runs from when work began, even if that was before the recording.",
      ],
      tables: rows.length > 0 ? [{ caption: "The task", columns: ["Measure", "Value"], rows }] : [],
      figures: plotOverTime({ name: "progress", heading: "Progress (%)", series: [{ name: "", points }], total: 100 }),
    },
  ];
}

function surveyData(survey: Survey, people: Participant[]): DataTable[] {
  return [
    {
      name: "task",
      row: "measure of the task",
      columns: ["measure", "unit", "value"],
      rows: TASK.map(([name, , unit, of]) => [name, unit, of(survey) ?? null]),
    },
    {
      name: "progress",
      row: "change in progress",
      columns: ["time_s", "done"],
      rows: survey.progress.map(({ atMs, done }) => [atMs / 1000, done]),
    },
    {
      name: "people",
      row: "person",
      columns: ["person", ...PARTICIPANT.map(([name]) => name)],
      rows: people.map((person) => [person.name, ...PARTICIPANT.map(([, , , of]) => of(person) ?? null)]),
    },
    {
      name: "paths",
      row: "person and half second",
      columns: ["time_s", "person", "x_m", "y_m", "z_m"],
      rows: people.flatMap(({ name, path }) =>
        path.map(({ atMs, position }) => [atMs / 1000, name, ...position.map((metres) => Number(metres.toFixed(3)))]),
      ),
    },
  ];
}
