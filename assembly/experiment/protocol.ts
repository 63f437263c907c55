import * as v from "valibot";
import type { DeliveryName } from "../../modules/emulation/deliveries.ts";
import type { ImposedNetwork } from "../../modules/emulation/imposed-network.ts";

// Each participant shares a room with the experimenter alone. Their link holds its code. See docs/protocol.md.

export interface Question {
  id: string;
  text: string;
  /** The least and the most, and what each of those means. */
  scale?: [number, number];
  ends?: [string, string];
  /** With neither this nor a scale, the answer is text. */
  choices?: string[];
}

/** One run, as one member of its group is to join it. */
export interface RunOrders {
  code: string;
  scene: string;
  seconds?: number;
  timing?: string;
  mode?: "practice" | "test";
  delivery?: DeliveryName;
  rates?: string;
  ways: ConstructorParameters<typeof ImposedNetwork>[0];
  budget?: ConstructorParameters<typeof ImposedNetwork>[1];
}

/** Sent once to each page. */
export interface Plan {
  id: string;
  title: string;
  consent: string;
  questions: Question[];
  runs: RunOrders[];
}

/** How far someone has got. Runs are counted from 1, and answers over all of them. */
export interface Progress {
  hasAgreed: boolean;
  began: number;
  ended: number;
  answered: number;
  hasWithdrawn: boolean;
}

/** Sent twice a second. */
export interface State {
  progress: Progress;
  /** The last run that the group may begin, and the last that any of it has ended. */
  released: number;
  over: number;
  /** A partner has withdrawn. */
  isAbandoned: boolean;
}

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const finite = v.pipe(v.number(), v.finite());
/** `part` names a recording of that run, and `atMs` is a time in it. */
const during = { run: count, part: v.string(), atMs: finite };

export const eventSchema = v.variant("type", [
  v.object({ type: v.picklist(["agreed", "withdrew"]) }),
  v.object({ type: v.picklist(["began", "ended"]), run: count }),
  /** `number` counts from 1 over all runs, so that one given twice counts once. */
  v.object({ type: v.literal("answer"), number: count, answer: v.nullable(v.union([v.string(), finite])) }),
  v.object({ type: v.literal("refusal"), ...during, text: v.string() }),
  v.object({ type: v.literal("hint"), ...during }),
  v.object({
    type: v.literal("delay"),
    ...during,
    from: v.string(),
    route: v.string(),
    addedMs: finite,
    achievedMs: finite,
  }),
]);

export type StudyEvent = v.InferOutput<typeof eventSchema>;

export const NO_PROGRESS: Progress = { hasAgreed: false, began: 0, ended: 0, answered: 0, hasWithdrawn: false };

export const progressAfter = (before: Progress, event: StudyEvent): Progress => ({
  hasAgreed: before.hasAgreed || event.type === "agreed",
  began: Math.max(before.began, event.type === "began" ? event.run : 0),
  ended: Math.max(before.ended, event.type === "ended" ? event.run : 0),
  answered: Math.max(before.answered, event.type === "answer" ? event.number : 0),
  hasWithdrawn: before.hasWithdrawn || event.type === "withdrew",
});

/** Each is written by one page, and only ever appended to. Its middle is when it was begun, in base 36. */
export const EVENTS_FILE = /^events\.[0-9a-z]{1,16}\.jsonl$/;
export const RECORDING_FILE = /^run-(\d{1,3})\.([0-9a-z]{1,16})\.joinrec$/;

/** Bytes to append, in base64. The experimenter answers with the file and the offset once they are on disk. */
export const pieceSchema = v.object({
  file: v.union([v.pipe(v.string(), v.regex(EVENTS_FILE)), v.pipe(v.string(), v.regex(RECORDING_FILE))]),
  offset: count,
  bytes: v.pipe(v.string(), v.base64()),
  /** The offset of the first piece of that file that the page still has, and can send again. */
  keptFrom: count,
});

export type SentPiece = v.InferOutput<typeof pieceSchema>;
export type Piece = Omit<SentPiece, "keptFrom">;
