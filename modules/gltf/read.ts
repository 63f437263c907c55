import { type Document, GLB_BUFFER, type GLTF, type JSONDocument } from "@gltf-transform/core";
import { convertPrimitiveToTriangles, dequantize, uninstance, unpartition } from "@gltf-transform/functions";
import { dracoDecoder, ktx2ToPng } from "#codecs";
import { limits } from "../../peer/limits.ts";
import { damaged, ModelError, type ReadBeside, STEP_FILE } from "../assets/model-file.ts";
import {
  isKnownExtension,
  isSurface,
  newIO,
  orDamaged,
  parseGltf,
  QUIET,
  sceneOf,
  tooLarge,
  trianglesIn,
} from "./document.ts";

/** A model as plain triangles and images, which a page draws with no decoder. */
export interface ModelFile {
  document: Document;
  /** What it has that will not be shown, each as a phrase that follows its name. */
  notes: string[];
  /** Its format does not say what its lengths are in. glTF's are metres. */
  isUnitless?: boolean;
}

const DECODED = /_(draco_mesh_compression|meshopt_compression|texture_basisu|lights_punctual|materials_variants)$/;
/** The glTF modes for a strip and a fan of triangles are above this. */
const TRIANGLES = 4;

/** Reads an .stl, or a .glb or a .gltf with the data and images that it names. Throws a `ModelError`. */
export async function readModelFile(name: string, readBeside: ReadBeside): Promise<ModelFile> {
  if (STEP_FILE.test(name))
    throw new ModelError("is a STEP file: `joinery init --from` makes a scene and a .glb of it");
  const path = name.replaceAll("\\", "/");
  const read = reader(readBeside);
  const file = await read("", path, "");
  const model = await orDamaged(async (): Promise<ModelFile> => {
    if (/\.stl$/i.test(name))
      return { document: (await import("./stl.ts")).readStl(file), notes: [], isUnitless: true };
    const { json, data } = parseGltf(file);
    const resources: Record<string, Uint8Array> = data ? { [GLB_BUFFER]: data } : {};
    for (const { uri } of [...(json.buffers ?? []), ...(json.images ?? [])]) {
      if (uri === undefined || uri.startsWith("data:")) continue;
      resources[uri] ??= await read(path.slice(0, path.lastIndexOf("/") + 1), unescaped(uri), `needs "${uri}", which `);
    }
    for (const { uri = "", byteLength } of json.buffers ?? [])
      if ((resources[uri]?.length ?? byteLength) < byteLength) damaged("its data is cut short");
    const notes = unshownIn(json);
    return { document: await decode({ json, resources } as JSONDocument), notes };
  });
  if ((await orDamaged(async () => trianglesIn(model.document))) === 0)
    throw new ModelError("has no triangles in its scene: export it with its meshes");
  return model;
}

/** All that it reads counts toward one limit. */
export function reader(readBeside: ReadBeside): (folder: string, file: string, lead: string) => Promise<Uint8Array> {
  let room = limits.modelFileBytes;
  return async (folder, file, lead) => {
    if (/^([a-z][a-z\d+.-]*:|\/)/i.test(file))
      throw new ModelError(`${lead}is not a relative path, and nothing is fetched: put the file beside the scene`);
    const bytes = await readBeside(folder + file, room + 1);
    if (!bytes) throw new ModelError(`${lead}is missing: check its name, and the folder that it is in`);
    room -= bytes.length;
    return room < 0 ? tooLarge() : new Uint8Array(bytes);
  };
}

function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

function unshownIn({ animations, skins, meshes = [], scenes = [], extensionsUsed = [] }: GLTF.IGLTF): string[] {
  const primitives = meshes.flatMap((mesh) => mesh.primitives);
  const unshown = [
    animations?.length && "animations",
    skins?.length && "skinning",
    primitives.some(({ targets }) => targets?.length) && "morph targets",
    primitives.some(({ mode = TRIANGLES }) => mode < TRIANGLES) && "lines or points",
    scenes.length > 1 && "other scenes than its default one",
    extensionsUsed.includes("KHR_lights_punctual") && "lights",
    extensionsUsed.includes("KHR_materials_variants") && "material variants",
    extensionsUsed.includes("KHR_materials_pbrSpecularGlossiness") && "specular colours or glossiness maps",
    ...extensionsUsed.filter((name) => !isKnownExtension(name)).map((name) => `the extension ${name}`),
  ].filter((each) => typeof each === "string");
  return unshown.length > 0 ? [`has ${new Intl.ListFormat("en-GB").format(unshown)}, which will not be shown`] : [];
}

async function decode(source: JSONDocument): Promise<Document> {
  const uses = (ending: string): boolean => source.json.extensionsUsed?.some((name) => name.endsWith(ending)) ?? false;
  const io = newIO();
  if (uses("_draco_mesh_compression")) io.registerDependencies({ "draco3d.decoder": await dracoDecoder() });
  if (uses("_meshopt_compression")) {
    const { MeshoptDecoder } = await import("meshoptimizer/decoder");
    await MeshoptDecoder.ready;
    io.registerDependencies({ "meshopt.decoder": MeshoptDecoder });
  }
  const document = (await io.readJSON(source)).setLogger(QUIET);
  const root = document.getRoot();
  for (const texture of root.listTextures()) {
    const image = texture.getImage();
    if (image && texture.getMimeType() === "image/ktx2")
      texture.setImage(await ktx2ToPng(image)).setMimeType("image/png");
  }
  for (const extension of root.listExtensionsUsed()) if (DECODED.test(extension.extensionName)) extension.dispose();
  const otherScenes = root.listScenes().filter((scene) => scene !== sceneOf(document));
  for (const each of [...root.listAnimations(), ...root.listSkins(), ...root.listCameras(), ...otherScenes])
    each.dispose();
  for (const mesh of root.listMeshes()) {
    for (const primitive of mesh.setWeights([]).listPrimitives()) {
      for (const target of primitive.listTargets()) target.dispose();
      if (!isSurface(primitive)) primitive.dispose();
      else if (primitive.getMode() > TRIANGLES) convertPrimitiveToTriangles(primitive);
    }
    if (mesh.listPrimitives().length === 0) mesh.dispose();
  }
  return document.transform(dequantize(), uninstance(), unpartition());
}
