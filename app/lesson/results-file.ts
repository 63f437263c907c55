import { stringify } from "csv-stringify/browser/esm/sync";
import type { StepEntry } from "./step-log.ts";

/** One row for each step. The byte order mark is what tells a spreadsheet that it is UTF-8. */
export const resultsFile = (about: { name: string; scene: string; mode: string }, steps: StepEntry[]): Uint8Array =>
  new TextEncoder().encode(
    stringify(
      steps.map(({ place, ms, mistakes, hints, others }, index) => ({
        ...about,
        step: index + 1,
        place,
        seconds: Math.round(ms / 100) / 10,
        mistakes: mistakes.length,
        hints,
        others_present: others,
        what_went_wrong: mistakes.join("; "),
      })),
      { header: true, bom: true, escape_formulas: true },
    ),
  );
