import * as v from "valibot";
import { MODEL_HASH, type Model } from "../../modules/assets/model.ts";
import { limits } from "../../peer/limits.ts";
import { SceneError } from "./mistakes.ts";

// A room stores a scene as its file, and under `models`, the hash and length of each model that the file names.

const listSchema = v.pipe(
  v.array(
    v.tuple([v.string(), v.pipe(v.string(), v.regex(MODEL_HASH)), v.pipe(v.number(), v.integer(), v.minValue(1))]),
  ),
  v.maxLength(limits.models),
  v.check((list) => list.reduce((sum, [, , length]) => sum + length, 0) <= limits.modelBytes),
);

export type Models = ReadonlyMap<string, Model>;

/** Each node that is used of a file is a model of its own. */
export const modelKey = (file: string, node: string | undefined): string =>
  node === undefined ? file : `${file}#${node}`;

export function storedText(file: object, models: Models): string {
  const list = [...models].map(([name, { hash, byteLength }]) => [name, hash, byteLength]);
  return JSON.stringify(list.length > 0 ? { ...file, models: list } : file);
}

/** The models come without their bytes. */
export function readStoredText(text: string): { file: Record<string, unknown>; models: Models } {
  const { models: list = [], ...file } = JSON.parse(text);
  if (!v.is(listSchema, list)) throw new SceneError("the scene's list of models is not valid");
  return {
    file,
    models: new Map(list.map(([name, hash, byteLength]) => [name, { hash, byteLength, receivedBytes: 0 }])),
  };
}
