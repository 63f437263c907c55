import { type Document, getBounds, type Node } from "@gltf-transform/core";
import { copyToDocument, unpartition } from "@gltf-transform/functions";
import type { Vec3 } from "../../peer/math.ts";
import { damaged, ModelError } from "../assets/model-file.ts";
import { newIO, sceneOf, trianglesIn } from "./document.ts";
import { emptyDocument } from "./triangles.ts";

export interface PackedModel {
  /** A .glb that refers to nothing outside itself. */
  bytes: Uint8Array;
  /** The corners of the box round it. */
  min: Vec3;
  max: Vec3;
}

export function nodesIn(document: Document): Node[] {
  const nodes: Node[] = [];
  sceneOf(document).traverse((node) => nodes.push(node));
  return nodes;
}

/** A document that things of `source` can be copied to. */
export function documentLike(source: Document): Document {
  const document = emptyDocument();
  for (const { constructor: type } of source.getRoot().listExtensionsUsed())
    document.createExtension(type as Parameters<Document["createExtension"]>[0]);
  return document;
}

async function writeGlb(document: Document): Promise<Uint8Array> {
  const root = document.getRoot();
  // What its files were called makes no difference to it.
  for (const each of [...root.listTextures(), ...root.listBuffers()]) each.setURI("").setName("");
  return newIO().writeBinary(await document.transform(unpartition()));
}

/** All of a model, or one node as it is turned and scaled there, with nothing that it does not use. */
export async function packModel(source: Document, node?: Node): Promise<PackedModel> {
  const tops = node ? [node] : sceneOf(source).listChildren();
  const document = documentLike(source);
  const copies = copyToDocument(document, source, tops);
  const scene = sceneOf(document);
  for (const top of tops) {
    // One matrix cannot hold the shear that several make, so each ancestor stays.
    let copy = copies.get(top) as Node;
    for (let above = top.getParentNode(); above; above = above.getParentNode())
      copy = document.createNode().setMatrix(above.getMatrix()).addChild(copy);
    scene.addChild(copy);
  }
  if (trianglesIn(document) === 0) throw new ModelError(`has no triangles in its node "${node?.getName()}"`);
  const { min, max } = getBounds(scene);
  if (![...min, ...max].every(Number.isFinite)) damaged("some of its positions are not numbers");
  return { bytes: await writeGlb(document), min, max };
}
