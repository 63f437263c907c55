import type { Document } from "@gltf-transform/core";
import { simplify } from "@gltf-transform/functions";
import { shrunk } from "#codecs";
import { ModelError } from "../assets/model-file.ts";
import { longerSideOf, orDamaged, trianglesIn } from "./document.ts";

export interface Allowance {
  triangles: number;
  pixels: number;
}

/** How far a surface may move, as a share of its mesh's size. Each is tried until the model is light enough. */
const ERRORS = [0.001, 0.01, 0.05, 0.25];

/** Simplifies a model, and reduces its textures, as far as it must. Returns phrases that say what was done. */
export async function lighten(document: Document, { triangles, pixels }: Allowance): Promise<string[]> {
  const notes: string[] = [];
  const before = trianglesIn(document);
  if (before > triangles) {
    await simplifyTo(document, triangles);
    notes.push(`was simplified for headsets, from ${before} triangles to ${trianglesIn(document)}`);
  }
  let reduced = 0;
  for (const texture of document.getRoot().listTextures()) {
    const image = texture.getImage();
    if (!image || (longerSideOf(image) ?? 0) <= pixels) continue;
    const type = texture.getMimeType() === "image/jpeg" ? "image/jpeg" : "image/png";
    texture.setImage(await orDamaged(() => shrunk(image, pixels, type))).setMimeType(type);
    reduced++;
  }
  if (reduced > 0) notes.push(`had ${reduced} of its textures reduced to ${pixels} pixels, for headsets`);
  return notes;
}

async function simplifyTo(document: Document, most: number): Promise<void> {
  const { MeshoptSimplifier: simplifier } = await import("meshoptimizer/simplifier");
  for (const [round, error] of ERRORS.entries()) {
    // Each crease splits its corners, and the simplifier keeps every split. Flat shading needs none.
    if (round === 2) {
      for (const primitive of document
        .getRoot()
        .listMeshes()
        .flatMap((mesh) => mesh.listPrimitives()))
        primitive.setAttribute("NORMAL", null).setAttribute("TANGENT", null);
    }
    await document.transform(simplify({ simplifier, error, ratio: (0.98 * most) / trianglesIn(document) }));
    if (trianglesIn(document) <= most) return;
  }
  throw new ModelError(`cannot be simplified to the limit of ${most} triangles: leave out some of its parts`);
}
