import { mat4, vec3 } from "gl-matrix";
import * as v from "valibot";
import { limits } from "../../peer/limits.ts";
import type { Vec3 } from "../../peer/math.ts";

/** Its message follows the model's name. */
export class ModelError extends Error {}

export function damaged(how: string): never {
  throw new ModelError(`is damaged: ${how}. Export it again, as glTF 2.0`);
}

const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
const list = <Entries extends v.ObjectEntries>(entries: Entries) => v.optional(v.array(v.looseObject(entries)));
const numbers = (length: number) => v.optional(v.pipe(v.array(v.number()), v.length(length)));
const uri = v.optional(v.string());

/** The parts of glTF that packing and measuring read. The rest passes through. */
const gltfSchema = v.looseObject({
  asset: v.looseObject({ version: v.pipe(v.string(), v.startsWith("2.")) }),
  extensionsRequired: v.optional(v.array(v.string())),
  buffers: list({ uri, byteLength: whole }),
  bufferViews: list({ buffer: whole, byteOffset: v.optional(whole), byteLength: whole }),
  images: list({ uri, bufferView: v.optional(whole) }),
  accessors: list({
    bufferView: v.optional(whole),
    count: whole,
    min: v.optional(v.array(v.number())),
    max: v.optional(v.array(v.number())),
  }),
  meshes: list({
    primitives: v.array(
      v.looseObject({ attributes: v.record(v.string(), whole), indices: v.optional(whole), mode: v.optional(whole) }),
    ),
  }),
  nodes: list({
    children: v.optional(v.array(whole)),
    mesh: v.optional(whole),
    matrix: numbers(16),
    translation: numbers(3),
    rotation: numbers(4),
    scale: numbers(3),
  }),
  scene: v.optional(whole),
  scenes: list({ nodes: v.optional(v.array(whole)) }),
});

export type Gltf = v.InferOutput<typeof gltfSchema>;

const COMPRESSIONS: Record<string, string> = {
  KHR_draco_mesh_compression: "Draco",
  EXT_meshopt_compression: "meshopt",
  KHR_meshopt_compression: "meshopt",
  KHR_texture_basisu: "KTX2",
};
const NEEDS_NO_DECODER = /^KHR_(materials_|mesh_quantization|texture_transform|lights_punctual)|^EXT_texture_webp/;
/** The modes below this are points and lines. */
const TRIANGLES = 4;

export function readGltf(json: unknown): Gltf {
  const parsed = v.safeParse(gltfSchema, json);
  if (!parsed.success) damaged(`it is not valid at ${v.getDotPath(parsed.issues[0]) ?? "its top"}`);
  const needed = parsed.output.extensionsRequired?.find((name) => !NEEDS_NO_DECODER.test(name));
  if (needed === undefined) return parsed.output;
  const what = Object.hasOwn(COMPRESSIONS, needed) ? `${COMPRESSIONS[needed]} compression` : `the extension ${needed}`;
  throw new ModelError(`needs ${what}, which Joinery cannot read: export it again without that`);
}

/** The size of the box round it. Throws if it shows nothing, or too much. */
export function measure(gltf: Gltf): Vec3 {
  const least = vec3.fromValues(Infinity, Infinity, Infinity);
  const most = vec3.negate(vec3.create(), least);
  const visited = new Set<number>();
  let triangles = 0;
  const accessor = (index: number) => {
    const found = gltf.accessors?.[index] ?? damaged(`accessor ${index} is missing`);
    const bytes = gltf.bufferViews?.[found.bufferView ?? -1]?.byteLength ?? 0;
    return found.bufferView === undefined || found.count <= bytes ? found : damaged(`accessor ${index} lacks its data`);
  };
  const waiting = (gltf.scenes?.[gltf.scene ?? 0]?.nodes ?? []).map((index) => ({ index, above: mat4.create() }));
  for (const { index, above } of waiting) {
    const node = gltf.nodes?.[index];
    if (!node || visited.has(index)) damaged(`node ${index} is missing, or has two parents`);
    visited.add(index);
    const { matrix, rotation = [0, 0, 0, 1], translation = [0, 0, 0], scale = [1, 1, 1], mesh, children = [] } = node;
    const own = matrix ?? mat4.fromRotationTranslationScale(mat4.create(), rotation, translation, scale);
    const frame = mat4.multiply(mat4.create(), above, own);
    for (const child of children) waiting.push({ index: child, above: frame });
    if (mesh === undefined) continue;
    const { primitives } = gltf.meshes?.[mesh] ?? damaged(`mesh ${mesh} is missing`);
    for (const { attributes, indices, mode = TRIANGLES } of primitives) {
      if (attributes.POSITION === undefined || mode < TRIANGLES) continue;
      const { min = [], max = [], count } = accessor(attributes.POSITION);
      triangles += Math.ceil((indices === undefined ? count : accessor(indices).count) / (mode === TRIANGLES ? 3 : 1));
      for (let corner = 0; corner < 8; corner++) {
        const spot = [0, 1, 2].map((axis) => (corner & (1 << axis) ? max : min)[axis] ?? 0);
        vec3.transformMat4(spot, spot, frame);
        vec3.min(least, least, spot);
        vec3.max(most, most, spot);
      }
    }
    if (triangles > limits.modelTriangles)
      throw new ModelError(`has more than the limit of ${limits.modelTriangles} triangles: simplify it`);
  }
  if (triangles === 0) throw new ModelError("has no triangles in its scene: export it with its meshes");
  return [most[0] - least[0], most[1] - least[1], most[2] - least[2]];
}
