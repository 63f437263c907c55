import * as encoding from "lib0/encoding";
import * as Y from "yjs";
import { limits } from "../limits.ts";

// Time passes without records, so files and storage keep it beside the document. Each time is a Yjs author of its own
// with one empty run, as long as the time in milliseconds. Merging such updates leaves the longest run and nothing else.

/** Times that go on from where they were when a room is opened again. */
export interface SavedTime {
  roomMs: number;
  /** A module's own timer, which does not follow the room clock. */
  taskMs: number;
}

export const NO_TIME: SavedTime = { roomMs: 0, taskMs: 0 };

/** Just past the authors of all other attachments. */
const ROOM_AUTHOR = 2 ** 32 + 2 ** 48;
const TASK_AUTHOR = ROOM_AUTHOR + 1;
const EMPTY_RUN = 0;

/** Undefined if there is no time to keep. */
export function timeAsUpdate({ roomMs, taskMs }: SavedTime): Uint8Array | undefined {
  // Yjs wants the highest author first.
  const runs = [
    { author: TASK_AUTHOR, ms: taskMs },
    { author: ROOM_AUTHOR, ms: roomMs },
  ].filter(({ ms }) => ms > 0);
  if (runs.length === 0) return undefined;
  // By hand, since a document would also list the runs as deletions, which would stay in the room that opened them.
  const structs = runs.flatMap(({ author, ms }) => [1, author, 0, EMPTY_RUN, Math.min(Math.ceil(ms), limits.roomMs)]);
  return encoding.encode((out) => {
    for (const number of [runs.length, ...structs, 0]) encoding.writeVarUint(out, number);
  });
}

/** Parts a sound update into its time and all the rest. A time past the limit is left out of both. */
export function splitTime(update: Uint8Array): { time: SavedTime; rest: Uint8Array } {
  const runs = new Map([...Y.parseUpdateMeta(update).to].filter(([author]) => author >= ROOM_AUTHOR));
  if (runs.size === 0) return { time: NO_TIME, rest: update };
  const [roomMs = 0, taskMs = 0] = [ROOM_AUTHOR, TASK_AUTHOR]
    .map((author) => runs.get(author) ?? 0)
    .map((ms) => (ms <= limits.roomMs ? ms : 0));
  return { time: { roomMs, taskMs }, rest: Y.diffUpdate(update, Y.encodeStateVector(runs)) };
}

export const laterTime = (a: SavedTime, b: SavedTime): SavedTime => ({
  roomMs: Math.max(a.roomMs, b.roomMs),
  taskMs: Math.max(a.taskMs, b.taskMs),
});
