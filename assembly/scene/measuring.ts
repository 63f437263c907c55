import * as v from "valibot";
import { MODEL_FILE, type ReadBeside, STEP_FILE } from "../../modules/assets/model-file.ts";
import { scale, subtract, type Vec3 } from "../../peer/math.ts";
import { suggestion } from "../../peer/suggestion.ts";
import { isObject, modelledIn } from "./form.ts";
import type { Mistake } from "./mistakes.ts";
import type { Gathered, Use } from "./models.ts";
import { legible, outlineOf } from "./outline.ts";
import { ENVIRONMENTS, UNITS_PER_METRE } from "./schema.ts";
import { modelKey } from "./stored.ts";

/** A model that is stretched this many times more along one axis than along another looks wrong. */
const NOTICEABLE_STRETCH = 1.1;
/** In metres, for a model that is flat. */
const LEAST_THICKNESS = 0.001;

const textIn = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** Reads a scene's models and pictures, and writes into `json` each size that it leaves to a model. */
export async function measureModels(json: unknown, readBeside: ReadBeside): Promise<Omit<Gathered, "bounds">> {
  const mistakes = isObject(json) ? spellOutEnvironment(json) : [];
  const { plan, units } = outlineOf(json);
  const modelled = modelledIn(json).flatMap(({ path, looks }) => {
    const file = textIn(looks.model);
    return file ? [{ path: [...path, "model"], file, node: textIn(looks.node), looks }] : [];
  });
  const pictures = legible(plan)
    .flatMap(([at, place]) => [
      { path: ["plan", at, "picture"], file: place.picture },
      ...legible(place.points).map(([index, { picture }]) => ({
        path: ["plan", at, "points", index, "picture"],
        file: picture,
      })),
    ])
    .flatMap(({ path, file }): Use[] => (file ? [{ path, file, isPicture: true }] : []));
  const uses = [...modelled, ...pictures];
  if (uses.length === 0) return { models: new Map(), mistakes, warnings: [] };
  const gathered = await (await import("./models.ts")).gatherModels(uses, readBeside);
  for (const { path, file, node, looks } of modelled) {
    const bounds = gathered.bounds.get(modelKey(file, node));
    if (!bounds) continue;
    const { min, max, isUnitless } = bounds;
    const inUnits = (vector: Vec3): number[] =>
      scale(vector, isUnitless ? 1 : UNITS_PER_METRE[units]).map((length) => Number(length.toPrecision(6)));
    const doubt =
      v.is(v.tuple([v.number(), v.number(), v.number()]), looks.size) && doubtAbout(subtract(max, min), looks.size);
    if (doubt) gathered.warnings.push({ path, message: `the model "${file}" ${doubt}` });
    if (path[0] === "environment" && looks.size === undefined)
      looks.position ??= inUnits([(min[0] + max[0]) / 2, min[1], (min[2] + max[2]) / 2]);
    looks.size ??= inUnits(subtract(max, min)).map((length) => length || LEAST_THICKNESS * UNITS_PER_METRE[units]);
  }
  return { ...gathered, mistakes: [...mistakes, ...gathered.mistakes] };
}

function spellOutEnvironment(json: Record<string, unknown>): Mistake[] {
  const name = textIn(json.environment);
  if (!name || ENVIRONMENTS.some((known) => known === name)) return [];
  if (!MODEL_FILE.test(name) && !STEP_FILE.test(name))
    return [
      {
        path: ["environment"],
        message: `"${name}" is not known, nor a model's file. ${suggestion(name, ENVIRONMENTS)}`,
      },
    ];
  json.environment = { model: name };
  return [];
}

function doubtAbout(extent: Vec3, size: Vec3): string | undefined {
  const stretches = extent.flatMap((length, axis) => (length > 0 ? [(size[axis] ?? 0) / length] : []));
  if (Math.max(...stretches) <= NOTICEABLE_STRETCH * Math.min(...stretches)) return undefined;
  const factor = Math.max(...size) / Math.max(...extent);
  const fitting = extent.map((length) => Number((length * factor).toPrecision(3)));
  return `is stretched out of shape to fill its size. A size of [${fitting.join(", ")}] would keep its proportions`;
}
