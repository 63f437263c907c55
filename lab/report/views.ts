import { readFileSync } from "node:fs";
import { groups } from "d3-array";
import type { Question, StudyEvent } from "../../assembly/experiment/protocol.ts";
import { type Recording, readRecording } from "../../assembly/recording/recording.ts";
import { ExperimentFolder } from "../experiment/folder.ts";
import { causeOf } from "../file-fault.ts";
import { Survey } from "./survey.ts";

/** One recording. A reload splits a view into several. */
export interface Part {
  recording: Recording;
  survey: Survey;
  /** What its recorder's page logged meanwhile, if that is known. */
  events: Extract<StudyEvent, { atMs: number }>[] | undefined;
}

/** A run as one person saw it. */
export interface PersonalView {
  participant: string;
  parts: Part[];
  answers: { question: Question; answer: string | number | null }[];
}

/** One group's go at one scene. */
export interface Run {
  experiment: string | null;
  group: number | null;
  run: number;
  condition: string | null;
  scene: string;
  isBot(name: string): boolean;
  views: PersonalView[];
}

const partOf = (recording: Recording, events?: Part["events"]): Part => ({
  recording,
  survey: new Survey(recording),
  events,
});

/** `notes` gets a sentence for whatever is left out. */
export function runsInFolder(path: string, notes: string[]): Run[] {
  const folder = new ExperimentFolder(path);
  const design = folder.readDesign();
  if (!design) throw new Error("it is a folder, and holds no experiment");
  const { title, questions } = design.experiment;
  return design.groups.flatMap(({ people, bots, runs }, group) => {
    const logs = people.map(({ id }) => ({ id, events: folder.eventsOf(id) }));
    for (const { id, events } of logs)
      if (events.some(({ type }) => type === "withdrew"))
        notes.push(`${id} withdrew. Their data, and their group's recordings, were deleted.`);
    return runs.flatMap(({ scene, condition }, index): Run[] => {
      const run = index + 1;
      const views = logs.map(({ id, events }): PersonalView => {
        const parts = folder
          .recordingsOf(id)
          .filter((file) => file.run === run)
          .flatMap(({ part, path: file }) => {
            try {
              return [
                partOf(
                  readRecording(readFileSync(file)),
                  events.filter((event) => "atMs" in event).filter((event) => event.part === part),
                ),
              ];
            } catch (error) {
              notes.push(`A part of ${id}'s run ${run} is left out: ${causeOf(error)}.`);
              return [];
            }
          });
        const answers = questions.flatMap((question, at) => {
          const given = events.find(
            (event) => event.type === "answer" && event.number === index * questions.length + at + 1,
          );
          return given?.type === "answer" ? [{ question, answer: given.answer }] : [];
        });
        return { participant: id, parts, answers };
      });
      const kept = views.filter(({ parts, answers }) => parts.length + answers.length > 0);
      return kept.length > 0
        ? [
            {
              experiment: title,
              group: group + 1,
              run,
              condition,
              scene,
              isBot: (name) => bots.includes(name),
              views: kept,
            },
          ]
        : [];
    });
  });
}

/** The names that Joinery gives its own bots. */
const isBot = (name: string): boolean => /^(Bot \d+|Helper( \d+)?)$/.test(name);

/** Recordings that show any one peer are of one run. */
export function runsInRecordings(recordings: Recording[]): Run[] {
  let lots: Recording[][] = [];
  for (const recording of recordings) {
    const ids = new Set([recording.recorder, ...recording.people].map(({ id }) => id));
    const { hash } = recording.sceneAt(0);
    const isSameRun = (lot: Recording[]): boolean =>
      lot.some(
        (other) => other.sceneAt(0).hash === hash && [other.recorder, ...other.people].some(({ id }) => ids.has(id)),
      );
    lots = [...lots.filter((lot) => !isSameRun(lot)), [...lots.filter(isSameRun).flat(), recording]];
  }
  return lots.map((lot, index) => ({
    ...{ experiment: null, group: null, run: index + 1, condition: null, scene: lot[0]?.sceneAt(0).name ?? "", isBot },
    views: groups(lot, ({ recorder }) => recorder.name).map(([participant, own]) => ({
      participant,
      parts: own
        .toSorted((a, b) => a.viewAt(0).elapsedMs - b.viewAt(0).elapsedMs)
        .map((recording) => partOf(recording)),
      answers: [],
    })),
  }));
}
