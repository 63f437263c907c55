import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Each layer, with those that it may import. */
const LAYERS = {
  peer: [],
  scenes: [],
  modules: ["peer"],
  server: ["peer"],
  bindings: ["modules", "peer"],
  assembly: ["modules", "peer"],
  app: ["bindings", "assembly", "scenes", "modules", "peer"],
  lab: ["server", "assembly", "scenes", "modules", "peer"],
  cli: ["lab", "server", "assembly", "modules", "peer"],
};

/** Of types as well, and those that are loaded on demand. */
const imports = Object.keys(LAYERS)
  .flatMap((layer) => readdirSync(ROOT + layer, { recursive: true }).map((name) => `${layer}/${name}`))
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    Array.from(readFileSync(ROOT + file, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]+\.ts)"/g), ([, target]) => [
      file,
      posix.join(posix.dirname(file), target),
    ]),
  );

/** The two files or folders that stand side by side, and that the import leads from and to. */
function siblingsOf(paths) {
  const [from, to] = paths.map((path) => path.split("/"));
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  return [from, to].map((names) => names.slice(0, depth).join("/"));
}

/** What is left when everything that cannot be part of a cycle has been taken away. */
function inCycles(edges) {
  const [starts, ends] = [0, 1].map((side) => new Set(edges.map((edge) => edge[side])));
  const kept = edges.filter(([from, to]) => ends.has(from) && starts.has(to));
  return kept.length === edges.length ? [...new Set(kept.map((edge) => edge.join(" → ")))] : inCycles(kept);
}

test("imports run down the layers", () => {
  const upward = imports.filter((pair) => {
    const [from, to] = pair.map((path) => path.split("/")[0]);
    return from !== to && !LAYERS[from].includes(to) && !(from === "bindings" && to === "core.ts");
  });
  expect(imports.length).toBeGreaterThan(1_000);
  expect(upward).toEqual([]);
});

test("no files or folders import each other in a cycle", () => {
  expect(
    inCycles([
      ["a", "b"],
      ["b", "a"],
      ["b", "c"],
    ]),
  ).toEqual(["a → b", "b → a"]);
  expect(inCycles(imports.map(siblingsOf))).toEqual([]);
});
