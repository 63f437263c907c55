import { limits } from "../../peer/limits.ts";
import type { PartKind } from "./parts.ts";

const SAYS_NOTHING =
  /^(node|mesh|solid|object|body|part|shape|shell|compound|geometry|prototype|constructor|open cascade step translator)?[\s\d]*$/;
/** Leaves room for a number that tells it from another, and for "-stack". */
const LONGEST = limits.idLength - 20;

function wordsIn(name: string): string {
  const words = name
    .normalize()
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  // Numbers of their own are the exporter's, or a catalogue's.
  const kept = words.filter((word) => /\p{L}/u.test(word) && word !== "parts");
  return [...kept.join(" ")]
    .slice(0, LONGEST / 2)
    .join("")
    .trim();
}

/** What the file calls a kind, if that says anything. */
export const givenName = ({ names }: PartKind): string | undefined =>
  names.map(wordsIn).find((name) => !SAYS_NOTHING.test(name));

/** Numbers the names that come more than once. */
export function distinct(names: string[]): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${counts.get(name)}`;
  });
}
