import { ModelError } from "../../modules/assets/gltf.ts";
import { type Model, modelOf } from "../../modules/assets/model.ts";
import { type PackedModel, packModel, type ReadBeside } from "../../modules/assets/pack.ts";
import { limits } from "../../peer/limits.ts";
import type { Vec3 } from "../../peer/math.ts";
import type { KeyPath, Mistake } from "./mistakes.ts";
import { legible, type SceneOutline } from "./outline.ts";

/** A model that is stretched this many times more along one axis than along another looks wrong. */
const NOTICEABLE_STRETCH = 1.1;

interface Use {
  path: KeyPath;
  model?: string;
  size?: Vec3;
}

function usesIn({ kinds, props }: SceneOutline): Use[] {
  const owners = [
    ...Object.entries(kinds).map(([name, looks]) => ({ path: ["kinds", name], looks })),
    ...props.map((looks, at) => ({ path: ["props", at], looks })),
  ];
  return owners.flatMap(({ path, looks }) => [
    { ...looks, path: [...path, "model"] },
    ...legible(looks?.shapes ?? []).map(([at, shape]) => ({ ...shape, path: [...path, "shapes", at, "model"] })),
  ]);
}

/** Reads each model that a scene names, once. */
export async function gatherModels(outline: SceneOutline, readBeside: ReadBeside) {
  const packed = new Map<string, PackedModel | ModelError>();
  const models = new Map<string, Model>();
  const mistakes: Mistake[] = [];
  const warnings: Mistake[] = [];
  let bytes = 0;
  for (const { path, model: name, size } of usesIn(outline)) {
    if (name === undefined) continue;
    const model = packed.get(name) ?? (await packModel(name, readBeside).catch(modelError));
    packed.set(name, model);
    if (model instanceof ModelError) {
      mistakes.push({ path, message: `the model "${name}" ${model.message}` });
      continue;
    }
    const doubt = size && doubtAbout(model.extent, size);
    if (doubt) warnings.push({ path, message: `the model "${name}" ${doubt}` });
    if (models.has(name)) continue;
    models.set(name, modelOf(model.bytes));
    bytes += model.bytes.length;
    if (bytes <= limits.modelBytes && models.size <= limits.models) continue;
    const limit = `${limits.models} models, of ${limits.modelBytes / 2 ** 20} MB in all`;
    mistakes.push({ path, message: `with "${name}" the scene is past the limit of ${limit}` });
    break;
  }
  return { models, mistakes, warnings };
}

function modelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  throw error;
}

function doubtAbout(extent: Vec3, size: Vec3): string | undefined {
  const stretches = extent.flatMap((length, axis) => (length > 0 ? [(size[axis] ?? 0) / length] : []));
  if (Math.max(...stretches) <= NOTICEABLE_STRETCH * Math.min(...stretches)) return undefined;
  const scale = Math.max(...size) / Math.max(...extent);
  const fitting = extent.map((length) => Number((length * scale).toPrecision(3)));
  return `is stretched out of shape to fill its size. A size of [${fitting.join(", ")}] would keep its proportions`;
}
