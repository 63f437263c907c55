import { isMistake } from "../../assembly/mistakes.ts";
import type { Cell } from "./report.ts";
import type { PersonalView, Run } from "./views.ts";

export const STEP_COLUMNS = [
  "step",
  "place",
  "participant",
  "is_bot",
  "placed",
  "fastened",
  "done_s",
  "took_s",
  "mistakes",
  "refusals",
  "drops",
  "hints",
];

type Tally = Record<"mistakes" | "refusals" | "drops" | "hints", number>;

/** What befell someone in a view. Only its own page knows of refusals and hints. */
function happeningsIn({
  participant,
  parts,
}: PersonalView): { part: number; atMs: number; name: string; counts: (keyof Tally)[] }[] {
  return parts.flatMap(({ survey, events = [] }, part) => [
    ...survey.steps.drops.map((drop) => ({ ...drop, part, counts: ["drops" as const] })),
    ...events.flatMap((event) => {
      const counts: (keyof Tally)[] =
        event.type === "refusal" ? ["refusals", ...(isMistake(event.text) ? ["mistakes" as const] : [])] : ["hints"];
      return event.type === "delay" ? [] : [{ part, atMs: event.atMs, name: participant, counts }];
    }),
  ]);
}

const tallyOf = (happenings: { counts: (keyof Tally)[] }[]): Tally => {
  const tally = { mistakes: 0, refusals: 0, drops: 0, hints: 0 };
  for (const count of happenings.flatMap(({ counts }) => counts)) tally[count]++;
  return tally;
};

export const ownTally = (view: PersonalView): Tally =>
  tallyOf(happeningsIn(view).filter(({ name }) => name === view.participant));

/** A row for each step and each who had a hand in it. What follows the last step done has a row with no place. */
export function stepRows(view: PersonalView, { isBot }: Run): Cell[][] {
  const steps = view.parts.flatMap(({ survey }, part) => survey.steps.done.map((step) => ({ ...step, part })));
  const happenings = happeningsIn(view).map((each) => ({
    ...each,
    step: steps.find(({ part, atMs }) => part > each.part || (part === each.part && atMs >= each.atMs)),
  }));
  const isLogged = view.parts.some(({ events }) => events);
  return [...steps, undefined].flatMap((step, index) => {
    const during = happenings.filter((each) => each.step === step);
    const names = [
      ...new Set([...(step?.placedBy ?? []), ...(step?.fastenedBy ?? []), ...during.map(({ name }) => name)]),
    ];
    const times = step
      ? [step.elapsedMs, step.elapsedMs - (steps[index - 1]?.elapsedMs ?? 0)].map((ms) => ms / 1000)
      : [null, null];
    return (step && names.length === 0 ? [null] : names).map((name) => {
      const { mistakes, refusals, drops, hints } = tallyOf(during.filter((each) => each.name === name));
      const logged = (count: number): Cell => (isLogged && name === view.participant ? count : null);
      const flags = [isBot, (it: string) => step?.placedBy.includes(it), (it: string) => step?.fastenedBy.includes(it)];
      const said = flags.map((is) => (name === null ? null : Number(Boolean(is(name)))));
      return [
        index + 1,
        step?.place ?? null,
        name,
        ...said,
        ...times,
        logged(mistakes),
        logged(refusals),
        drops,
        logged(hints),
      ];
    });
  });
}
