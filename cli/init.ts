import { mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, parse } from "node:path";
import { pathToFileURL } from "node:url";
import { starterScene } from "../lab/check/starter.ts";
import { isBuiltIn } from "../lab/scene-file.ts";
import { limits } from "../peer/limits.ts";

export async function init(file: string): Promise<void> {
  const stem = parse(file).name.trim().normalize();
  const name = (isBuiltIn(stem) ? `my-${stem}` : stem).slice(0, limits.idLength) || "bench";
  const manifest = createRequire(import.meta.url).resolve("joinery-xr/package.json");
  const schema = new URL("public/scene.schema.json", pathToFileURL(manifest)).href;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, starterScene(name, schema), { flag: "wx" }).catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EEXIST" ? "it is already there. Choose another name" : cause.message;
    throw new Error(`${file} was not written: ${why}.`, { cause });
  });
  console.log(`Wrote ${file}. Give it to \`joinery check\`, then to \`joinery serve --scene\`.`);
}
