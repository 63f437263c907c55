import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Document, NodeIO } from "@gltf-transform/core";
import { starterScene } from "../../lab/check/starter.ts";
import { temporaryFolder } from "./programs.ts";

export const STARTER = starterScene("bench", "scene.schema.json");
/** The same, with a model for its legs. */
export const withModel = (name: string): string =>
  STARTER.replace('"size": [10, 42, 36]', `"size": [10, 42, 36], "model": ${JSON.stringify(name)}`);

/** One magenta pixel. */
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z/AfAAQAAf8iCjrwAAAAAElFTkSuQmCC",
  "base64",
);

/** A pyramid in a leg's proportions. Only its texture makes it magenta. `ballast` bytes make the file larger. */
export function pyramid(ballast = 0): Document {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type: "SCALAR" | "VEC2" | "VEC3", array: Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  // What follows the end of a PNG is ignored.
  const image = Buffer.concat([PNG, new Uint8Array(ballast).map((_, index) => index * 31 + (index >> 8))]);
  const texture = document.createTexture().setImage(new Uint8Array(image)).setMimeType("image/png");
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", accessor("VEC3", Float32Array.of(0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0.5, 1, 0.5)))
    .setAttribute("TEXCOORD_0", accessor("VEC2", new Float32Array(10)))
    .setIndices(accessor("SCALAR", Uint16Array.of(0, 4, 1, 1, 4, 2, 2, 4, 3, 3, 4, 0, 0, 1, 2, 0, 2, 3)))
    .setMaterial(document.createMaterial().setMetallicFactor(0).setDoubleSided(true).setBaseColorTexture(texture));
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive)).setScale([10, 42, 36]);
  document.createScene().addChild(node);
  return document;
}

export const asGlb = (document: Document): Promise<Uint8Array> => new NodeIO().writeBinary(document);

/** Writes a scene file and others beside it, and returns its path. */
export function savedScene(text: string | Uint8Array, beside: Record<string, string | Uint8Array> = {}): string {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries({ "bench.jsonc": text, ...beside })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, "bench.jsonc");
}
