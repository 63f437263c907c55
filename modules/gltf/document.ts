import { type Document, type GLTF, ImageUtils, Logger, Primitive, type Scene, WebIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { max, sum } from "d3-array";
import { limits } from "../../peer/limits.ts";
import { damaged, ModelError } from "../assets/model-file.ts";
import { decodeText } from "../assets/text-file.ts";

export const QUIET = new Logger(Logger.Verbosity.SILENT);

/** Only its calls that take and give bytes are used, so it fetches nothing, and does for Node too. */
export const newIO = (): WebIO => new WebIO().setLogger(QUIET).registerExtensions(ALL_EXTENSIONS);

export const isKnownExtension = (name: string): boolean => ALL_EXTENSIONS.some((each) => each.EXTENSION_NAME === name);

export function tooLarge(): never {
  throw new ModelError(`is too large: the limit is ${limits.modelFileBytes / 2 ** 20} MB, once it is decoded too`);
}

function tooManyObjects(): never {
  throw new ModelError(`describes too much: the limit is ${limits.modelObjects} nodes, meshes and other objects`);
}

/** A .glb starts with these letters, its version and its length, and then the length and type of its JSON. */
const GLB = { magic: "glTF", lengthAt: 8, jsonLengthAt: 12, jsonAt: 20, chunkHeading: 8 };
const VALUES_PER_OBJECT = 10;
const BYTES_PER_ELEMENT: Record<string, number> = { SCALAR: 4, VEC2: 8, VEC3: 12, VEC4: 16 };

/** The JSON of a .glb or a .gltf, and a .glb's data. What it would take of memory is checked before each step. */
export function parseGltf(file: Uint8Array): { json: GLTF.IGLTF; data?: Uint8Array } {
  const isBinary = String.fromCharCode(...file.subarray(0, 4)) === GLB.magic;
  const word = (at: number): number => new DataView(file.buffer, file.byteOffset).getUint32(at, true);
  if (isBinary && (file.length < GLB.jsonAt || word(GLB.lengthAt) > file.length)) damaged("it is cut short");
  const jsonEnd = isBinary ? GLB.jsonAt + word(GLB.jsonLengthAt) : file.length;
  const text = file.subarray(isBinary ? GLB.jsonAt : 0, jsonEnd);
  const countOf = (letter: string): number => {
    let count = 0;
    for (let at = text.indexOf(letter.charCodeAt(0)); at >= 0; at = text.indexOf(letter.charCodeAt(0), at + 1)) count++;
    return count;
  };
  if (countOf("{") > limits.modelObjects || countOf(",") + countOf("[") > VALUES_PER_OBJECT * limits.modelObjects)
    tooManyObjects();
  let json: GLTF.IGLTF;
  try {
    json = JSON.parse(decodeText(text));
  } catch {
    return damaged("it cannot be read as a .glb or a .gltf");
  }
  if (!String(json?.asset?.version).startsWith("2.")) throw new ModelError("is not glTF 2.0: export it again as that");
  const needed = json.extensionsRequired?.find((name) => !isKnownExtension(name));
  if (needed) throw new ModelError(`needs the extension ${needed}, which Joinery cannot read: export it without that`);
  const decoded = (json.accessors ?? []).map(({ count, type }) => Math.abs(count) * (BYTES_PER_ELEMENT[type] ?? 64));
  const views = (json.bufferViews ?? []).map(({ byteLength }) => Math.abs(byteLength));
  if (Math.max(sum(decoded), sum(views)) > limits.modelFileBytes) tooLarge();
  const nodes = json.nodes ?? [];
  const copiesOf = ({ extensions }: GLTF.INode): number => {
    const { attributes = {} } = (extensions?.EXT_mesh_gpu_instancing ?? {}) as { attributes?: Record<string, number> };
    return max(Object.values(attributes), (accessor) => json.accessors?.[accessor]?.count) ?? 1;
  };
  if (sum(nodes, copiesOf) > limits.modelObjects) tooManyObjects();
  const children = [...nodes.flatMap((node) => node.children ?? []), ...(json.scenes?.[json.scene ?? 0]?.nodes ?? [])];
  if (new Set(children).size < children.length) damaged("a node has two parents");
  return { json, data: isBinary ? file.slice(jsonEnd + GLB.chunkHeading, word(GLB.lengthAt)) : undefined };
}

/** A library says what it could not read in its own terms, by whatever error comes first. */
export async function orDamaged<Result>(read: () => Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof ModelError) throw error;
    return damaged(`it cannot be read (${error instanceof Error ? error.message : error})`);
  }
}

export function sceneOf(document: Document): Scene {
  const root = document.getRoot();
  return root.getDefaultScene() ?? root.listScenes()[0] ?? document.createScene();
}

export const isSurface = (primitive: Primitive): boolean =>
  primitive.getMode() >= (Primitive.Mode.TRIANGLES ?? 0) && primitive.getAttribute("POSITION") !== null;

/** A mesh counts each time that it is placed. */
export function trianglesIn(document: Document): number {
  let triangles = 0;
  sceneOf(document).traverse((node) => {
    for (const primitive of node.getMesh()?.listPrimitives().filter(isSurface) ?? []) {
      const corners = (primitive.getIndices() ?? primitive.getAttribute("POSITION"))?.getCount() ?? 0;
      triangles += primitive.getMode() === Primitive.Mode.TRIANGLES ? corners / 3 : corners;
    }
  });
  return Math.ceil(triangles);
}

/** Undefined if it is not an image that can be measured. */
export function longerSideOf(image: Uint8Array): number | undefined {
  try {
    const size = ImageUtils.getSize(image, ImageUtils.getMimeType(image) ?? "");
    return size ? Math.max(...size) : undefined;
  } catch {
    return undefined;
  }
}

/** Writes again a .glb that came from a peer, having held it to the limits of a file with nothing beside it. */
export const checkedGlb = (file: Uint8Array): Promise<Uint8Array> =>
  orDamaged(async () => {
    parseGltf(file);
    const io = newIO();
    const document = await io.readBinary(file.slice());
    if (trianglesIn(document) > limits.modelTriangles) throw new ModelError("has too many triangles");
    return io.writeBinary(document);
  });
