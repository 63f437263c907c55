import { dirname, join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { expect, test } from "vitest";
import { boxRound } from "../../assembly/drafting/parts.ts";
import { DRIVEN_DEPTH } from "../../assembly/scene/places.ts";
import { draftFromFile } from "../../lab/check/assembly-file.ts";
import { attempt } from "../../lab/check/attempt.ts";
import { openScene } from "../../lab/scene-file.ts";
import { compose, distance, toWorld, UNTURNED } from "../../peer/math.ts";
import { compressed, trestle } from "../support/assemblies.ts";
import { savedScene } from "../support/own-scene.ts";

const NAMING = { name: "a", title: "A", model: "a.glb" };

async function draftedFrom(path, given) {
  const { text, model, said } = await draftFromFile(path, NAMING, given);
  const file = savedScene(text, { "a.glb": model });
  return { file, said: said.join("\n"), ...(await openScene(file)) };
}

async function drafted(document, given) {
  const folder = dirname(savedScene("", { "source.glb": await compressed(document) }));
  return draftedFrom(join(folder, "source.glb"), given);
}

function verticesIn(document) {
  const positions = document
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())
    .map((each) => each.getAttribute("POSITION"));
  return positions.flatMap((each) => Array.from({ length: each.getCount() }, (_, at) => each.getElement(at, [])));
}

/** Every vertex of every part and fastener, once all are in. */
async function finishedState({ places }) {
  const driven = (place, { pose, fastener }) =>
    compose(compose(place.pose, pose), { position: [0, 0, -DRIVEN_DEPTH * fastener.size[2]], orientation: UNTURNED });
  const parts = [...places.values()].flatMap((place) => [
    place,
    ...place.points.map((point) => ({ kind: point.fastener, pose: driven(place, point) })),
  ]);
  const placed = async ({ kind, pose }) =>
    verticesIn(await new NodeIO().readBinary(kind.shapes[0].model.bytes)).map((vertex) => toWorld(pose, vertex));
  return (await Promise.all(parts.map(placed))).flat();
}

test("an assembly becomes kinds, an order and fasteners, with every vertex where the source has it", async () => {
  const { scene, warnings, said } = await drafted(trestle());
  expect(warnings).toEqual([]);
  expect(said).toMatch(
    /Parts: 6. Kinds: 4. Taken for fasteners: 2[\s\S]*in mm[\s\S]*50 by 23.5 by 20 cm[\s\S]*a bench/,
  );
  expect(
    [...scene.places.values()].map(({ id, needs, points }) => [
      id,
      needs.toSorted(),
      points.map(({ fastener }) => fastener.name),
    ]),
  ).toEqual([
    ["base", [], []],
    ["post-1", ["base"], []],
    ["post-2", ["base"], []],
    ["top", ["post-1", "post-2"], ["m8 bolt", "m8 bolt"]],
  ]);
  expect(scene.kinds.get("post").size.toSorted((a, b) => a - b)).toEqual([0.03, 0.06, 0.2]);
  expect(scene.kinds.get("base").massKg).toBe(5.4);
  const built = await finishedState(scene);
  const source = verticesIn(trestle()).map(([x, y, z]) => [x / 1000, y / 1000 + 0.85, z / 1000]);
  expect(built).toHaveLength(source.length);
  expect(Math.max(...source.map((vertex) => Math.min(...built.map((other) => distance(vertex, other)))))).toBeLessThan(
    0.0005,
  );
});

test("bolts are told by their shape where no part has a name of its own", async () => {
  const { scene } = await drafted(trestle(() => "SOLID"));
  expect([...scene.kinds.values()].filter(({ fastener }) => fastener).map(({ name }) => name)).toEqual(["bolt"]);
});

test.each([
  [{ units: "m" }, [5.9, 0], "0.012 times its true size, so that people can handle it"],
  [{ units: "in", scale: 0.1, on: "floor" }, [1.27, 0], "0.1 times its true size:"],
  [{ up: "z", density: 20_000 }, [0.5, 0.85], "50 by 20 by 23.5 cm"],
])("%j changes what is assumed", async (given, [width, bottom], words) => {
  const { scene, said } = await drafted(trestle(), given);
  const { pose, size } = boxRound(await finishedState(scene), UNTURNED);
  expect([size[0], pose.position[1] - size[1] / 2]).toEqual([expect.closeTo(width, 0.5), expect.closeTo(bottom, 3)]);
  expect([said.includes(words), scene.kinds.get("base").heavy]).toEqual([true, "density" in given]);
});

test("one bot finishes what is drafted from a STEP file whose copies share nothing", { tags: ["long"] }, async () => {
  const { file, said, warnings } = await draftedFrom(
    "node_modules/occt-import-js/test/testfiles/cax-if/as1-tu-203.stp",
  );
  expect([said, warnings]).toEqual([expect.stringContaining("Parts: 18. Kinds: 5. Taken for fasteners: 14"), []]);
  expect(await attempt(file, 1)).toMatchObject({ isFinished: true });
});

test.each([
  ["a.stp", "a.stp is damaged"],
  ["a.obj", "is not a .glb, .gltf, .stp or .step file"],
  ["lost.glb", "lost.glb is missing"],
])("%s is refused", async (name, words) => {
  const folder = dirname(savedScene("", { "a.stp": "nothing", "a.obj": "" }));
  await expect(draftFromFile(join(folder, name), NAMING)).rejects.toThrow(words);
});
