import { closest, distance } from "fastest-levenshtein";

const CHOICES_SHOWN = 20;

export function likeliest(given: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const typed = given.toLowerCase();
  const nearest = closest(typed, known);
  return distance(typed, nearest.toLowerCase()) <= Math.max(2, given.length / 3) ? nearest : undefined;
}

/** A sentence that offers the nearest of the known names, or else lists them. */
export function suggestion(given: string, known: readonly string[]): string {
  const likely = likeliest(given, known);
  if (likely) return `Did you mean "${likely}"?`;
  if (known.length === 0) return "There are none yet.";
  return `Choose from ${known.slice(0, CHOICES_SHOWN).join(", ")}${known.length > CHOICES_SHOWN ? "…" : "."}`;
}

/** An option that is misspelt would otherwise be ignored, and its script would seem to work. */
export function requireKnownOptions(call: string, options: object, known: readonly string[]): void {
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new RangeError(`${call}: unknown option "${unknown}". ${suggestion(unknown, known)}`);
}
