import { readFileSync } from "node:fs";
import { NodeIO } from "@gltf-transform/core";
import { describe, expect, test } from "vitest";
import { readScene } from "../../assembly/scene/scene.ts";
import { jsonSchema } from "../../lab/check/json-schema.ts";
import { builtInScene, loadScene, openScene } from "../../lab/scene-file.ts";
import { parseLooseJson } from "../../modules/assets/text-file.ts";
import { limits } from "../../peer/limits.ts";
import { asGlb, pyramid, STARTER, savedScene, withModel } from "../support/own-scene.ts";

const refusalOf = (text, beside = {}) =>
  loadScene(savedScene(text, beside)).then(
    () => "accepted",
    ({ message }) => message.replace(/^.*bench\.jsonc:/gm, ""),
  );
const lineOf = (text, words) => text.slice(0, text.indexOf(words)).split("\n").length;
const rounded = (vector) => vector.map((each) => Math.round(each * 1e6) / 1e6 + 0);

test("the published JSON Schema is current: if not, run `joinery schema > public/scene.schema.json`", () => {
  expect(JSON.parse(readFileSync("public/scene.schema.json", "utf8"))).toEqual(jsonSchema);
});

test("a built-in scene is the same when it is read as a file", async () => {
  expect(await loadScene("scenes/gazebo/scene.json")).toEqual(builtInScene("gazebo"));
});

describe("files as people save them", () => {
  const text = STARTER.replaceAll('"leg', '"pied-é-脚');
  test.each([
    ["a byte order mark", `\ufeff${text}`],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["Windows line ends", text.replaceAll("\n", "\r\n")],
    ["trailing commas", text.replaceAll("] }", "], }")],
    ["no comments", JSON.stringify(parseLooseJson(text))],
    ["one name with its accent apart", text.replace("é", "e\u0301")],
    ["another $schema", text.replace("scene.schema.json", "elsewhere.json")],
  ])("%s gives the same scene", async (_way, saved) => {
    const scene = await loadScene(savedScene(saved));
    expect(scene.hash).toBe((await loadScene(savedScene(text))).hash);
    expect(scene.places.get("pied-é-脚-2").pose.position).toEqual([0.55, 0.21, 0]);
  });
});

test("every length follows the units, and nothing else does", () => {
  const inMetres = JSON.parse(builtInScene("stretcher").text);
  const lengths = /^(size|position|start|grips|path|goalSize)$/;
  const scaled = (value) => (Array.isArray(value) ? value.map(scaled) : Math.round(value * 1e6) / 1e3);
  const inMm = JSON.parse(JSON.stringify(inMetres), (key, value) => (lengths.test(key) ? scaled(value) : value));
  const numbersOf = ({ kinds, props, challenge, start }) =>
    JSON.stringify([[...kinds], props, challenge, start], (_key, value) =>
      typeof value === "number" ? value.toFixed(6) : value,
    );
  expect(numbersOf(readScene({ ...inMm, units: "mm" }))).toBe(numbersOf(readScene(inMetres)));
});

test("stacks, props, shapes and points repeat", async () => {
  const row = '"repeat": { "row": 3, "step": [0, 0, 10] }';
  const text = STARTER.replace('"makes": "leg"', `$&, ${row}`)
    .replace('"size": [36, 80, 36]', '$&, "repeat": { "ring": 2 }')
    .replace('"shape": "cone"', '$&, "position": [1, 0, 0], "repeat": { "ring": 4, "axis": "z" }')
    .replace('"onto": "leg-1"', `$&, ${row}`);
  const { stacks, props, kinds, places } = await loadScene(savedScene(text));
  expect(stacks.slice(0, 3).map(({ id }) => id)).toEqual(["leg-stack", "leg-stack.2", "leg-stack.3"]);
  expect(rounded(props[1].pose.position)).toEqual([-0.9, 0.4, -2]);
  expect(rounded(kinds.get("screw").shapes[1].pose.position)).toEqual([0, 0.01, 0]);
  expect(places.get("seat").points.map(({ pose }) => pose.position[2])).toEqual([0, 0.1, 0.2, 0]);
});

test("every mistake is named at once, with its line and a fix", async () => {
  const mistakes = [
    ['"size": [10, 42, 36]', '"size": [10, 42, 36], "model": "leg.glb"', 'the model "leg.glb" is missing'],
    ['"weight"', '"wieght"', 'unknown key "wieght". Did you mean "weight"?'],
    ['"drivenBy": "screwdriver"', '"drivenBy": "hammer"', 'no tool has the hammer that "screw" needs'],
    ['"cone"', '"Cone"', 'Did you mean "cone"?'],
    ['"makes": "seat"', '"makes": "saet"', 'unknown kind "saet". Did you mean "seat"?'],
    ['"kind": "seat"', '"kind":  "seat"', 'no stack supplies "seat"'],
    ["[0, 44.5, 0]", '[0, "44.5", 0]', 'give a number, without quotes, not "44.5"'],
    ['["leg-1", "leg-2"]', '["leg-1", "leg-2", "seat"]', "cycle: seat needs seat"],
    ['"onto": "leg-2"', '"onto": "leg-3"', 'does not need "leg-3"'],
  ];
  const text = mistakes.reduce((spoilt, [right, wrong]) => spoilt.replace(right, wrong), STARTER);
  const lines = (await refusalOf(text)).split("\n");
  expect(lines.map((line) => Number.parseInt(line, 10))).toEqual(mistakes.map(([, wrong]) => lineOf(text, wrong)));
  expect(lines).toEqual(mistakes.map(([, , words]) => expect.stringContaining(words)));
});

test.each([
  ["centimetres read as metres", STARTER.replace('"units": "cm",', ""), 'set "units": "cm"'],
  ["metres read as millimetres", builtInScene("archway").text.replace("{", '{"units":"mm",'), 'set "units": "m"'],
  ["a fastener with no stack", STARTER.replace(/.*"makes": "screw".*/, ""), 'no stack supplies "screw"'],
  ["a longer cycle", STARTER.replace('"kind": "leg"', '$&, "needs": ["seat"]'), "seat needs leg-1 needs seat"],
  ["a missing comma", STARTER.replace('"format": 2,', '"format": 2'), "6: it is not JSON: comma expected"],
  ["a word out of quotes", STARTER.replace('"cm"', "cm"), "it is not JSON: invalid symbol cm"],
  ["a flood of mistakes", STARTER.replace('"needs": [', `$&${'"x",'.repeat(50_000)}`), "there are more"],
  ["a list", "[]", "a scene is one object"],
  ["too large a file", " ".repeat(limits.sceneBytes + 1), "the limit for a scene file is 1 MB"],
  ["too deep a file", "[".repeat(100_000), `nests deeper than the limit of ${limits.nesting}`],
  [
    "too much repetition",
    STARTER.replace(/"makes": "leg"|"onto": "leg-1"|"id": "seat"/g, '$&, "repeat": { "ring": 4000 }'),
    `the limit is ${limits.pieces}`,
  ],
])("%s is refused", async (_what, text, words) => {
  expect(await refusalOf(text)).toContain(words);
});

test("a key that is misspelt throughout is told once, with its lines", async () => {
  const text = STARTER.replaceAll('"direction"', '"directoin"');
  const line = lineOf(text, "directoin");
  expect(await refusalOf(text)).toBe(
    `${line}: plan.1.points.0.directoin: unknown key "directoin". Did you mean "direction"? Also on line ${line + 1}.`,
  );
});

test("a point outside its part and a place in the ground get warnings, and the gazebo gets none", async () => {
  const text = STARTER.replace("[55, 2.5, 0]", "[55, 47, 0]").replace("[-55, 21, 0]", "[-55, 0, 0]");
  expect((await openScene(savedScene(text))).warnings).toEqual([
    expect.stringContaining("plan.0.position: the part is sunk"),
    expect.stringContaining('plan.1.position: "seat" floats'),
    expect.stringContaining("plan.1.points.1.position: it is outside its part"),
  ]);
  expect((await openScene("scenes/gazebo/scene.json")).warnings).toEqual([]);
});

describe("models", () => {
  const asGltf = async (change = (_json) => {}) => {
    const { json, resources } = await new NodeIO().writeJSON(pyramid());
    change(json);
    return { "leg.gltf": JSON.stringify(json), ...resources };
  };

  test("a .gltf is packed with its neighbours or its embedded data, and another library reads the result", async () => {
    const apart = await asGltf();
    const inFolder = Object.fromEntries(Object.entries(apart).map(([name, bytes]) => [`e\u0301 1/${name}`, bytes]));
    const { scene, warnings } = await openScene(savedScene(withModel("é 1\\leg.gltf"), inFolder));
    const { model } = scene.kinds.get("leg").shapes[0];
    const root = (await new NodeIO().readBinary(model.bytes)).getRoot();
    expect(root.listMeshes()[0].listPrimitives()[0].getAttribute("POSITION").getElement(4, [])).toEqual([0.5, 1, 0.5]);
    expect([root.listTextures()[0].getSize(), warnings]).toEqual([[1, 1], []]);

    const embedded = await asGltf((json) => {
      for (const each of [...json.buffers, ...json.images])
        each.uri = `data:application/octet-stream;base64,${Buffer.from(apart[each.uri]).toString("base64")}`;
    });
    const other = await loadScene(savedScene(withModel("leg.gltf"), { "leg.gltf": embedded["leg.gltf"] }));
    expect(other.models.get("leg.gltf").hash).toBe(model.hash);
  });

  test.each([
    ["a strange extension", (json) => Object.assign(json, { extensionsRequired: ["X_y"] }), "needs the extension X_y"],
    ["a flood of objects", (json) => Object.assign(json, { extras: Array(limits.modelObjects).fill({}) }), "too much"],
    [
      "a flood of instances",
      (json) => {
        const TRANSLATION = json.accessors.push({ type: "VEC3", count: 10 ** 6 }) - 1;
        json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
      },
      "too much",
    ],
    ["a huge accessor", (json) => json.accessors.push({ type: "VEC4", count: 2 ** 30 }), "is too large"],
    ["an address", (json) => Object.assign(json.images[0], { uri: "https://a.invalid/a.png" }), "nothing is fetched"],
    ["lost data", (json) => Object.assign(json.buffers[0], { uri: "lost.bin" }), 'needs "lost.bin", which is missing'],
    ["a node inside itself", (json) => Object.assign(json.nodes[0], { children: [0] }), "is damaged"],
    ["no mesh", (json) => Object.assign(json, { nodes: [{}] }), "has no triangles"],
  ])("one with %s is refused", async (_what, change, words) => {
    expect(await refusalOf(withModel("leg.gltf"), await asGltf(change))).toContain(words);
  });

  test("one that is cut short or too large is refused, and one that is distorted gets a warning", async () => {
    const glb = await asGlb(pyramid());
    expect(await refusalOf(withModel("a.glb"), { "a.glb": glb.subarray(0, -9) })).toContain("it is cut short");
    const huge = new Uint8Array(limits.modelFileBytes + 1);
    expect(await refusalOf(withModel("a.glb"), { "a.glb": huge })).toContain("the limit is 128 MB");
    const { warnings } = await openScene(savedScene(withModel("a.glb").replace("10, 42", "42, 10"), { "a.glb": glb }));
    expect(warnings[0]).toContain("A size of [10, 42, 36] would keep its proportions");
  });
});
