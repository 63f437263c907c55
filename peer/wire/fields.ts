import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";

// Reading a field throws if it is out of range.

export function writeList<T>(out: encoding.Encoder, list: T[], write: (out: encoding.Encoder, item: T) => void): void {
  encoding.writeVarUint(out, list.length);
  for (const item of list) write(out, item);
}

export function insist<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new RangeError("a field is out of range");
  return value;
}

export function readWhole(input: decoding.Decoder, most = 2 ** 47): number {
  const value = decoding.readVarUint(input);
  return insist(value <= most && value);
}

export const readList = <T>(input: decoding.Decoder, most: number, read: (input: decoding.Decoder) => T): T[] =>
  Array.from({ length: readWhole(input, most) }, () => read(input));
