import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import type { Assumptions } from "../assembly/drafting/assumptions.ts";
import { jsonSchema } from "../lab/check/json-schema.ts";
import { starterScene } from "../lab/check/starter.ts";
import { isBuiltIn } from "../lab/scene-file.ts";
import { MODEL_FILE, STEP_FILE } from "../modules/assets/model-file.ts";
import { limits } from "../peer/limits.ts";

/** A copy beside the scene goes wherever their folder goes. A path into the package would hold on one machine only. */
const SCHEMA_FILE = "scene.schema.json";

export async function init(
  file: string,
  { from, ...given }: { from?: string } & Partial<Assumptions> = {},
): Promise<void> {
  const [flag] = Object.keys(given);
  if (flag && from === undefined) throw new Error(`--${flag} describes an assembly: give one with --from.`);
  if (MODEL_FILE.test(file) || STEP_FILE.test(file))
    throw new Error(
      `${file} is a model's name. To make a scene of it, run \`joinery init lesson.jsonc --from ${file}\`.`,
    );
  const stem = parse(file).name.trim().normalize();
  const name = (isBuiltIn(stem) ? `my-${stem}` : stem).slice(0, limits.idLength) || "bench";
  const schema = `./${SCHEMA_FILE}`;
  const model = `${parse(file).name}.parts.glb`;
  const modelPath = join(dirname(file), model);
  const taken = [file, ...(from === undefined ? [] : [modelPath])].find((path) => existsSync(path));
  if (taken)
    throw new Error(`${file} was not written: ${taken === file ? "it" : taken} is already there. Choose another name.`);
  if (from === undefined) await writeIfAbsent(file, starterScene(name, schema));
  else {
    const { draftFromFile } = await import("../lab/check/assembly-file.ts");
    const draft = await draftFromFile(from, { name, title: parse(from).name, model, schema }, given);
    console.log(draft.said.join("\n"));
    await writeIfAbsent(modelPath, draft.model);
    await writeIfAbsent(file, draft.text);
    console.log(`Wrote ${modelPath}, which holds the parts. Keep it beside the scene.`);
  }
  console.log(`Wrote ${file}. Give it to \`joinery check\`, then to \`joinery serve --scene\`.`);
  const schemaPath = join(dirname(file), SCHEMA_FILE);
  if (await writeIfAbsent(schemaPath, `${JSON.stringify(jsonSchema, null, 2)}\n`)) {
    console.log(`Wrote ${schemaPath}, which only editors read.`);
  }
}

async function writeIfAbsent(path: string, content: string | Uint8Array): Promise<boolean> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { flag: "wx" });
    return true;
  } catch (cause) {
    const { code, syscall, message } = cause as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw new Error(`${path} was not written: ${message}.`, { cause });
  }
}
