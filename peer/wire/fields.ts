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

export function readInteger(input: decoding.Decoder, most = 2 ** 47): number {
  const value = decoding.readVarUint(input);
  return insist(value <= most && value);
}

export const readList = <T>(input: decoding.Decoder, most: number, read: (input: decoding.Decoder) => T): T[] =>
  Array.from({ length: readInteger(input, most) }, () => read(input));

/** `most` is in characters. */
export function readText(input: decoding.Decoder, most: number): string {
  const text = decoding.readVarString(input);
  return insist([...text].length <= most && text);
}

/** Undefined unless `read` takes all of the bytes, and does not throw. */
export function tryDecode<T>(bytes: Uint8Array, read: (input: decoding.Decoder) => T): T | undefined {
  try {
    const input = decoding.createDecoder(bytes);
    const value = read(input);
    return input.pos === bytes.length ? value : undefined;
  } catch {
    return undefined;
  }
}
