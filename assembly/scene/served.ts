import { decodeAny, encodeAny } from "lib0/buffer";
import * as v from "valibot";
import { modelOf } from "../../modules/assets/model.ts";
import { readScene, type Scene } from "./scene.ts";
import { readStoredText } from "./stored.ts";

// A scene and its models in one piece, as a server hands it to whoever starts a room.

const servedSchema = v.object({ text: v.string(), models: v.array(v.tuple([v.string(), v.instance(Uint8Array)])) });

export const writeServedScene = ({ text, models }: Scene): Uint8Array =>
  encodeAny({ text, models: [...models].map(([name, { bytes }]) => [name, bytes]) });

export function readServedScene(bytes: Uint8Array): Scene {
  const { text, models } = v.parse(servedSchema, decodeAny(bytes));
  return readScene(readStoredText(text).file, new Map(models.map(([name, model]) => [name, modelOf(model.slice())])));
}
