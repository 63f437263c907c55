import * as v from "valibot";
import { limits } from "../limits.ts";

// An epoch orders the records about one thing: each is one more than the highest that its author had seen. A new record
// must be able to follow any that is accepted, so past `limits.turns` the count goes on as a string of digits.

export type Epoch = number | string;

export const epochSchema = v.union([
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(limits.turns)),
  v.pipe(
    v.string(),
    v.check((digits) => /^[1-9]\d*$/.test(digits) && Number(digits) > limits.turns),
  ),
]);

export function compareEpochs(a: Epoch, b: Epoch): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return Math.sign(Number(BigInt(a) - BigInt(b)));
}

const epochOf = (count: bigint): Epoch => (count > limits.turns ? String(count) : Number(count));

export const highestEpoch = (epochs: (Epoch | undefined)[]): Epoch =>
  epochs.reduce<Epoch>((highest, epoch = 0) => (compareEpochs(epoch, highest) > 0 ? epoch : highest), 0);

/** One more than the highest of these. */
export const epochAfter = (...epochs: (Epoch | undefined)[]): Epoch => epochOf(BigInt(highestEpoch(epochs)) + 1n);

export const epochBefore = (epoch: Epoch): Epoch => epochOf(BigInt(epoch) - 1n);
