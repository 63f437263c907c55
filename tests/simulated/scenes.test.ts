import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readScene } from "../../assembly/scene/scene.ts";
import { builtInScene, loadScene } from "../../lab/scene-file.ts";
import { simulate } from "../../lab/simulate.ts";
import { runTrial } from "../../lab/trial.ts";
import { savedScene } from "../support/own-scene.ts";

const archway = () => JSON.parse(builtInScene("archway").text);

test("the gazebo has six of each framing part and a roof", () => {
  const counts = {};
  for (const { kind } of builtInScene("gazebo").places.values()) counts[kind.name] = (counts[kind.name] ?? 0) + 1;
  expect(counts).toEqual({ foot: 6, post: 6, joiner: 6, beam: 6, plank: 24 });
  expect(builtInScene("gazebo").places.get("beam-6").needs).toEqual(["joiner-6", "joiner-1"]);
});

test.each([
  ["a misspelt key", (scene) => Object.assign(scene.kinds.beam, { wieght: "heavy" }), "kinds.beam.wieght"],
  ["a size of zero", (scene) => scene.kinds.foot.size.fill(0), "kinds.foot.size.0"],
  ["an unknown kind", (scene) => Object.assign(scene.plan[0], { kind: "fot" }), 'unknown kind "fot"'],
  ["an unknown place", (scene) => scene.plan[3].needs.push("roof"), 'unknown place "roof"'],
  ["a cycle", (scene) => Object.assign(scene.plan[0], { needs: ["plank"] }), "cycle"],
  ["a name used twice", (scene) => Object.assign(scene.plan[0], { id: "foot" }), 'two places are called "foot"'],
  ["a heavy part with one grip", (scene) => scene.kinds.beam.grips.pop(), "a grip for each of two people"],
  ["a newer format", (scene) => Object.assign(scene, { format: 3, novelty: true }), "update to open it"],
])("%s is refused by name", (_mistake, spoil, message) => {
  const scene = archway();
  spoil(scene);
  expect(() => readScene(scene)).toThrow(message);
});

test("a missing or broken scene file is named", async () => {
  await expect(simulate({ scene: "gazeebo" })).rejects.toThrow('unknown scene "gazeebo": it is not one of gazebo');
  await expect(loadScene(savedScene("{"))).rejects.toThrow("bench.jsonc");
});

test("bots finish a scene file in which every kind has another name", async () => {
  const text = builtInScene("archway").text.replace(/"(foot|post|joiner|beam|plank|screw|nail)(?=["-])/g, '"other-$1');
  expect(await runTrial({ scene: savedScene(text), peers: 2 })).toMatchObject({ completed: true, converged: true });
});

test("no rule names a scene or its parts", async () => {
  const sources = (await readdir("peer", { recursive: true })).filter((name) => name.endsWith(".ts"));
  expect(sources.length).toBeGreaterThan(20);
  for (const name of sources) {
    const code = (await readFile(join("peer", name), "utf8")).replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "");
    expect(code, name).not.toMatch(/gazebo|archway|"(foot|post|joiner|beam|plank|screw|nail)"/i);
  }
});

test("a scene file of format 1 opens whole", async () => {
  const scene = await loadScene("tests/fixtures/scene-format-1.json");
  expect([scene.kinds.size, scene.stacks.length, scene.tools.length, scene.places.size]).toEqual([8, 7, 1, 8]);
  expect(scene.places.get("post-2").pose.position).toEqual([0.9, 1.07, 0]);
});
