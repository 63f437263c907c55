import { getBounds, NodeIO } from "@gltf-transform/core";
import sharp from "sharp";
import { BoxGeometry, Mesh, SphereGeometry } from "three";
import { STLExporter } from "three/addons/exporters/STLExporter.js";
import { expect, test } from "vitest";
import { openScene } from "../../lab/scene-file.ts";
import { trianglesIn } from "../../modules/gltf/document.ts";
import { limits } from "../../peer/limits.ts";
import { COMPRESSIONS, compressed, newModel, swatches, textured, trestle } from "../support/assemblies.ts";
import { savedScene } from "../support/own-scene.ts";

const sceneWith = (more) => JSON.stringify({ format: 2, name: "a", title: "A", start: [0, 0, 5], kinds: {}, ...more });

/** The model as a room would hold it, read by a reader that has no decoders. */
async function opened(looks, bytes, more = {}) {
  const { scene, warnings } = await openScene(
    savedScene(sceneWith({ kinds: { part: looks }, ...more }), { [looks.model]: bytes }),
  );
  const { size, shapes } = scene.kinds.get("part");
  return { size, warnings, document: await new NodeIO().readBinary(shapes[0].model.bytes) };
}

const near = (vector, places = 2) => vector.map((each) => expect.closeTo(each, places));

test.each(Object.keys(COMPRESSIONS))("a %s model gives the same triangles, and its own size", async (how) => {
  const source = await swatches();
  const { size, warnings, document } = await opened({ model: "a.glb" }, await compressed(source, how), { units: "cm" });
  const { min, max } = getBounds(source.getRoot().listScenes()[0]);
  expect(size).toEqual(near(max.map((each, axis) => each - min[axis])));
  expect([trianglesIn(document), document.getRoot().listMaterials().length, warnings]).toEqual([
    trianglesIn(source),
    6,
    [],
  ]);
});

test("a KTX2 texture becomes one that any browser reads", async () => {
  const { document } = await opened({ model: "a.glb" }, await compressed(textured()));
  const pixels = await sharp(document.getRoot().listTextures()[0].getImage()).raw().toBuffer();
  expect([...pixels.subarray(0, 3), ...pixels.subarray(-4, -1)]).toEqual(near([255, 0, 255, 0, 255, 0], -1.5));
});

test.each([true, false])("an STL file, binary or not (%s), is in the scene's units", async (binary) => {
  const saved = new STLExporter().parse(new Mesh(new BoxGeometry(100, 200, 300)), { binary });
  const bytes = binary ? new Uint8Array(saved.buffer) : saved.replaceAll("\n", "\r\n");
  const { size, document } = await opened({ model: "a.STL" }, bytes, { units: "mm" });
  expect([size, trianglesIn(document)]).toEqual([near([0.1, 0.2, 0.3]), 12]);
  if (binary) await expect(opened({ model: "a.stl" }, bytes.subarray(0, -20))).rejects.toThrow("it is cut short");
});

test("one node of a file is a model, and a misspelt one is put right", async () => {
  const source = trestle();
  for (const node of source.getRoot().listNodes()) node.setScale([0.001, 0.001, 0.001]);
  const bytes = await compressed(source);
  const { size, document } = await opened({ model: "a.glb", node: "Base" }, bytes);
  expect([size, trianglesIn(document)]).toEqual([near([0.5, 0.02, 0.2], 5), 12]);
  await expect(opened({ model: "a.glb", node: "Bass" }, bytes)).rejects.toThrow('Did you mean "Base"?');
});

test("a heavy model is simplified and its texture reduced, and what is not shown is named", {
  tags: ["long"],
}, async () => {
  const { document, add } = newModel();
  const image = await sharp({ create: { width: 4096, height: 64, channels: 3, background: "red" } })
    .jpeg()
    .toBuffer();
  const material = document
    .createMaterial()
    .setBaseColorTexture(document.createTexture().setMimeType("image/jpeg").setImage(image));
  add("ball", new SphereGeometry(0.5, 400, 300), material);
  add("wire", new BoxGeometry()).getMesh().listPrimitives()[0].setMode(1);
  document.createAnimation();
  const lighter = await opened({ model: "a.glb" }, await compressed(document));
  expect(lighter.warnings).toEqual([
    expect.stringContaining("has animations and lines or points, which will not be shown"),
    expect.stringContaining("was simplified for headsets, from 239200 triangles"),
    expect.stringContaining("had 1 of its textures reduced to 2048 pixels"),
  ]);
  expect(trianglesIn(lighter.document)).toBeLessThanOrEqual(limits.modelTriangles);
  expect([lighter.size, lighter.document.getRoot().listTextures()[0].getSize()]).toEqual([near([1, 1, 1]), [2048, 32]]);
});

test("an environment of one's own keeps its origin, and a model is not taken for a scene", async () => {
  const { document, add } = newModel();
  add("hall", new BoxGeometry(10, 4, 6).translate(3, 1.9, 0));
  const file = savedScene(sceneWith({ environment: "hall.glb" }), { "hall.glb": await compressed(document) });
  const { environment } = (await openScene(file)).scene;
  expect(environment).toMatchObject({
    type: "model",
    isIndoors: true,
    shapes: [{ size: [10, 4, 6], pose: { position: near([3, 1.9, 0]) } }],
  });
  await expect(openScene(file.replace("bench.jsonc", "hall.glb"))).rejects.toThrow("it is a model, not a scene");
  await expect(openScene(savedScene(sceneWith({ environment: "workshp" })))).rejects.toThrow(
    'Did you mean "workshop"?',
  );
});
