import * as v from "valibot";
import { likeliest, suggestion } from "../../peer/suggestion.ts";
import type { KeyPath, Note } from "./mistakes.ts";
import { SCENE_FORMAT, type SceneFile, sceneSchemas } from "./schema.ts";

/** The members by which valibot's schemas hold others. */
interface Nesting {
  type: string;
  wrapped?: Nesting;
  item?: Nesting;
  value?: Nesting;
  entries?: Record<string, Nesting>;
  options?: readonly unknown[];
}

const TYPES: Record<string, string> = {
  number: "a number, without quotes",
  string: "text in quotes",
  boolean: "true or false, without quotes",
  array: "a list in [ ]",
  record: "an object in { }",
  strict_object: "an object in { }",
};
const LONGEST_QUOTE = 40;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isNewer = (json: unknown): json is { format: number } =>
  v.is(v.object({ format: v.pipe(v.number(), v.gtValue(SCENE_FORMAT)) }), json);

/**
 * Notes every key and value that the schema refuses. `mended` has misspelt keys put right, so that one slip is not
 * reported again as all that follows from it. `file` is there if the mended scene fits.
 */
export function readForm(json: unknown, note: Note): { mended: unknown; file?: SceneFile } {
  if (!isObject(json)) {
    note([], "a scene is one object in { }: `joinery init` writes one to start from");
    return { mended: json };
  }
  const mended = withKnownKeys(sceneSchemas.m, json, [], note);
  const units = isObject(mended) && mended.units;
  const parsed = v.safeParse(sceneSchemas[units === "cm" || units === "mm" ? units : "m"], mended);
  for (const issue of parsed.issues ?? []) {
    const path = (issue.path ?? []).map(({ key }) => (typeof key === "number" ? key : String(key)));
    note(issue.type === "strict_tuple" && issue.expected === "never" ? path.slice(0, -1) : path, explain(issue));
  }
  return { mended, file: parsed.success ? parsed.output : undefined };
}

/** Each thing in a scene that may have a size and a model, however faulty the scene is. */
export function modelledIn(json: unknown): { path: KeyPath; looks: Record<string, unknown> }[] {
  const inside = (path: KeyPath, value: unknown) =>
    (Array.isArray(value) ? [...value.entries()] : Object.entries(isObject(value) ? value : {})).flatMap(
      ([key, looks]) => (isObject(looks) ? [{ path: [...path, key], looks }] : []),
    );
  if (!isObject(json)) return [];
  const owners = [...inside(["kinds"], json.kinds), ...inside(["props"], json.props)];
  return [
    ...owners.flatMap((owner) => [owner, ...inside([...owner.path, "shapes"], owner.looks.shapes)]),
    ...inside([], { environment: json.environment }),
  ];
}

export function checkSizes(json: unknown, note: Note): void {
  for (const { path, looks } of modelledIn(json)) {
    if (looks.model !== undefined) continue;
    if (looks.node !== undefined) note([...path, "node"], 'it names a node of no model: add "model"');
    else if (looks.size === undefined) note([...path, "size"], 'it is missing: add "size"');
  }
}

function explain({ kind, type, input, expected, received, message, path }: v.GenericIssue): string {
  if (kind !== "schema" || type === "union" || type === "strict_tuple") return message;
  if (input === undefined) {
    const key = path?.at(-1)?.key;
    return typeof key === "number" ? "it is missing: give three numbers, as [x, y, z]" : `it is missing: add "${key}"`;
  }
  if (path?.length === 1 && path[0]?.key === "format") return `give ${SCENE_FORMAT}, without quotes`;
  const given = received.slice(0, LONGEST_QUOTE);
  const choices = Array.from(expected?.matchAll(/"(.*?)"/g) ?? [], ([, choice = ""]) => choice);
  if (choices.length > 0) return `${given} is not known. ${suggestion(given.replaceAll('"', ""), choices)}`;
  return `give ${TYPES[type] ?? expected}, not ${given}`;
}

function withKnownKeys(schema: Nesting, value: unknown, path: KeyPath, note: Note): unknown {
  const { wrapped, item, value: each } = schema;
  if (wrapped) return withKnownKeys(wrapped, value, path, note);
  if (item && Array.isArray(value)) return value.map((one, at) => withKnownKeys(item, one, [...path, at], note));
  if (!isObject(value)) return value;
  const entries = schema.entries ?? bestFitting(schema, value)?.entries;
  if (!entries && !each) return value;
  const known = Object.keys(entries ?? {});
  const unused = known.filter((key) => !Object.hasOwn(value, key));
  return Object.fromEntries(
    Object.entries(value).flatMap(([given, inner]) => {
      const isKnown = each || known.includes(given);
      if (!isKnown)
        note(
          [...path, given],
          `unknown key "${given}". ${suggestion(given, likeliest(given, unused) ? unused : known)}`,
        );
      const key = isKnown ? given : likeliest(given, unused);
      const inside = key === undefined ? undefined : (each ?? entries?.[key]);
      return inside ? [[key, withKnownKeys(inside, inner, [...path, given], note)]] : [];
    }),
  );
}

/** Of a union's objects, the one with most of the value's keys. */
function bestFitting({ options = [] }: Nesting, value: object): Nesting | undefined {
  const fit = ({ entries = {} }: Nesting): number => Object.keys(value).filter((key) => key in entries).length;
  return (options.filter(isObject) as unknown as Nesting[]).sort((a, b) => fit(b) - fit(a))[0];
}
