import type { Document, Primitive } from "@gltf-transform/core";
import { compactPrimitive, copyToDocument, transformPrimitive } from "@gltf-transform/functions";
import { sum } from "d3-array";
import { mat4 } from "gl-matrix";
import { ModelError } from "../../modules/assets/model-file.ts";
import { sceneOf, trianglesIn } from "../../modules/gltf/document.ts";
import { lighten } from "../../modules/gltf/lighten.ts";
import { documentLike, nodesIn, packModel } from "../../modules/gltf/pack.ts";
import type { ModelFile } from "../../modules/gltf/read.ts";
import { limits } from "../../peer/limits.ts";
import { type Assumptions, standUp } from "./assumptions.ts";
import { takeForFastener } from "./fasteners.ts";
import { distinct, givenName } from "./naming.ts";
import { type NamedKind, proposeOrder } from "./order.ts";
import { type Naming, sceneText } from "./scene-text.ts";

/** A scene file, and the one model that it names, which has a node for each kind. */
export interface Draft {
  text: string;
  model: Uint8Array;
  /** What was found, assumed and left out, in sentences. */
  said: string[];
}

/** Of the assembly's length: parts that are nearer than this touch. */
const TOUCHING = 0.003;

/** Drafts a lesson from an assembled model. `usual` is what its format leads one to expect. Throws a `ModelError`. */
export async function draftLesson(
  { document, notes, usual }: ModelFile & { usual?: Partial<Assumptions> },
  naming: Naming,
  given: Partial<Assumptions> = {},
): Promise<Draft> {
  const parts = nodesIn(document).filter((node) => node.getMesh()).length;
  if (parts > limits.places)
    throw new ModelError(`has ${parts} parts, and the limit is ${limits.places}: export some of it`);
  if (trianglesIn(document) > limits.assemblyTriangles)
    throw new ModelError(`has over ${limits.assemblyTriangles} triangles: export it with a coarser mesh`);
  const standing = standUp(document, given, usual);
  const found = standing.kinds;
  if (found.length === 0) throw new ModelError("has no part with any surface");
  if (found.length > limits.models)
    throw new ModelError(`has ${found.length} kinds of part, and the limit is ${limits.models}: export some of it`);
  const longest = Math.max(...standing.size);
  const givenNames = found.map(givenName);
  // Some exporters call every solid by the assembly's name.
  const told = found.length > 2 && new Set(givenNames).size === 1 ? [] : givenNames;
  const fasteners = found.map((kind, at) => takeForFastener(kind, told[at], longest));
  const names = distinct(found.map((_, at) => told[at] ?? fasteners[at]?.name ?? "part"));
  const kinds = found.map((kind, at): NamedKind => ({ ...kind, name: names[at] ?? "", fastener: fasteners[at] }));
  const steps = proposeOrder(kinds, TOUCHING * longest);

  const model = modelOfKinds(document, kinds);
  // Each kind is drawn as often as it is placed.
  const triangles = Math.min(1, limits.modelTriangles / trianglesIn(document)) * trianglesIn(model);
  const lightened = await lighten(model, { triangles, pixels: limits.texturePixels });
  const points = sum(steps, (step) => step.points.length);
  const said = [
    `Parts: ${steps.length + points}. Kinds: ${kinds.length}. Taken for fasteners: ${points}.`,
    ...(steps.length + points === 1
      ? ["It is all one mesh. To have steps, export each part as a node of its own."]
      : []),
    ...standing.said,
    ...[...notes, ...lightened].map((note) => `It ${note}.`),
  ];
  return { text: sceneText(naming, standing, steps), model: (await packModel(model)).bytes, said };
}

/** Each kind about its own middle, in metres. */
function modelOfKinds(source: Document, kinds: NamedKind[]): Document {
  const document = documentLike(source);
  const copies = copyToDocument(
    document,
    source,
    kinds.flatMap(({ primitives }) => primitives),
  );
  for (const { name, primitives, matrix, poses } of kinds) {
    const toKind = mat4.fromRotationTranslation(Array<number>(16), poses[0].orientation, poses[0].position);
    mat4.multiply(toKind, mat4.invert(toKind, toKind) ?? toKind, matrix);
    const mesh = document.createMesh();
    for (const primitive of primitives) {
      const own = compactPrimitive((copies.get(primitive) as Primitive).clone());
      transformPrimitive(own, toKind as Parameters<typeof transformPrimitive>[1]);
      mesh.addPrimitive(own);
    }
    sceneOf(document).addChild(document.createNode(name).setMesh(mesh));
  }
  return document;
}
