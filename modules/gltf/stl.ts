import type { Document } from "@gltf-transform/core";
import { weldPrimitive } from "@gltf-transform/functions";
import { STLLoader } from "three/addons/loaders/STLLoader.js";
import { damaged } from "../assets/model-file.ts";
import { sceneOf } from "./document.ts";
import { emptyDocument, plainMaterial, primitiveOf } from "./triangles.ts";

/** A binary file has a heading, a count of its triangles, and so many bytes for each. */
const BINARY = { countAt: 80, headingBytes: 84, triangleBytes: 50 };

export function readStl(file: Uint8Array): Document {
  const { buffer } = file.slice();
  const count = file.length < BINARY.headingBytes ? 1 : new DataView(buffer).getUint32(BINARY.countAt, true);
  const isText = /^.{0,4}solid/s.test(String.fromCharCode(...file.subarray(0, 9)));
  // The loader makes room for as many as the count says.
  if (!isText && BINARY.headingBytes + count * BINARY.triangleBytes > file.length) damaged("it is cut short");
  const { position, color } = new STLLoader().parse(buffer).attributes;
  const document = emptyDocument();
  if (!position?.count) return document;
  // With no normals it is shaded flat, as STL is, and its corners can be shared.
  const primitive = primitiveOf(document, { POSITION: position.array, COLOR_0: color?.array });
  weldPrimitive(primitive.setMaterial(plainMaterial(document, color && [1, 1, 1])));
  sceneOf(document).addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  return document;
}
