// The lobby loads this file, so it leaves the curve to others.
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { limits } from "../limits.ts";

const KEY_FORMAT = 1;
export const KEY_EXTENSION = ".joinkey";
/** A secret key, in hex. */
export const KEY = /^[0-9a-f]{64}$/;

/** A person's secret key, and what they are called. */
export interface KeyFile {
  key: string;
  name?: string;
}

export class KeyFileError extends Error {}

/** A new secret key. Whoever has it is that person. Fewer than one such number in 2¹²⁷ is not a key. */
export const newKey = (): string => bytesToHex(randomBytes(32));

export const writeKeyFile = ({ key, name }: KeyFile): string =>
  `${JSON.stringify({ format: KEY_FORMAT, joineryKey: key, name }, null, 2)}\n`;

export function requireKeyFileSize(bytes: number): void {
  if (bytes > limits.keyFileBytes)
    throw new KeyFileError(`it is too large to be a key file: the limit is ${limits.keyFileBytes} bytes`);
}

export function readKeyFile(text: string): KeyFile {
  let stored: { format?: unknown; joineryKey?: unknown; name?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch (cause) {
    throw new KeyFileError("it is not a Joinery key file, or it is damaged", { cause });
  }
  const { format, joineryKey: key, name } = stored ?? {};
  if (typeof format === "number" && format > KEY_FORMAT && key !== undefined)
    throw new KeyFileError(`it has format ${format}, which is newer than this Joinery: update to open it`);
  if (format !== KEY_FORMAT || typeof key !== "string") throw new KeyFileError("it is not a Joinery key file");
  if (!KEY.test(key) || /^(0{64}|f{31})/.test(key))
    throw new KeyFileError("its key is damaged: a key is 64 hexadecimal digits");
  return { key, name: typeof name === "string" && [...name].length <= limits.nameLength ? name : undefined };
}
