import * as v from "valibot";
import { limits } from "../limits.ts";

// Turns and rounds order the records about one thing, and a new record must be able to follow any that is accepted. No
// highest number can be allowed, then, so past `limits.turns` the count goes on as a string of digits.

export type Turn = number | string;

export const turnSchema = v.union([
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(limits.turns)),
  v.pipe(
    v.string(),
    v.check((digits) => /^[1-9]\d*$/.test(digits) && Number(digits) > limits.turns),
  ),
]);

export function compareTurns(a: Turn, b: Turn): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return Math.sign(Number(BigInt(a) - BigInt(b)));
}

const turnOf = (count: bigint): Turn => (count > limits.turns ? String(count) : Number(count));

export const highestTurn = (turns: (Turn | undefined)[]): Turn =>
  turns.reduce<Turn>((highest, turn = 0) => (compareTurns(turn, highest) > 0 ? turn : highest), 0);

/** One more than the highest of these. */
export const turnAfter = (...turns: (Turn | undefined)[]): Turn => turnOf(BigInt(highestTurn(turns)) + 1n);

export const turnBefore = (turn: Turn): Turn => turnOf(BigInt(turn) - 1n);
