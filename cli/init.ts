import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { jsonSchema } from "../lab/check/json-schema.ts";
import { starterScene } from "../lab/check/starter.ts";
import { isBuiltIn } from "../lab/scene-file.ts";
import { limits } from "../peer/limits.ts";

/** A copy beside the scene goes wherever their folder goes. A path into the package would hold on one machine only. */
const SCHEMA_FILE = "scene.schema.json";

export async function init(file: string): Promise<void> {
  const stem = parse(file).name.trim().normalize();
  const name = (isBuiltIn(stem) ? `my-${stem}` : stem).slice(0, limits.idLength) || "bench";
  if (!(await writeIfAbsent(file, starterScene(name, `./${SCHEMA_FILE}`)))) {
    throw new Error(`${file} was not written: it is already there. Choose another name.`);
  }
  console.log(`Wrote ${file}. Give it to \`joinery check\`, then to \`joinery serve --scene\`.`);
  const schema = join(dirname(file), SCHEMA_FILE);
  if (await writeIfAbsent(schema, `${JSON.stringify(jsonSchema, null, 2)}\n`)) {
    console.log(`Wrote ${schema}, which only editors read.`);
  }
}

async function writeIfAbsent(path: string, text: string): Promise<boolean> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: "wx" });
    return true;
  } catch (cause) {
    const { code, syscall, message } = cause as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw new Error(`${path} was not written: ${message}.`, { cause });
  }
}
