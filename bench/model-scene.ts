import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Peer } from "../assembly/api.ts";
import { starterScene } from "../lab/check/starter.ts";
import { limits } from "../peer/limits.ts";
import type { Defer } from "./real/cast.ts";

/** As large as a scene's models may be, less room for the model's own description. */
export const MODEL_BYTES = limits.modelBytes - 4_096;

/** How much of that model the peer has, from 0 to 1. */
export function modelShareOf({ scene }: Peer): number {
  const [model] = scene?.models.values() ?? [];
  return model ? model.receivedBytes / model.byteLength : 0;
}

/** Writes a scene whose one model is a triangle and a great deal of padding, and returns its path. */
export async function writeModelScene(defer: Defer): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "joinery-"));
  defer(() => rm(folder, { recursive: true }));
  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ emissiveTexture: { index: 0 } }],
    textures: [{ source: 0 }],
    images: [{ uri: "padding.png" }],
    accessors: [{ bufferView: 0, type: "VEC3", componentType: 5126, count: 3, min: [0, 0, 0], max: [10, 42, 36] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "leg.bin", byteLength: 36 }],
  };
  const scene = starterScene("bench", "scene.schema.json").replace('"size": [10, 42, 36]', '$&, "model": "leg.gltf"');
  await writeFile(join(folder, "leg.bin"), Float32Array.of(0, 0, 0, 10, 0, 0, 0, 42, 36));
  await writeFile(join(folder, "padding.png"), new Uint8Array(MODEL_BYTES));
  await writeFile(join(folder, "leg.gltf"), JSON.stringify(model));
  await writeFile(join(folder, "bench.jsonc"), scene);
  return join(folder, "bench.jsonc");
}
