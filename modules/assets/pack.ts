import { utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64 } from "lib0/buffer";
import { limits } from "../../peer/limits.ts";
import type { Vec3 } from "../../peer/math.ts";
import { damaged, type Gltf, ModelError, measure, readGltf } from "./gltf.ts";
import { decodeText, parseLooseJson, TextFileError } from "./text-file.ts";

/** Gives a file by its path from the scene file, or nothing if there is none. It may cut one short after `mostBytes`. */
export type ReadBeside = (path: string, mostBytes: number) => Promise<Uint8Array | undefined>;

export interface PackedModel {
  /** A .glb that refers to nothing outside itself. */
  bytes: Uint8Array;
  extent: Vec3;
}

// A .glb is a heading of three words, then chunks that each start with their length and type.
const GLB = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const DATA_CHUNK = 0x004e4942;
const JSON_AT = 20;
/** Text holds data as base64, which is a third larger. */
const MOST_FILE_BYTES = 2 * limits.modelBytes;

const padded = (length: number): number => 4 * Math.ceil(length / 4);

function tooLarge(): never {
  throw new ModelError(`is too large: the limit is ${limits.modelBytes / 2 ** 20} MB. Shrink its textures`);
}

/** Reads a .glb or a .gltf, with the data and images that it names. Throws a `ModelError`. */
export async function packModel(name: string, readBeside: ReadBeside): Promise<PackedModel> {
  const path = name.replaceAll("\\", "/");
  const read = async (folder: string, file: string, lead: string): Promise<Uint8Array> => {
    if (/^([a-z][a-z\d+.-]*:|\/)/i.test(file))
      throw new ModelError(`${lead}is not a relative path, and nothing is fetched: put the file beside the scene`);
    const bytes = await readBeside(folder + file, MOST_FILE_BYTES + 1);
    if (!bytes) throw new ModelError(`${lead}is missing: check the name, and keep the file with the scene file`);
    return bytes.length > MOST_FILE_BYTES ? tooLarge() : bytes;
  };
  const { gltf, data } = unpack(await read("", path, ""));
  const extent = measure(gltf);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const bytes = await pack(gltf, async (uri) => {
    if (uri === undefined) return data ?? damaged("its data is missing");
    return uri.startsWith("data:") ? embedded(uri) : read(folder, unescaped(uri), `needs "${uri}", which `);
  });
  return { bytes, extent };
}

function embedded(uri: string): Uint8Array {
  try {
    return fromBase64(uri.slice(uri.indexOf(",") + 1));
  } catch {
    return damaged("its embedded data cannot be read");
  }
}

function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

function unpack(file: Uint8Array): { gltf: Gltf; data?: Uint8Array } {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const word = (at: number): number => (at + 4 <= file.length ? view.getUint32(at, true) : 0);
  const isBinary = word(0) === GLB;
  if (isBinary && (word(8) > file.length || file.length < JSON_AT)) damaged("it is cut short");
  const jsonEnd = JSON_AT + word(12);
  try {
    const gltf = readGltf(parseLooseJson(decodeText(isBinary ? file.subarray(JSON_AT, jsonEnd) : file)));
    return { gltf, data: isBinary ? file.subarray(jsonEnd + 8, jsonEnd + 8 + word(jsonEnd)) : undefined };
  } catch (error) {
    if (error instanceof TextFileError) damaged("it cannot be read as a .glb or a .gltf");
    throw error;
  }
}

async function pack(gltf: Gltf, load: (uri: string | undefined) => Promise<Uint8Array>): Promise<Uint8Array> {
  const pieces: { byteOffset: number; bytes: Uint8Array }[] = [];
  let dataLength = 0;
  const append = (bytes: Uint8Array): number => {
    const byteOffset = dataLength;
    pieces.push({ byteOffset, bytes });
    dataLength += padded(bytes.length);
    return dataLength > limits.modelBytes ? tooLarge() : byteOffset;
  };
  for (const { uri, byteLength } of gltf.buffers ?? []) {
    const bytes = await load(uri);
    append(bytes.length < byteLength ? damaged("its data is cut short") : bytes.subarray(0, byteLength));
  }
  const bufferViews = (gltf.bufferViews ?? []).map(({ byteOffset = 0, ...view }) => {
    const buffer = pieces[view.buffer];
    if (!buffer || byteOffset + view.byteLength > buffer.bytes.length) damaged("it refers to data that it lacks");
    return { ...view, buffer: 0, byteOffset: buffer.byteOffset + byteOffset };
  });
  for (const image of gltf.images ?? []) {
    if (image.uri === undefined) continue;
    const bytes = await load(image.uri);
    image.bufferView = bufferViews.push({ buffer: 0, byteOffset: append(bytes), byteLength: bytes.length }) - 1;
    image.uri = undefined;
  }

  const json = utf8ToBytes(JSON.stringify({ ...gltf, buffers: [{ byteLength: dataLength }], bufferViews }));
  const jsonEnd = JSON_AT + padded(json.length);
  const file = new Uint8Array(jsonEnd + 8 + dataLength);
  const view = new DataView(file.buffer);
  const writeWords = (at: number, words: number[]): void => {
    for (const [index, word] of words.entries()) view.setUint32(at + 4 * index, word, true);
  };
  writeWords(0, [GLB, 2, file.length, jsonEnd - JSON_AT, JSON_CHUNK]);
  file.fill(" ".charCodeAt(0), JSON_AT, jsonEnd).set(json, JSON_AT);
  writeWords(jsonEnd, [dataLength, DATA_CHUNK]);
  for (const { byteOffset, bytes } of pieces) file.set(bytes, jsonEnd + 8 + byteOffset);
  return file;
}
