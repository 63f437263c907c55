import type { Document, Material, Node } from "@gltf-transform/core";
import { group } from "d3-array";
import openCascade, { type StepMesh, type StepNode } from "occt-import-js";
import type { Vec3 } from "../../peer/math.ts";
import { damaged, ModelError } from "../assets/model-file.ts";
import { sceneOf, trianglesIn } from "./document.ts";
import { emptyDocument, plainMaterial, primitiveOf } from "./triangles.ts";

/** Turns a STEP file's solids into triangles, in millimetres, each where the assembly has it. */
export async function readStep(file: Uint8Array): Promise<Document> {
  const silent = (): void => {};
  const { ReadStepFile } = await openCascade({ print: silent, printErr: silent });
  const { success, root, meshes } = ReadStepFile(file, { linearUnit: "millimeter" });
  if (!success) damaged("it cannot be read as STEP");
  const document = emptyDocument();
  const materials = new Map<string, Material>();
  const materialOf = (colour: Vec3 | undefined): Material => {
    const material = materials.get(String(colour)) ?? plainMaterial(document, colour);
    materials.set(String(colour), material);
    return material;
  };
  const solidOf = ({ name, color, attributes, index, brep_faces: faces }: StepMesh): Node => {
    const mesh = document.createMesh(name);
    for (const alike of group(faces, (face) => String(face.color ?? color)).values()) {
      const corners = alike.flatMap(({ first, last }) => index.array.slice(3 * first, 3 * last + 3));
      const primitive = primitiveOf(
        document,
        { POSITION: attributes.position.array, NORMAL: attributes.normal?.array },
        corners,
      );
      if (corners.length > 0) mesh.addPrimitive(primitive.setMaterial(materialOf(alike[0]?.color ?? color)));
    }
    return document.createNode().setMesh(mesh);
  };
  const nodeOf = ({ name, meshes: own, children }: StepNode): Node =>
    [...own.flatMap((at) => meshes[at] ?? []).map(solidOf), ...children.map(nodeOf)].reduce(
      (node, child) => node.addChild(child),
      document.createNode(name),
    );
  sceneOf(document).addChild(nodeOf(root));
  if (trianglesIn(document) === 0) throw new ModelError("has no solids or surfaces: export it with them");
  return document;
}
