import * as v from "valibot";
import { toJson } from "../json.ts";
import { limits } from "../limits.ts";
import { packPose, packVector } from "../log/record.ts";
import { IDENTITY } from "../math.ts";
import { checkedPose, checkedPosition } from "../pose/validation.ts";
import type { EntityInit } from "../types.ts";
import { creatorOf, type GraphFields, isWholeText, keySchema } from "./records.ts";

type Creation = Omit<Extract<GraphFields, { type: "create" }>, "entity" | "parent">;

/** Throws, with a message that starts with the name of the call, if `init` is malformed or past a limit. */
export function creationOf(call: string, { pose = IDENTITY, props = {}, grips = [] }: EntityInit): Creation {
  const fail = (problem: string): never => {
    throw new RangeError(`${call}: ${problem}`);
  };
  if (typeof props !== "object" || props === null || Array.isArray(props)) fail("props must be an object");
  const entries = Object.entries(props).filter(([, value]) => value !== undefined);
  if (entries.length > limits.properties) fail(`an entity can have at most ${limits.properties} properties`);
  if (!Array.isArray(grips) || grips.length > limits.grips) fail(`grips must be a list of at most ${limits.grips}`);
  return {
    type: "create",
    pose: packPose(checkedPose(`${call}: pose`, pose)),
    props: entries.map(([key, value]) => {
      if (!v.is(keySchema, key)) fail(`a key can have at most ${limits.keyLength} whole characters`);
      const json = toJson(value);
      return [key, json.ok ? json.text : fail(`props.${key}: ${json.reason}`)];
    }),
    grips: Array.from(grips, (grip) =>
      packVector(checkedPosition(grip) ?? fail(`a grip is three finite numbers within ${limits.coordinateMetres} m`)),
    ),
  };
}

export function requireDeclaredId(id: string): void {
  if (typeof id !== "string" || id === "" || [...id].length > limits.idLength || !isWholeText(id))
    throw new RangeError(`declare: an id is a string of 1 to ${limits.idLength} whole characters`);
  if (creatorOf(id)) throw new RangeError(`declare: "${id}" has the form of a spawned entity's id`);
}
