import { Document, type Material, type Primitive } from "@gltf-transform/core";
import type { Vec3 } from "../../peer/math.ts";
import { QUIET } from "./document.ts";

// For the formats that hold little but triangles.

export function emptyDocument(): Document {
  const document = new Document().setLogger(QUIET);
  document.createBuffer();
  document.getRoot().setDefaultScene(document.createScene());
  return document;
}

/** In linear light, as glTF's colours are. */
const BARE_METAL: Vec3 = [0.45, 0.48, 0.52];

export const plainMaterial = (document: Document, colour: Vec3 = BARE_METAL): Material =>
  document
    .createMaterial()
    .setBaseColorFactor([...colour, 1])
    .setMetallicFactor(0.2)
    .setRoughnessFactor(0.55);

/** Each attribute has three numbers for a vertex. */
export function primitiveOf(
  document: Document,
  attributes: Record<string, ArrayLike<number> | undefined>,
  indices?: ArrayLike<number>,
): Primitive {
  const accessor = () => document.createAccessor().setBuffer(document.getRoot().listBuffers()[0] ?? null);
  const primitive = document.createPrimitive();
  for (const [name, values] of Object.entries(attributes))
    if (values) primitive.setAttribute(name, accessor().setType("VEC3").setArray(Float32Array.from(values)));
  return indices ? primitive.setIndices(accessor().setArray(Uint32Array.from(indices))) : primitive;
}
