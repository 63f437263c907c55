import { utf8ToBytes } from "@noble/hashes/utils.js";
import { limits } from "./limits.ts";
import { type Json, refuse } from "./types.ts";

/** Whichever realm made it, such as an iframe or a test runner's sandbox. */
const isPlain = (value: object): boolean =>
  Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;

/** Why it would not come back from JSON as it went in. A cycle shows as too much nesting. */
function flawIn(value: unknown, depth: number): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `JSON cannot hold ${value}`;
  if (typeof value !== "object") return `JSON cannot hold ${value === undefined ? value : `a ${typeof value}`}`;
  if (!Array.isArray(value) && !isPlain(value))
    return `JSON cannot hold a ${value.constructor?.name}: give a plain object or list`;
  if (depth >= limits.nesting) return `the value is nested more than ${limits.nesting} deep, or contains itself`;
  // A member that is undefined is as good as absent.
  for (const each of Array.isArray(value) ? value : Object.values(value).filter((member) => member !== undefined)) {
    const flaw = flawIn(each, depth + 1);
    if (flaw) return flaw;
  }
  return undefined;
}

export function toJson(value: unknown): { ok: true; text: string } | { ok: false; reason: string } {
  const flaw = flawIn(value, 0);
  if (flaw) return refuse(flaw);
  const text = JSON.stringify(value);
  const { length } = utf8ToBytes(text);
  if (length > limits.jsonBytes) return refuse(`the value takes ${length} bytes, and the limit is ${limits.jsonBytes}`);
  return { ok: true, text };
}

/** Undefined for whatever `toJson` would not have made. */
export function parseJson(text: string): Json | undefined {
  try {
    const value = text.length <= limits.jsonBytes ? JSON.parse(text) : undefined;
    return flawIn(value, 0) ? undefined : value;
  } catch {
    return undefined;
  }
}
