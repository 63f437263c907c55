import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
const found = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, first = ""]) => first);

const chapters = filesIn("docs").filter((path) => path.endsWith(".md"));
const pages = ["README.md", ...chapters];

const anchorsOf = (page: string) =>
  found(read(page), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("every link in %s leads to a file, and to a heading in it", (page) => {
  const broken = found(read(page), /\]\((?!http)([^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test.each(pages)("every source file that %s names exists", (page) => {
  const sources = ["app", "assembly", "cli", "lab", "modules", "peer", "server"].flatMap(filesIn);
  const paths = found(
    read(page),
    /[` ]((?:app|assembly|bench|bindings|cli|examples|lab|modules|peer|scenes|server|studies|tests)\/[\w./-]*)[` \n]/g,
  );
  const names = found(read(page), /`([\w-]+\.ts)`/g);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  expect(names.filter((name) => !sources.some((path) => path.endsWith(`/${name}`)))).toEqual([]);
});

test("the README lists every chapter", () => {
  expect(chapters.filter((path) => !read("README.md").includes(`(${path})`))).toEqual([]);
});

test("every guarantee is cited by a test", () => {
  const guarantees = found(read("docs/architecture.md"), /^- \*\*([A-Z]\d)\*\*/gm);
  const tests = filesIn("tests/simulated").map(read).join("");
  expect(guarantees.length).toBeGreaterThan(0);
  expect(guarantees.filter((id) => !new RegExp(`["\`][^"\`\\n]*\\b${id}\\b`).test(tests))).toEqual([]);
});

test.each([
  ["race", 20],
  ["carry", 15],
])("the guide's %s is the example, and takes under %i lines", (name, most) => {
  const example = read(`examples/${name}.test.mjs`);
  expect(read("docs/scripting.md")).toContain(`\`\`\`js\n${example}\`\`\``);
  expect(example.trimEnd().split("\n").length).toBeLessThan(most);
});

test("docs/limits.md gives every limit, and no other, with its value", () => {
  const rows = Array.from(read("docs/limits.md").matchAll(/^\| `(\w+)` +\| ([\d,]+) /gm), ([, name, value]) => [
    name,
    Number(value.replaceAll(",", "")),
  ]);
  expect(rows.sort()).toEqual(Object.entries(limits).sort());
});
