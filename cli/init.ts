import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { pathToFileURL } from "node:url";
import { starterScene } from "../lab/check/starter.ts";
import { isBuiltIn } from "../lab/scene-file.ts";
import { limits } from "../peer/limits.ts";
import { BUILT_PAGE } from "./server.ts";

export async function init(file: string): Promise<void> {
  const stem = parse(file).name.trim().normalize();
  const name = (isBuiltIn(stem) ? `my-${stem}` : stem).slice(0, limits.idLength) || "bench";
  const schema = pathToFileURL(join(BUILT_PAGE, "scene.schema.json")).href;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, starterScene(name, schema), { flag: "wx" }).catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EEXIST" ? "it is already there. Choose another name" : cause.message;
    throw new Error(`${file} was not written: ${why}.`, { cause });
  });
  console.log(`Wrote ${file}. Give it to \`joinery check\`, then to \`joinery serve --scene\`.`);
}
