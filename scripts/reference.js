// Writes docs/reference.md from the library's types. With --check, it fails if that page is out of date.
// TypeDoc needs the compiler interface of TypeScript 6 or earlier, so this reads the source with Oxc.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync } from "oxc-parser";

const PAGE = "docs/reference.md";
const ENTRY_POINTS = ["core", "three", "aframe", "physics", "testing"];
const INTRODUCTION = `# Reference

Every name that the library's entry points export, with its type. [The guide](library.md) shows them in use, and
[Scripting](scripting.md) covers the building task in \`joinery-xr\` itself. Units are metres and milliseconds, and axes are
WebXR's: +Y is up, and -Z is forward. A mark such as O1 names a guarantee in [Architecture](architecture.md).

\`npm run reference\` writes this page from the source, so change the comments there.`;

const declaredBy = (statement) => statement.declaration?.declarations?.[0] ?? statement.declaration;

/** What a file exports: for each name, a function that gives its comment and its signature. */
function exportsOf(file) {
  const source = readFileSync(file, "utf8");
  const { program, comments } = parseSync(file, source);

  function describe(statement) {
    const comment = comments.find(({ end }) => end <= statement.start && !source.slice(end, statement.start).trim());
    const { type, body, init, id, end } = declaredBy(statement);
    const signatureEnd = type === "FunctionDeclaration" ? body.start : init ? id.end : end;
    const code = source.slice(statement.declaration.start, signatureEnd).trim();
    return { summary: comment?.value.replace(/^\s*\* ?/gm, "").trim(), code };
  }

  function follow(statement, name) {
    const imports = ({ type, specifiers }) =>
      type === "ImportDeclaration" && specifiers.some(({ local }) => local.name === name);
    const origin = statement.source ?? program.body.find(imports).source;
    return exportsOf(join(dirname(file), origin.value)).get(name)();
  }

  const found = new Map();
  for (const statement of program.body.filter(({ type }) => type === "ExportNamedDeclaration")) {
    if (statement.declaration) found.set(declaredBy(statement).id.name, () => describe(statement));
    for (const { local, exported } of statement.specifiers)
      found.set(exported.name, () => follow(statement, local.name));
  }
  return found;
}

function section(entryPoint) {
  const { types } = JSON.parse(readFileSync("package.json", "utf8")).exports[`./${entryPoint}`];
  const isType = (name) => Number(/^[A-Z][a-z]/.test(name));
  const entries = [...exportsOf(types.replace("./dist/types/", "").replace(".d.ts", ".ts"))]
    .sort(([a], [b]) => isType(a) - isType(b) || a.localeCompare(b, "en"))
    .flatMap(([name, read]) => {
      const { summary, code } = read();
      return [`### ${name}`, summary, `\`\`\`ts\n${code}\n\`\`\``].filter(Boolean);
    });
  return [`## joinery-xr/${entryPoint}`, ...entries];
}

const page = `${[INTRODUCTION, ...ENTRY_POINTS.flatMap(section)].join("\n\n")}\n`;
if (!process.argv.includes("--check")) writeFileSync(PAGE, page);
else if (page !== readFileSync(PAGE, "utf8")) {
  console.error(`${PAGE} is out of date. Run \`npm run reference\`.`);
  process.exitCode = 1;
}
