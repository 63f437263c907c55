import { ImageUtils } from "@gltf-transform/core";
import { shrunk } from "#codecs";
import { type Model, modelOf } from "../../modules/assets/model.ts";
import { ModelError, type ReadBeside } from "../../modules/assets/model-file.ts";
import { longerSideOf, newIO, orDamaged } from "../../modules/gltf/document.ts";
import { type Allowance, lighten } from "../../modules/gltf/lighten.ts";
import { nodesIn, type PackedModel, packModel } from "../../modules/gltf/pack.ts";
import { type ModelFile, reader, readModelFile } from "../../modules/gltf/read.ts";
import { limits } from "../../peer/limits.ts";
import { suggestion } from "../../peer/suggestion.ts";
import type { KeyPath, Mistake } from "./mistakes.ts";
import { modelKey } from "./stored.ts";

/** Where a scene names a model or a picture. */
export interface Use {
  path: KeyPath;
  file: string;
  node?: string;
  isPicture?: boolean;
}

export type Bounds = Pick<PackedModel, "min" | "max"> & Pick<ModelFile, "isUnitless">;

export interface Gathered {
  models: Map<string, Model>;
  /** By the same keys. */
  bounds: Map<string, Bounds>;
  mistakes: Mistake[];
  warnings: Mistake[];
  isTooLarge?: boolean;
}

/** Of the limits on triangles and pixels. Each is tried until all of a scene's models fit. */
const SHARES = [1, 1 / 2, 1 / 4];
/** A picture is shown no larger than this. */
const PICTURE_PIXELS = 1_024;

/** Reads each file that a scene names, once. */
export async function gatherModels(
  uses: Use[],
  readBeside: ReadBeside,
  [share = 1, ...lesser] = SHARES,
): Promise<Gathered> {
  const allowance = { triangles: share * limits.modelTriangles, pixels: share * limits.texturePixels };
  const gathered = await gatherWithin(allowance, uses, readBeside);
  return gathered.isTooLarge && lesser.length > 0 ? gatherModels(uses, readBeside, lesser) : gathered;
}

async function gatherWithin(allowance: Allowance, uses: Use[], readBeside: ReadBeside): Promise<Gathered> {
  const gathered: Gathered = { models: new Map(), bounds: new Map(), mistakes: [], warnings: [] };
  const { models, bounds, mistakes, warnings } = gathered;
  const files = new Map<string, Promise<ModelFile>>();
  const open = async ({ file, path }: Use): Promise<ModelFile> => {
    const model = await readModelFile(file, readBeside);
    const notes = [...model.notes, ...(await lighten(model.document, allowance))];
    warnings.push(...notes.map((note) => ({ path, message: `the model "${file}" ${note}` })));
    return model;
  };
  const pack = async (use: Use, key: string): Promise<Uint8Array> => {
    const opening = files.get(use.file) ?? open(use);
    files.set(use.file, opening);
    const { document, isUnitless } = await opening;
    const nodes = nodesIn(document).filter((node) => node.getName());
    const node = nodes.find((each) => each.getName().normalize() === use.node);
    if (use.node !== undefined && !node) {
      const names = [...new Set(nodes.map((each) => each.getName()))];
      throw new ModelError(`has no node called "${use.node}". ${suggestion(use.node, names)}`);
    }
    const { bytes, min, max } = await orDamaged(() => packModel(document, node));
    bounds.set(key, { min, max, isUnitless });
    return bytes;
  };
  let total = 0;
  for (const use of uses) {
    const { path, file, isPicture } = use;
    const key = modelKey(file, use.node);
    if (models.has(key)) continue;
    try {
      const bytes = await (isPicture ? readPicture(file, readBeside, allowance) : pack(use, key));
      models.set(key, modelOf(bytes));
      total += bytes.length;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      mistakes.push({ path, message: `the ${isPicture ? "picture" : "model"} "${file}" ${error.message}` });
    }
    if (total <= limits.modelBytes && models.size <= limits.models) continue;
    const limit = `${limits.models} models and pictures, of ${limits.modelBytes / 2 ** 20} MB in all`;
    mistakes.push({ path, message: `with "${file}" the scene is past the limit of ${limit}` });
    return { ...gathered, isTooLarge: total > limits.modelBytes };
  }
  return gathered;
}

async function readPicture(file: string, readBeside: ReadBeside, { pixels }: Allowance): Promise<Uint8Array> {
  const image = await reader(readBeside)("", file.replaceAll("\\", "/"), "");
  // This is what teaches glTF-Transform to measure WebP.
  newIO();
  const [side, type] = [longerSideOf(image), ImageUtils.getMimeType(image) ?? ""];
  if (!side || !/png|jpeg|webp/.test(type)) throw new ModelError("is not a PNG, JPEG or WebP file");
  const most = Math.min(pixels, PICTURE_PIXELS);
  return side <= most ? image : orDamaged(() => shrunk(image, most, type === "image/jpeg" ? type : "image/png"));
}
