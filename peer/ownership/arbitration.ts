import { compareEpochs, type Epoch } from "../log/epoch.ts";
import { earliestFirst, type LogRecord } from "../log/record.ts";

/** O2: a grab or claim that was seen less than this long ago was a race, and it is lost. */
export const RACE_MS = 250;
/** In metres, from a hand to a grip that it can take. */
export const GRIP_REACH = 0.3;

/** O2: the highest epoch, then the earliest on the room clock, then the lowest peer id. `key` names the epoch's field. */
export const winnerFirstBy =
  <Key extends string>(key: Key) =>
  <Record extends LogRecord & { [field in Key]: Epoch }>(a: Record, b: Record): number =>
    compareEpochs(b[key], a[key]) || earliestFirst(a, b);
